package store

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5/pgconn"
)

// SchemaVersion is the newest migration that a database has had, or 0 if it has had none. It changes nothing.
func SchemaVersion(ctx context.Context, db DBTX) (version int64, err error) {
	// The table is goose's own, so sqlc does not know it.
	err = db.QueryRow(ctx, "SELECT coalesce(max(version_id), 0) FROM goose_db_version").Scan(&version)
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.Code == "42P01" {
		return 0, nil
	}
	return version, err
}
