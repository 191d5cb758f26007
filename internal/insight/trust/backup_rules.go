package trust

import (
	"time"

	"callvault/internal/platform/backup/nightly"
)

// Backup is the code for a nightly backup that failed or was missed. It raises no banner.
const Backup Code = "backup"

// BackupReasons gives one reason at most. now is in the practice's zone.
func BackupReasons(s nightly.Status, now time.Time) []Reason {
	r := Reason{Code: Backup, Since: now}
	switch {
	case s.Failing():
		r.Message, r.Remedy = "The last backup failed.", s.Failure+". Callvault keeps trying, and an admin can try at once under Settings, Backups."
	case s.Missed(now):
		r.Message = "Last night's backup was not taken."
		r.Remedy = "Callvault takes it five minutes after it starts. If this lasts, check that it is not restarting, and read the server's log."
	default:
		return nil
	}
	if s.Good.TakenAt.IsZero() {
		r.Message += " There is no good one yet."
	} else {
		r.Message += " The last good one is from " + s.Good.TakenAt.In(now.Location()).Format("15:04 on Mon 2 Jan") + "."
	}
	return []Reason{r}
}
