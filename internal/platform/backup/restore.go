package backup

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/pressly/goose/v3/lock"

	"callvault/db"
	"callvault/internal/platform/postgres"
)

// Plan says how to restore. Either check may refuse, and then nothing is changed.
type Plan struct {
	Now time.Time
	// ForOlderRelease leaves the database at the backup's schema.
	ForOlderRelease bool
	// CheckReplaced is asked about a database that holds any site, source, person, token or event.
	CheckReplaced func(postgres.Querier, postgres.Identity) error
	// CheckInstallation is told whose backup it is.
	CheckInstallation func(uuid.UUID) error
	// Replaces is the installation that the data folder belongs to, if any.
	Replaces uuid.UUID
}

// Restored is what a restore did.
type Restored struct {
	Installation uuid.UUID
	Replaced     bool // a database that held data
	// Kept counts the events that the replaced database had and the backup had not,
	// and Unreadable those that damage kept from being among them.
	Kept, Unreadable int64
}

// restorer is one restore, in its one transaction.
type restorer struct {
	*File
	Plan
	Restored
	tx pgx.Tx

	// Of the database that is being replaced.
	was      postgres.Identity
	objects  []string
	revision int64
	lastIDs  map[string]map[string]int64 // by table and column
}

// Restore replaces the database with the backup in one transaction, so a damaged file changes
// nothing, and servers may go on running. The database may be empty or of any release, but
// must have goose's table. Its events that the backup lacks are kept, and so are its sources.
func (f *File) Restore(ctx context.Context, pool *pgxpool.Pool, plan Plan) (done Restored, err error) {
	// A server that holds one table and wants another makes one of us give way.
	for range 20 {
		err = pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
			r := &restorer{File: f, Plan: plan, tx: tx, objects: db.Objects(), lastIDs: map[string]map[string]int64{}}
			defer func() { done = r.Restored }()
			return r.run(ctx)
		})
		if postgres.ErrorCode(err) != "40P01" {
			break
		}
	}
	return done, err
}

func (r *restorer) run(ctx context.Context) error {
	inUse, err := r.lockTables(ctx)
	if err != nil {
		return fmt.Errorf("take over the database, so nothing was changed; if it is beyond repair, restore into a new one: %w", err)
	}
	if r.Replaced = inUse; inUse {
		if err := r.CheckReplaced(r.tx, r.was); err != nil {
			return err
		}
		if err := r.saveNewer(ctx); err != nil {
			return fmt.Errorf("keep the events that are newer than the backup, so nothing was changed: %w", err)
		}
	}
	reports, err := readInstanceReports(ctx, r.tx)
	if err != nil {
		return err
	}
	if err := r.empty(ctx); err != nil {
		return err
	}
	for _, t := range r.Tables {
		if err := r.copyIn(ctx, t); err != nil {
			return fmt.Errorf("restore %s, so nothing was changed; the file may be damaged: %w", t.Name, err)
		}
	}
	if err := r.upgrade(ctx); err != nil {
		return fmt.Errorf("bring the backup up to this release, so nothing was changed: %w", err)
	}
	if err := r.CheckInstallation(r.Installation); err != nil {
		return err
	}
	if inUse {
		if err := r.mergeNewer(ctx); err != nil {
			return fmt.Errorf("keep the events that are newer than the backup, so nothing was changed: %w", err)
		}
	}
	if err := reports.putBack(ctx, r.tx); err != nil {
		return err
	}
	return r.finish(ctx)
}

// lockTables also notes what must outlast them.
func (r *restorer) lockTables(ctx context.Context) (inUse bool, err error) {
	if _, err := r.tx.Exec(ctx, fmt.Sprint("SET LOCAL idle_in_transaction_session_timeout = 0; SELECT pg_advisory_xact_lock(", lock.DefaultLockID, ")")); err != nil {
		return false, err
	}
	if r.was, err = postgres.Identify(ctx, r.tx); err != nil || r.was.Schema == 0 {
		return false, err
	}
	if r.was.Schema > db.Newest() {
		if err := r.tx.QueryRow(ctx, "SELECT objects FROM installation").Scan(&r.objects); err != nil {
			return false, err
		}
	}
	tables, err := tablesIn(ctx, r.tx, named("TABLE", r.objects))
	if err != nil {
		return false, err
	}
	// The first is the one that a backup holds, which would otherwise read the emptied tables.
	if _, err := r.tx.Exec(ctx, "LOCK goose_db_version, "+strings.Join(tables, ", ")); err != nil {
		return false, err
	}
	for _, table := range tables {
		if r.lastIDs[table], err = counters(ctx, r.tx, table); err != nil {
			return false, err
		}
	}
	err = r.tx.QueryRow(ctx, `SELECT revision, EXISTS (SELECT FROM sites) OR EXISTS (SELECT FROM sources)
		OR EXISTS (SELECT FROM users) OR EXISTS (SELECT FROM tokens) OR EXISTS (SELECT FROM events) FROM settings`).Scan(&r.revision, &inUse)
	return inUse, err
}

