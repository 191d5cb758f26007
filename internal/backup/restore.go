package backup

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// ErrNotEmpty means that a restore would have replaced data.
var ErrNotEmpty = errors.New("this database already holds data, and nothing was changed; restore into an empty data folder, or add --replace to lose what is here")

// peopleSchema is the first that has password links and the audit log.
const peopleSchema = 11

// File is a backup, open for reading.
type File struct {
	Manifest
	archive *zip.ReadCloser
	ours    schema
}

// Open opens a backup and reads its manifest.
func Open(path string) (*File, error) {
	ours, err := readSchema()
	if err != nil {
		return nil, err
	}
	archive, err := zip.OpenReader(path)
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		return nil, fmt.Errorf("open the backup: %w", err)
	}
	errForeign := fmt.Errorf(`%s is not a whole backup; give a file that "callvault backup" wrote`, path)
	if err != nil {
		return nil, errForeign
	}
	f := &File{archive: archive, ours: ours}
	encoded, err := fs.ReadFile(archive, manifestName)
	switch {
	case err != nil, json.Unmarshal(encoded, &f.Manifest) != nil, len(f.Tables) == 0:
		return nil, errors.Join(errForeign, f.Close())
	case f.Format > format, f.Schema > ours.newest():
		return nil, errors.Join(errors.New("the backup was written by a newer Callvault; install that release to restore it"), f.Close())
	}
	return f, nil
}

// Close closes the file.
func (f *File) Close() error { return f.archive.Close() }

// Restore replaces the tables' rows with the backup's in one transaction, so a
// damaged file changes nothing. The database must be at the backup's schema or
// a later one, and is left at the backup's.
func (f *File) Restore(ctx context.Context, pool *pgxpool.Pool, replace bool, now time.Time) error {
	return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		revision, err := f.takeOver(ctx, tx, replace)
		if err != nil {
			return err
		}
		if err := f.empty(ctx, tx); err != nil {
			return err
		}
		for _, t := range f.Tables {
			if err := f.copyIn(ctx, tx, t); err != nil {
				return fmt.Errorf("restore %s, so nothing was changed; the file may be damaged: %w", t.Name, err)
			}
		}
		return f.resume(ctx, tx, revision, now)
	})
}

// takeOver locks every table, and returns the revision of the settings that are about to go.
func (f *File) takeOver(ctx context.Context, tx pgx.Tx, replace bool) (revision int64, err error) {
	tables, err := f.ours.tablesIn(ctx, tx)
	if err != nil {
		return 0, fmt.Errorf("list the tables: %w", err)
	}
	if _, err := tx.Exec(ctx, "SET LOCAL idle_in_transaction_session_timeout = 0; LOCK "+strings.Join(tables, ", ")); err != nil {
		return 0, fmt.Errorf("take over the database; stop every Callvault that uses it first: %w", err)
	}
	var inUse bool
	err = tx.QueryRow(ctx, `SELECT revision, EXISTS (SELECT FROM sites) OR EXISTS (SELECT FROM sources)
		OR EXISTS (SELECT FROM users) OR EXISTS (SELECT FROM tokens) OR EXISTS (SELECT FROM events) FROM settings`).Scan(&revision, &inUse)
	if err != nil {
		return 0, fmt.Errorf("look at the database: %w", err)
	}
	if inUse && !replace {
		return 0, ErrNotEmpty
	}
	return revision, nil
}

// empty leaves exactly the backup's tables, with no rows.
func (f *File) empty(ctx context.Context, tx pgx.Tx) error {
	// A service that was just installed has made the newest tables before anyone can restore.
	version, err := schemaVersion(ctx, tx)
	if err == nil && version != f.Schema {
		err = f.ours.rewind(ctx, tx, f.Schema)
	}
	if err != nil {
		return fmt.Errorf("make the tables of schema %d, so nothing was changed: %w", f.Schema, err)
	}
	tables, err := f.ours.tablesIn(ctx, tx)
	if err != nil {
		return fmt.Errorf("list the tables: %w", err)
	}
	if !slices.EqualFunc(tables, f.Tables, func(name string, t Table) bool { return name == t.Name }) {
		return fmt.Errorf("the backup does not have the tables of schema %d, so nothing was changed; restore it with the release that wrote it", f.Schema)
	}
	if _, err := tx.Exec(ctx, "TRUNCATE "+strings.Join(tables, ", ")); err != nil {
		return fmt.Errorf("empty the tables: %w", err)
	}
	return nil
}

