package backup

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"callvault/db"
	"callvault/internal/platform/installation"
)

// schema is the one that the database is left at.
func (r *restorer) schema() int64 {
	if r.ForOlderRelease {
		return r.Schema
	}
	return db.Newest()
}

// finish sets right what a restore cannot carry over, and accounts for the time since the backup.
func (r *restorer) finish(ctx context.Context) error {
	batch := &pgx.Batch{}
	// So that no running instance takes the restored settings for those it has cached. The
	// time stands in for the revision of a database that was lost, which never counted so high.
	batch.Queue("UPDATE settings SET revision = greatest(revision, $1, $2) + 1", r.revision, r.Now.UnixMilli())
	// Its mark is a transaction number of the old server.
	batch.Queue("UPDATE event_count SET next_id = up_to_id, next_xid = '0'")
	// Someone who has signed out since must not be signed in again.
	batch.Queue("DELETE FROM sessions")
	// Nor may a link that has been used since set a password again.
	batch.Queue("UPDATE users SET link_hash = NULL, link_expires_at = NULL")
	// A backup holds its own line as it stood before its end.
	batch.Queue(`UPDATE audit_log SET outcome = 'done'
		WHERE outcome = 'unfinished' AND id = (SELECT max(id) FROM audit_log WHERE action = 'backup.run')`)
	batch.Queue("DELETE FROM duties WHERE name <> 'incidents'")
	// The server's next start then records its own downtime from where this incident ends.
	batch.Queue("UPDATE duties SET renewed_at = $1, until = $1", r.Now)
	err := r.tx.SendBatch(ctx, batch).Close()
	if err == nil {
		// Even with every event kept, what was known of outages in that time is gone.
		err = installation.RecordGap(ctx, r.tx, r.TakenAt, r.Now,
			"Callvault was restored from a backup. Calls since then may be missing until a sweep has checked them.")
	}
	if err != nil {
		return fmt.Errorf("finish the restore: %w", err)
	}
	return nil
}
