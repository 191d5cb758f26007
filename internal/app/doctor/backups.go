package doctor

import (
	"context"
	"time"

	"callvault/internal/insight/trust"
	"callvault/internal/platform/backup/nightly"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/secret"
	"callvault/internal/practice"
	"callvault/internal/server"
)

// checkBackups takes a nil directory for a database that cannot be read.
func checkBackups(ctx context.Context, q postgres.Querier, keyring secret.Keyring, directory *practice.Directory, now time.Time) []Finding {
	const check = string(trust.Backup)
	if directory == nil {
		return []Finding{found(check, Skipped, needsDatabase)}
	}
	status, err := nightly.ReadStatus(ctx, q)
	if err != nil {
		return []Finding{found(check, Failed, sentence(err))}
	}
	now = now.In(server.HomeSite(directory, directory.Sites()).Zone)
	result, text := Skipped, "The server has not taken one yet."
	if status.Off() {
		text = "Nightly backups are turned off."
	} else if good := status.Good; !good.TakenAt.IsZero() {
		result, text = OK, "The last good one is "+good.Path+" on "+good.Host+", from "+good.TakenAt.In(now.Location()).Format(time.RFC822)+"."
		if good.SharesDisk {
			text += " It shares a disk with the database."
		}
		if sheet, err := nightly.ReadConfirmation(ctx, q, keyring); err == nil && !sheet.Current {
			text += " Nobody has confirmed a copy of the recovery sheet; do that under Settings, Backups."
		}
	}
	return raised(trust.Verdict{Reasons: trust.BackupReasons(status, now)}, trust.Backup, result, text)
}
