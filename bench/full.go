package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/app"
	"callvault/internal/platform/localpg"
	"callvault/internal/vault"
)

// fullName keeps the filled data apart from the database of a real data folder,
// should -full be pointed at one.
const fullName = "bench_full"

// fullDatabase returns the filled database, filling it if need be. It lasts until the bench closes.
func (b *bench) fullDatabase(ctx context.Context) (*database, error) {
	if b.full != nil {
		return b.full, nil
	}
	folder := cmp.Or(b.fullFolder, filepath.Join(b.folder, "full"))
	dataDir := filepath.Join(folder, fullName)
	if err := os.MkdirAll(dataDir, 0o755); err != nil {
		return nil, err
	}
	cluster, err := localpg.Start(ctx, folder)
	if err != nil {
		return nil, err
	}
	db := &database{dataDir: dataDir}
	db.release = func() error {
		if db.Pool != nil {
			db.Close()
		}
		return cluster.Close()
	}
	if err := b.openFull(ctx, db, cluster.URL()); err != nil {
		return nil, errors.Join(err, db.release())
	}
	b.full = db
	return db, nil
}

func (b *bench) openFull(ctx context.Context, db *database, clusterURL string) error {
	admin, err := pgxpool.New(ctx, clusterURL)
	if err != nil {
		return err
	}
	defer admin.Close()
	if err := db.connect(ctx, clusterURL, fullName); err != nil {
		return err
	}

	// The label is written last, so a fill that was cut short has none.
	label := fmt.Sprint(b.calls, " calls")
	var filled bool
	err = admin.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1 AND shobj_description(oid, 'pg_database') = $2)`,
		fullName, label).Scan(&filled)
	if err != nil {
		return err
	}
	if filled {
		current, err := b.hasCurrentSchema(ctx, db)
		if err != nil {
			return err
		}
		if current {
			return b.forgetRuns(ctx, db)
		}
		log.Print("the filled tables no longer match the migrations")
	}

	log.Printf("filling %s with %s calls, which takes minutes", filepath.Dir(db.dataDir), count(b.calls))
	db.Reset()
	for _, statement := range []string{"DROP DATABASE IF EXISTS " + fullName + " WITH (FORCE)", "CREATE DATABASE " + fullName} {
		if _, err := admin.Exec(ctx, statement); err != nil {
			return err
		}
	}
	// These bind the data folder to the database that was just dropped.
	if err := errors.Join(os.RemoveAll(filepath.Join(db.dataDir, "installation.json")), os.RemoveAll(filepath.Join(db.dataDir, "sources.json"))); err != nil {
		return err
	}
	if need := uint64(b.calls) * bytesPerCall; freeBytes(db.dataDir) < need {
		return fmt.Errorf("the fill needs %d GB of disk; choose another folder with -full, or fewer -calls", need>>30+1)
	}
	if err := db.fill(ctx, b.calls); err != nil {
		return err
	}
	if _, err = admin.Exec(ctx, fmt.Sprintf("COMMENT ON DATABASE %s IS '%s'", fullName, label)); err != nil {
		return err
	}
	return b.forgetRuns(ctx, db)
}

// hasCurrentSchema compares with a new database, since migrating does not notice an edited migration.
func (b *bench) hasCurrentSchema(ctx context.Context, db *database) (current bool, err error) {
	fresh, err := b.emptyDatabase(ctx)
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, fresh.release()) }()
	var schemas [2]string
	for i, each := range []*database{db, fresh} {
		err := each.edit(ctx, func(*app.Data) error {
			return each.QueryRow(ctx, `SELECT string_agg(part, ',' ORDER BY part) FROM (
				SELECT indexdef AS part FROM pg_indexes WHERE schemaname = 'public'
				UNION ALL
				SELECT concat_ws(' ', table_name, column_name, udt_name) FROM information_schema.columns WHERE table_schema = 'public'
			) parts`).Scan(&schemas[i])
		})
		if err != nil {
			return false, err
		}
	}
	return schemas[0] == schemas[1], nil
}

// forgetRuns removes what runs have added, so that a kept folder stays as it was
// filled, and moves the count of events on as a year of running would have.
func (b *bench) forgetRuns(ctx context.Context, db *database) error {
	_, err := db.Exec(ctx, fmt.Sprintf(`
		WITH added AS (DELETE FROM facts WHERE event_id > %[1]d RETURNING call_id)
		DELETE FROM calls WHERE id = ANY (ARRAY(SELECT DISTINCT call_id FROM added));
		DELETE FROM events WHERE id > %[1]d;
		DELETE FROM pending;
		DELETE FROM tokens;
		UPDATE event_count SET up_to_id = %[1]d, next_id = %[1]d, events = %[1]d`, b.calls*eventsPerCall))
	if err != nil {
		return err
	}
	// Deleted rows would cost reports their index-only scans.
	if _, err = db.Exec(ctx, "VACUUM calls"); err != nil {
		return err
	}
	// A server would have kept these over the year.
	if err := vault.NoteSpans(ctx, db); err != nil {
		return err
	}
	return db.catchUpRollups(ctx)
}

func (db *database) catchUpRollups(ctx context.Context) error {
	began := time.Now()
	if err := db.edit(ctx, func(data *app.Data) error { return data.CatchUpRollups(ctx, time.Now) }); err != nil {
		return err
	}
	log.Printf("brought the reports' sums up to date in %.0f s", time.Since(began).Seconds())
	_, err := db.Exec(ctx, "VACUUM (ANALYZE) rollups, rollup_marks")
	return err
}
