package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"callvault/db"
	"callvault/internal/platform/platformdb"
)

// ErrNewerSchema means that a later release has migrated the database.
var ErrNewerSchema = errors.New("the database is newer than this Callvault")

// Migrate brings the database up to this release's schema. Any number of
// processes may call it at once.
func Migrate(ctx context.Context, url string) error {
	return withMigrator(ctx, url, func(migrator *goose.Provider, q *platformdb.Queries) error {
		applied, err := migrator.Up(ctx)
		if err != nil {
			return fmt.Errorf("migrate the database: %w", err)
		}
		has, known, err := migrator.GetVersions(ctx)
		if err != nil {
			return fmt.Errorf("read the schema version: %w", err)
		}
		if has > known {
			return fmt.Errorf("%w: it has schema %d and this release knows %d; install the newer release", ErrNewerSchema, has, known)
		}
		if len(applied) == 0 {
			return nil
		}
		if err := q.InstallationNoteObjects(ctx, db.Objects()); err != nil {
			return fmt.Errorf("note what the migrations made: %w", err)
		}
		return nil
	})
}

// Prepare makes goose's own table if the database lacks it, and applies no migration.
func Prepare(ctx context.Context, url string) error {
	return withMigrator(ctx, url, func(migrator *goose.Provider, _ *platformdb.Queries) error {
		_, err := migrator.GetDBVersion(ctx)
		return err
	})
}

func withMigrator(ctx context.Context, url string, work func(*goose.Provider, *platformdb.Queries) error) error {
	pool, err := Open(url, PoolConfig{Name: "migrate", Size: 2})
	if err != nil {
		return err
	}
	defer pool.Close()
	pingCtx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	if err := pool.Ping(pingCtx); err != nil {
		return fmt.Errorf("cannot reach the database; check that PostgreSQL is running and that DATABASE_URL is right: %w", err)
	}
	conn := stdlib.OpenDBFromPool(pool)
	defer func() { _ = conn.Close() }()

	files, err := fs.Sub(db.Migrations, "migrations")
	if err != nil {
		return fmt.Errorf("read migrations: %w", err)
	}
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 600))
	if err != nil {
		return fmt.Errorf("prepare the migration lock: %w", err)
	}
	migrator, err := goose.NewProvider(goose.DialectPostgres, conn, files, goose.WithSessionLocker(locker))
	if err != nil {
		return fmt.Errorf("read migrations: %w", err)
	}
	if err = work(migrator, platformdb.New(pool)); err == nil || errors.Is(err, ErrNewerSchema) {
		return err
	}
	return cmp.Or(CheckMayCreate(ctx, pool), err)
}
