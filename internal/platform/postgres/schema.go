package postgres

import (
	"context"

	"github.com/google/uuid"

	"callvault/internal/platform/platformdb"
)

// InstallationSchema is the first that has an installation's id.
const InstallationSchema = 19

// Identity says whose a database is.
type Identity struct {
	Schema       int64     // 0 if it has had no migration
	Installation uuid.UUID // uuid.Nil if it has none yet, and nothing to derive one from
	Replaced     []uuid.UUID
}

// firstReleaseSchema is the first that was released.
const firstReleaseSchema = 15

// idToBe is the id that migration InstallationSchema will give, so that a database need not be changed to be refused.
const idToBe = `SELECT coalesce(
	(SELECT left(encode(sha256(timestamptz_send(at) || convert_to(actor || action, 'UTF8')), 'hex'), 32)::uuid FROM audit_log ORDER BY id LIMIT 1),
	(SELECT left(encode(sha256(timestamptz_send(created_at) || convert_to(name, 'UTF8')), 'hex'), 32)::uuid FROM sources ORDER BY id LIMIT 1),
	$1)`

// Identify reads a database of any release, and changes nothing.
func Identify(ctx context.Context, db Querier) (id Identity, err error) {
	if id.Schema, err = SchemaVersion(ctx, db); err != nil || id.Schema < firstReleaseSchema {
		return id, err
	}
	if id.Schema < InstallationSchema {
		err = db.QueryRow(ctx, idToBe, uuid.Nil).Scan(&id.Installation)
		return id, err
	}
	row, err := platformdb.New(db).InstallationRead(ctx)
	id.Installation, id.Replaced = row.ID, row.Replaced
	return id, err
}

// SchemaVersion is the newest migration that a database has had, or 0 if it has had none. It changes nothing.
func SchemaVersion(ctx context.Context, db Querier) (version int64, err error) {
	// The table is goose's own, so sqlc does not know it.
	var exists bool
	if err := db.QueryRow(ctx, "SELECT to_regclass('goose_db_version') IS NOT NULL").Scan(&exists); err != nil || !exists {
		return 0, err
	}
	err = db.QueryRow(ctx, "SELECT coalesce(max(version_id), 0) FROM goose_db_version").Scan(&version)
	return version, err
}
