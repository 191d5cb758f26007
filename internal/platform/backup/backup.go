// Package backup writes the whole database to one file, and reads it back into
// any supported PostgreSQL. The file is a zip of manifest.json and, for each
// table, its rows as PostgreSQL's COPY writes them. The zip may be encrypted in age's format.
package backup

import (
	"archive/zip"
	"compress/flate"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/db"
	"callvault/internal/platform/postgres"
)

const (
	format       = 1
	manifestName = "manifest.json"
)

// Manifest says what a backup holds.
type Manifest struct {
	Format  int       `json:"format"`
	Schema  int64     `json:"schema"`
	TakenAt time.Time `json:"taken_at"`
	Tables  []Table   `json:"tables"` // in an order that satisfies their references
}

// Table is one table of a backup.
type Table struct {
	Name string `json:"name"`
	Rows int64  `json:"rows"`
	// Counters has the last id given out, by column, so that a deleted row's id is not used again.
	Counters map[string]int64 `json:"counters,omitempty"`
}

// Rows is how many rows the backup has of a table.
func (m Manifest) Rows(table string) int64 { return m.table(table).Rows }

// LastID is the last id that a table had given out.
func (m Manifest) LastID(table string) int64 { return m.table(table).Counters["id"] }

func (m Manifest) table(name string) Table {
	for _, t := range m.Tables {
		if t.Name == name {
			return t
		}
	}
	return Table{}
}

// Write writes one consistent snapshot of a migrated database, which may be in use.
func Write(ctx context.Context, pool *pgxpool.Pool, to io.Writer, now time.Time) (Manifest, error) {
	m := Manifest{Format: format, TakenAt: now.UTC()}
	archive := zip.NewWriter(to)
	// The snapshot holds up the cleaning of the work queue for as long as it lasts, so speed counts for more than size.
	packer, _ := flate.NewWriter(nil, flate.BestSpeed) // It fails only for a level that does not exist.
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		packer.Reset(w)
		return packer, nil
	})
	err := pgx.BeginTxFunc(ctx, pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) (err error) {
		// The lock comes before the snapshot: a repair writes tables afresh, and an earlier snapshot would see them empty.
		if _, err := tx.Exec(ctx, "SET LOCAL DateStyle = ISO; SET LOCAL idle_in_transaction_session_timeout = 0; LOCK goose_db_version IN ACCESS SHARE MODE"); err != nil {
			return err
		}
		if m.Schema, err = postgres.SchemaVersion(ctx, tx); err != nil {
			return err
		}
		tables, err := tablesIn(ctx, tx, db.Tables)
		if err != nil {
			return err
		}
		for _, name := range tables {
			entry, err := archive.Create(name + ".copy")
			if err != nil {
				return err
			}
			rows := pgx.Identifier{name}.Sanitize()
			if slices.Contains(db.ShortLived, name) || slices.Contains(db.Derived, name) {
				rows = "(SELECT * FROM " + rows + " WHERE false)"
			}
			tag, err := tx.Conn().PgConn().CopyTo(ctx, entry, "COPY "+rows+" TO STDOUT")
			if err != nil {
				return fmt.Errorf("copy %s: %w", name, err)
			}
			counted, err := counters(ctx, tx, name)
			if err != nil {
				return fmt.Errorf("read the counters of %s: %w", name, err)
			}
			m.Tables = append(m.Tables, Table{name, tag.RowsAffected(), counted})
		}
		entry, err := archive.Create(manifestName)
		if err != nil {
			return err
		}
		return json.NewEncoder(entry).Encode(m)
	})
	if err == nil {
		err = archive.Close()
	}
	if err != nil {
		return m, fmt.Errorf("write the backup: %w", err)
	}
	return m, nil
}