func (f *File) copyIn(ctx context.Context, tx pgx.Tx, t Table) error {
	quoted := pgx.Identifier{t.Name}.Sanitize()
	rows, err := f.archive.Open(t.Name + ".copy")
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	tag, err := tx.Conn().PgConn().CopyFrom(ctx, rows, "COPY "+quoted+" FROM STDIN")
	if err != nil {
		return err
	}
	if tag.RowsAffected() != t.Rows {
		return fmt.Errorf("it has %d rows of %d", tag.RowsAffected(), t.Rows)
	}

	// COPY does not move the counters that give out ids.
	// They only ever go up here, since a rollback would not move them back.
	counted, err := counters(ctx, tx, t.Name)
	for column, last := range counted {
		if err == nil {
			highest := "(SELECT max(" + pgx.Identifier{column}.Sanitize() + ") FROM " + quoted + ")"
			_, err = tx.Exec(ctx, "SELECT setval(pg_get_serial_sequence($1, $2), id) FROM greatest("+highest+", $3::bigint) id WHERE id > 0",
				quoted, column, max(last, t.Counters[column]))
		}
	}
	if err == nil {
		_, err = tx.Exec(ctx, "ANALYZE "+quoted)
	}
	return err
}

// resume sets right what a restore cannot carry over, and accounts for the time since the backup.
func (f *File) resume(ctx context.Context, tx pgx.Tx, revisionBefore int64, now time.Time) error {
	batch := &pgx.Batch{}
	// So that no running instance takes the restored settings for those it has cached.
	batch.Queue("UPDATE settings SET revision = revision + $1", revisionBefore)
	// Its mark is a transaction number of the old server.
	batch.Queue("UPDATE event_count SET next_id = up_to_id, next_xid = '0'")
	// Someone who has signed out since must not be signed in again.
	batch.Queue("DELETE FROM sessions")
	if f.Schema >= peopleSchema {
		// Nor may a link that has been used since set a password again.
		batch.Queue("UPDATE users SET link_hash = NULL, link_expires_at = NULL")
		// A backup holds its own line as it stood before its end.
		batch.Queue(`UPDATE audit_log SET outcome = 'done'
			WHERE outcome = 'unfinished' AND id = (SELECT max(id) FROM audit_log WHERE action = 'backup.run')`)
	}
	batch.Queue("DELETE FROM duties WHERE name <> 'incidents'")
	// The server's next start then records its own downtime from where this incident ends.
	batch.Queue("UPDATE duties SET renewed_at = $1, until = $1", now)
	batch.Queue(`INSERT INTO incidents (code, site_id, source_id, started_at, ended_at, message) VALUES ('downtime', 0, 0, $1, $2,
		'Callvault was restored from a backup. Calls since then are missing unless a sweep has fetched them.')`, f.TakenAt, now)
	// The providers believe that they delivered those calls, and a scheduled sweep does not ask for such.
	batch.Queue(`INSERT INTO reconciliation AS r (source_id, wanted_from, wanted_cause) SELECT id, $1, 'restore' FROM sources WHERE removed_at IS NULL
		ON CONFLICT (source_id) DO UPDATE SET wanted_from = least(r.wanted_from, $1), wanted_cause = 'restore'`, f.TakenAt.Add(-time.Hour))
	if err := tx.SendBatch(ctx, batch).Close(); err != nil {
		return fmt.Errorf("finish the restore: %w", err)
	}
	return nil
}
