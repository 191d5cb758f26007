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

// File is a backup, open for reading.
type File struct {
	Manifest
	archive *zip.ReadCloser
}

// Open opens a backup and reads its manifest.
func Open(path string) (*File, error) {
	archive, err := zip.OpenReader(path)
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		return nil, fmt.Errorf("open the backup: %w", err)
	}
	errForeign := fmt.Errorf(`%s is not a whole backup; give a file that "callvault backup" wrote`, path)
	if err != nil {
		return nil, errForeign
	}
	f := &File{archive: archive}
	encoded, err := fs.ReadFile(archive, manifestName)
	switch {
	case err != nil, json.Unmarshal(encoded, &f.Manifest) != nil, len(f.Tables) == 0:
		return nil, errors.Join(errForeign, f.Close())
	case f.Format > format:
		return nil, errors.Join(errors.New("the backup was written by a newer Callvault; install that release to restore it"), f.Close())
	}
	return f, nil
}

// Close closes the file.
func (f *File) Close() error { return f.archive.Close() }

// Restore replaces the tables' rows with the backup's in one transaction, so a
// damaged file changes nothing. The database must be at the backup's schema.
func (f *File) Restore(ctx context.Context, pool *pgxpool.Pool, replace bool, now time.Time) error {
	ours, err := ourTables()
	if err != nil {
		return fmt.Errorf("list the tables: %w", err)
	}
	quoted := make([]string, len(f.Tables))
	for i, t := range f.Tables {
		if !slices.Contains(ours, t.Name) {
			return errors.New("the backup has a table that this release does not know; install the newer release to restore it")
		}
		quoted[i] = pgx.Identifier{t.Name}.Sanitize()
	}

	return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, "SET LOCAL idle_in_transaction_session_timeout = 0; LOCK "+strings.Join(quoted, ", ")); err != nil {
			return fmt.Errorf("take over the database; stop every Callvault that uses it first: %w", err)
		}
		var inUse bool
		var revision int64
		err := tx.QueryRow(ctx, `SELECT revision, EXISTS (SELECT FROM sites) OR EXISTS (SELECT FROM sources)
			OR EXISTS (SELECT FROM users) OR EXISTS (SELECT FROM tokens) OR EXISTS (SELECT FROM events) FROM settings`).Scan(&revision, &inUse)
		if err != nil {
			return fmt.Errorf("look at the database: %w", err)
		}
		if inUse && !replace {
			return ErrNotEmpty
		}
		if schema, err := schemaVersion(ctx, tx); err != nil || schema != f.Schema {
			return errors.Join(fmt.Errorf("the backup has schema %d and this database %d; restore into an empty data folder or database, with this release or a newer one", f.Schema, schema), err)
		}

		if _, err := tx.Exec(ctx, "TRUNCATE "+strings.Join(quoted, ", ")); err != nil {
			return fmt.Errorf("empty the tables: %w", err)
		}
		for i, t := range f.Tables {
			if err := f.copyIn(ctx, tx, t, quoted[i]); err != nil {
				return fmt.Errorf("restore %s, so nothing was changed; the file may be damaged: %w", t.Name, err)
			}
		}
		return f.resume(ctx, tx, revision, now)
	})
}

func (f *File) copyIn(ctx context.Context, tx pgx.Tx, t Table, quoted string) error {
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
	counted, _ := tx.Query(ctx, "SELECT attname::text FROM pg_attribute WHERE attrelid = $1::regclass AND attidentity <> ''", quoted)
	columns, err := pgx.CollectRows(counted, pgx.RowTo[string])
	for _, column := range columns {
		if err == nil {
			highest := "(SELECT coalesce(max(" + pgx.Identifier{column}.Sanitize() + "), 0) FROM " + quoted + ")"
			_, err = tx.Exec(ctx, "SELECT setval(pg_get_serial_sequence($1, $2), "+highest+" + 1, false)", quoted, column)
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
	batch.Queue("DELETE FROM duties")
	batch.Queue(`INSERT INTO incidents (code, site_id, source_id, started_at, ended_at, message) VALUES ('downtime', 0, 0, $1, $2,
		'Callvault was restored from a backup. Calls since then are missing unless a sweep has fetched them.')`, f.TakenAt, now)
	// The providers believe that they delivered those calls, and a scheduled sweep does not ask for such.
	batch.Queue("UPDATE reconciliation SET wanted_from = least(wanted_from, $1), wanted_cause = 'restore'", f.TakenAt.Add(-time.Hour))
	if err := tx.SendBatch(ctx, batch).Close(); err != nil {
		return fmt.Errorf("finish the restore: %w", err)
	}
	return nil
}
