package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/platform/localpg"
	"callvault/internal/platform/wake"
)

// bench is what all rows share: the flags, and one PostgreSQL that waits for the disk.
type bench struct {
	options
	folder   string
	cluster  *localpg.Cluster
	admin    *pgxpool.Pool
	postgres string    // its version
	full     *database // nil until a row needs it
	made     int       // databases so far
}

func openBench(ctx context.Context, o options) (*bench, error) {
	folder, err := os.MkdirTemp("", "callvault-bench-")
	if err != nil {
		return nil, err
	}
	b := &bench{options: o, folder: folder}
	if err := b.open(ctx); err != nil {
		return nil, errors.Join(err, b.close())
	}
	return b, nil
}

func (b *bench) open(ctx context.Context) (err error) {
	if inMemory(b.folder) {
		return fmt.Errorf("%s is in memory, where fsync costs nothing; set TMPDIR to a folder on a disk", b.folder)
	}
	if b.cluster, err = localpg.Start(ctx, b.folder); err != nil {
		return err
	}
	if b.admin, err = pgxpool.New(ctx, b.cluster.URL()); err != nil {
		return err
	}
	var durable bool
	err = b.admin.QueryRow(ctx, `SELECT split_part(current_setting('server_version'), ' ', 1),
		current_setting('fsync') = 'on' AND current_setting('synchronous_commit') = 'on'`).Scan(&b.postgres, &durable)
	if err == nil && !durable {
		err = errors.New("PostgreSQL is not waiting for the disk")
	}
	return err
}

func (b *bench) close() (err error) {
	if b.full != nil {
		err = b.full.release()
	}
	if b.admin != nil {
		b.admin.Close()
	}
	if b.cluster != nil {
		err = errors.Join(err, b.cluster.Close())
	}
	return errors.Join(err, os.RemoveAll(b.folder))
}

// database is where one contender keeps its data.
type database struct {
	*pgxpool.Pool
	url     string
	dataDir string // Callvault's key and spool
	release func() error
}

// emptyDatabase makes a database that lasts until its release.
func (b *bench) emptyDatabase(ctx context.Context) (*database, error) {
	b.made++
	name := fmt.Sprint("run", b.made)
	db := &database{dataDir: filepath.Join(b.folder, name)}
	if err := os.Mkdir(db.dataDir, 0o700); err != nil {
		return nil, err
	}
	if _, err := b.admin.Exec(ctx, "CREATE DATABASE "+name); err != nil {
		return nil, err
	}
	if err := db.connect(ctx, b.cluster.URL(), name); err != nil {
		return nil, err
	}
	db.release = func() error {
		db.Close()
		_, err := b.admin.Exec(context.WithoutCancel(ctx), "DROP DATABASE "+name+" WITH (FORCE)")
		return err
	}
	return db, nil
}

func (db *database) connect(ctx context.Context, clusterURL, name string) error {
	address, err := url.Parse(clusterURL)
	if err != nil {
		return err
	}
	address.Path = "/" + name
	db.url = address.String()
	db.Pool, err = pgxpool.New(ctx, db.url)
	return err
}

// await repeats a query until it answers true.
func (db *database) await(ctx context.Context, query string) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	for {
		began := time.Now()
		var holds bool
		if err := db.QueryRow(ctx, query).Scan(&holds); err != nil {
			return fmt.Errorf("wait for %q: %w", query, err)
		}
		if holds {
			return nil
		}
		// Asking must take little from the work that is being waited for.
		wake.Pause(ctx, max(20*time.Millisecond, 10*time.Since(began)))
	}
}