// empty leaves exactly the backup's tables, with no rows.
func (r *restorer) empty(ctx context.Context) error {
	if r.was.Schema != r.Schema {
		var err error
		// A table of the same name in a database that never was ours is another program's.
		if r.was.Schema > 0 {
			err = drop(ctx, r.tx, r.objects)
		}
		if err == nil {
			err = migrate(ctx, r.tx, 0, r.Schema)
		}
		if err != nil {
			return fmt.Errorf("make the tables of schema %d, so nothing was changed: %w", r.Schema, err)
		}
	}
	tables, err := tablesIn(ctx, r.tx, db.Tables)
	if err != nil {
		return fmt.Errorf("list the tables: %w", err)
	}
	if !slices.EqualFunc(tables, r.Tables, func(name string, t Table) bool { return name == t.Name }) {
		return fmt.Errorf("the backup does not have the tables of schema %d, so nothing was changed; restore it with the release that wrote it", r.Schema)
	}
	if _, err := r.tx.Exec(ctx, "TRUNCATE "+strings.Join(tables, ", ")); err != nil {
		return fmt.Errorf("empty the tables: %w", err)
	}
	return nil
}

func (r *restorer) copyIn(ctx context.Context, t Table) error {
	quoted := pgx.Identifier{t.Name}.Sanitize()
	rows, err := r.archive.Open(t.Name + ".copy")
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	tag, err := r.tx.Conn().PgConn().CopyFrom(ctx, rows, "COPY "+quoted+" FROM STDIN")
	if err != nil {
		return err
	}
	if tag.RowsAffected() != t.Rows {
		return fmt.Errorf("it has %d rows of %d", tag.RowsAffected(), t.Rows)
	}

	// COPY does not move the counters that give out ids.
	// They only ever go up here, since a rollback would not move them back.
	counted, err := counters(ctx, r.tx, t.Name)
	for column := range counted {
		if err == nil {
			highest := "(SELECT max(" + pgx.Identifier{column}.Sanitize() + ") FROM " + quoted + ")"
			_, err = r.tx.Exec(ctx, "SELECT setval(pg_get_serial_sequence($1, $2), id) FROM greatest("+highest+", $3::bigint) id WHERE id > 0",
				quoted, column, max(r.lastIDs[t.Name][column], t.Counters[column]))
		}
	}
	if err == nil {
		_, err = r.tx.Exec(ctx, "ANALYZE "+quoted)
	}
	return err
}

// upgrade migrates the restored rows, and so learns whose they are: a backup of the first
// release has no id until then. For an older release, that is all that is kept of it.
func (r *restorer) upgrade(ctx context.Context) error {
	upgraded, err := r.tx.Begin(ctx)
	if err != nil {
		return err
	}
	if err := migrate(ctx, upgraded, r.Schema, db.Newest()); err != nil {
		return err
	}
	if r.Schema < postgres.InstallationSchema {
		if _, err := upgraded.Exec(ctx, "UPDATE sources SET changed_at = $1", r.TakenAt); err != nil {
			return err
		}
	}
	// Instances that were tied to what is replaced follow by this list.
	err = upgraded.QueryRow(ctx, `UPDATE installation SET objects = $1,
		replaced = ARRAY(SELECT DISTINCT one FROM unnest(replaced || $2::uuid[]) one WHERE one NOT IN (id, $3)) RETURNING id`,
		db.Objects(), append(r.was.Replaced, r.was.Installation, r.Replaces), uuid.Nil).Scan(&r.Installation)
	if err != nil {
		return err
	}
	if r.ForOlderRelease {
		return upgraded.Rollback(ctx)
	}
	return upgraded.Commit(ctx)
}
