package main

import (
	"context"
	_ "embed"
	"fmt"
	"log"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"callvault/internal/sim/twiliosim"
)

const (
	fullSites     = 10 * usualSites
	eventsPerCall = 8    // the mean of the simulated sequences
	bytesPerCall  = 6000 // on disk, with room to sort the indexes
)

//go:embed fill.sql
var fillSQL string

// fill stores a year of calls, with a row in events and in facts for each of their webhooks.
func (db *database) fill(ctx context.Context, calls int) error {
	if err := db.addPractice(ctx, fullSites); err != nil {
		return err
	}
	statements := strings.NewReplacer(
		"@calls", fmt.Sprintf("%d::bigint", calls), "@events", fmt.Sprintf("%d::bigint", calls*eventsPerCall),
		"@sites", strconv.Itoa(fullSites), "@account", twiliosim.AccountSID(),
	).Replace(fillSQL)
	for _, part := range strings.Split(statements, "-- name: ")[1:] {
		table, insert, _ := strings.Cut(part, "\n")
		began := time.Now()
		if err := db.load(ctx, table, insert); err != nil {
			return fmt.Errorf("fill %s: %w", table, err)
		}
		log.Printf("filled %s in %.0f s", table, time.Since(began).Seconds())
	}
	return nil
}

// load builds a table's indexes after its rows, which is many times quicker than keeping them up.
func (db *database) load(ctx context.Context, table, insert string) error {
	err := pgx.BeginFunc(ctx, db, func(tx pgx.Tx) error {
		var drop, build string
		err := tx.QueryRow(ctx, `
			SELECT string_agg(coalesce('ALTER TABLE ' || i.indrelid::regclass || ' DROP CONSTRAINT ' || c.conname, 'DROP INDEX ' || i.indexrelid::regclass), ';'),
			       string_agg(coalesce('ALTER TABLE ' || i.indrelid::regclass || ' ADD CONSTRAINT ' || c.conname || ' ' || pg_get_constraintdef(c.oid),
			                           pg_get_indexdef(i.indexrelid)), ';')
			FROM pg_index i LEFT JOIN pg_constraint c ON c.conindid = i.indexrelid AND c.conrelid = i.indrelid
			WHERE i.indrelid = $1::text::regclass`, table).Scan(&drop, &build)
		if err != nil {
			return err
		}
		_, err = tx.Exec(ctx, "SET LOCAL maintenance_work_mem = '512MB'; SELECT setseed(0);"+drop+";"+insert+build)
		return err
	})
	if err != nil {
		return err
	}
	// Autovacuum would have done this over the year.
	_, err = db.Exec(ctx, "VACUUM (ANALYZE) "+table)
	return err
}
