package trust

import (
	"errors"
	"time"

	"callvault/internal/platform/backup/nightly"
	"callvault/internal/platform/damage"
	"callvault/internal/platform/localpg"
)

// The codes for trouble with what the database is kept in. Neither raises the
// banner: what they stop from working has reasons of its own.
const (
	Damage           Code = "damage"
	PostgresPrograms Code = "postgres_programs"
)

// Storage is what is known of the database's files and programs.
type Storage struct {
	Damage damage.State
	// Programs is why the private database could not be started again, or nil.
	Programs error
	// Backups is how the nightly backups stand by the clock of Zone, which is nil for a server that takes none.
	Backups nightly.Status
	Zone    *time.Location
}

// Reasons are those that the storage gives.
func (s Storage) Reasons(now time.Time) (reasons []Reason) {
	if s.Damage.Found {
		where := "A query met the damage."
		if s.Damage.Places != "" {
			where = "It is in " + s.Damage.Places + "."
		}
		reasons = append(reasons, Reason{
			Code: Damage, Since: now, Message: "Part of the database is damaged on disk, so backups, erasures and some pages may fail.",
			Remedy: where + " On the server, " + damage.Cure + ".",
		})
	}
	if gone, ok := errors.AsType[*localpg.ProgramsGoneError](s.Programs); ok {
		reasons = append(reasons, Reason{
			Code: PostgresPrograms, Since: now, Message: "The programs that run the database have been removed from the server, so it cannot start again once it stops.",
			Remedy: gone.CureWhileRunning(),
		})
	}
	if s.Zone != nil {
		reasons = append(reasons, BackupReasons(s.Backups, now.In(s.Zone))...)
	}
	return reasons
}
