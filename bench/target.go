package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"callvault/internal/platform/wake"
)

// target is one contender, running on one database, with connections open to it.
type target struct {
	*process
	contender string
	db        *database
	conns     []*connection
}

// runConfig says what a run needs.
type runConfig struct {
	name      string // of the run, in messages and for its profile
	contender string
	workers   int
	sites     int
	pooled    bool // through a pooler that is running
	backups   bool
}

// usualRun is Callvault with its workers on. Runs are counted from 0, and named from 1.
func (b *bench) usualRun(row string, run, sites int) runConfig {
	return runConfig{name: fmt.Sprint(row, "-", run+1), contender: callvault, workers: b.workers, sites: sites}
}

// onEmpty does a run against a new process on a new database.
func (b *bench) onEmpty(ctx context.Context, s runConfig, run func(*target) error) (err error) {
	db, err := b.emptyDatabase(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.release()) }()
	if s.contender == callvault {
		if err := db.addPractice(ctx, s.sites); err != nil {
			return err
		}
	}
	return b.on(ctx, db, s, run)
}

// on does a run against a new process.
func (b *bench) on(ctx context.Context, db *database, s runConfig, run func(*target) error) (err error) {
	o := processConfig{Contender: s.contender, DatabaseURL: db.url, DataDir: db.dataDir, Workers: s.workers, Pool: b.pool, Backups: s.backups}
	if s.pooled {
		o.DatabaseURL, o.DirectURL = pooledURL(db.Config().ConnConfig), db.url
	}
	if s.contender == callvault {
		if o.Profile, err = b.profilePath(s.name); err != nil {
			return err
		}
	}
	st := &target{contender: s.contender, db: db}
	if st.process, err = startProcess(o); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, st.stop()) }()
	// No run pays for writing out what came before it.
	if _, err := db.Exec(ctx, "CHECKPOINT"); err != nil {
		return err
	}
	if st.conns, err = dial(st.address, connections); err != nil {
		return err
	}
	defer closeAll(st.conns)
	if err := run(st); err != nil {
		return fmt.Errorf("%s, %s: %w", s.name, s.contender, err)
	}
	return nil
}

// awaitRest waits for what a server does once after it starts, such as learning the usual week.
func (s *target) awaitRest(ctx context.Context) error {
	const stretch, restingShare, longest = 2 * time.Second, 8, time.Minute
	closeAll(s.conns) // They open again when used. The server would not wait so long for a first request.
	before, err := s.usage(ctx)
	for began := time.Now(); err == nil && wake.Pause(ctx, stretch); {
		var now usage
		if now, err = s.usage(ctx); now.processorSince(before) < stretch/restingShare {
			break
		}
		if before = now; time.Since(began) > longest {
			log.Printf("the server is still busy after %v with no traffic, and is measured all the same", longest)
			break
		}
	}
	return errors.Join(err, ctx.Err())
}

// profilePath is empty unless profiles were asked for.
func (b *bench) profilePath(run string) (string, error) {
	if b.profile == "" {
		return "", nil
	}
	return filepath.Join(b.profile, run+".prof"), os.MkdirAll(b.profile, 0o755)
}

// finished waits until workers have committed the result of every stored event.
func (s *target) finished(ctx context.Context) error {
	if s.contender == riverQueue {
		return s.db.await(ctx, `SELECT NOT EXISTS (SELECT FROM river_job WHERE state IN ('available', 'running', 'retryable', 'scheduled'))`)
	}
	return s.db.await(ctx, `SELECT NOT EXISTS (SELECT FROM pending)`)
}

func (s *target) eventTable() string {
	if s.contender == riverQueue {
		return "river_job"
	}
	return "events"
}

func (s *target) newestEvent(ctx context.Context) (id int64, err error) {
	err = s.db.QueryRow(ctx, "SELECT coalesce(max(id), 0) FROM "+s.eventTable()).Scan(&id)
	return id, err
}

// holds waits until the database has exactly that many events after an id.
func (s *target) holds(ctx context.Context, events int, after int64) error {
	return s.db.await(ctx, fmt.Sprintf("SELECT count(*) = %d FROM %s WHERE id > %d", events, s.eventTable(), after))
}
