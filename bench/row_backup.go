package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"callvault/internal/platform/backup/nightly"
	"callvault/internal/platform/secret"
	"callvault/internal/platform/wake"
)

// backupMemoryMax is what a backup may add to the server's peak, whatever the database's size.
const backupMemoryMax = 64e6

// backup has the server take its scheduled backup, which is encrypted and read back: once alone, and then beside ingest.
func (b *bench) backup(ctx context.Context) (lines []line, err error) {
	db, err := b.fullDatabase(ctx)
	if err != nil {
		return nil, err
	}
	store := nightly.Store{Pool: db.Pool, Keyring: secret.Keyring{DataDir: db.dataDir}, Now: time.Now}
	defer func() { err = errors.Join(err, os.RemoveAll(store.DefaultFolder())) }()
	// The first five minutes of a server's life have no backup that was not asked for.
	withBackups := func(name string, run func(*target) error) error {
		if _, err := db.Exec(ctx, "DELETE FROM backup_state"); err != nil {
			return err
		}
		return b.on(ctx, db, runConfig{name: name, contender: callvault, workers: b.workers, backups: true}, run)
	}

	err = withBackups("backup", func(s *target) error {
		before := s.peakMemory()
		good, err := takeBackup(ctx, store)
		if err != nil {
			return err
		}
		took, peak := time.Since(good.TakenAt), s.peakMemory()
		l := line{
			measure: fmt.Sprintf("An encrypted, verified backup of %s calls, %s: time and peak memory", count(b.calls), megabytes(float64(good.Bytes))),
			result:  fmt.Sprintf("%.0f s, %s", took.Seconds(), megabytes(peak)), beside: "before it: " + megabytes(before), target: "under " + megabytes(backupMemoryMax) + " more",
		}
		if peak > 0 {
			l.verdict = judge(peak-before < backupMemoryMax)
		}
		lines = append(lines, l)
		return os.Remove(good.Path)
	})
	if err != nil {
		return lines, err
	}

	// The runs follow one another in one process, so that the queue's dead rows pile up behind the backup's snapshot.
	ingest := func(s *target, name string, results *[]throughput) error {
		for run := range b.runs {
			requests, err := b.fullSpeedTraffic(fullSites, uint64(time.Now().UnixNano()))
			if err != nil {
				return err
			}
			// Afresh, since the server drops a connection that has sent nothing for five seconds.
			if s.conns, err = dial(s.address, connections); err != nil {
				return err
			}
			err = b.addRecorded(ctx, s, fmt.Sprint(name, "-", run+1), requests, results)
			if closeAll(s.conns); err != nil {
				return err
			}
		}
		return nil
	}
	var alone, disturbed []throughput
	if err := b.onFull(ctx, "no-backup", func(s *target, _ *reader) error { return ingest(s, "no-backup", &alone) }); err != nil {
		return lines, err
	}
	err = withBackups("backing-up", func(s *target) error {
		again := func(ctx context.Context, _ int) error {
			good, err := takeBackup(ctx, store)
			if err != nil {
				return err
			}
			return os.Remove(good.Path)
		}
		_, err := alongside(ctx, 1, again, func() error {
			if err := db.await(ctx, "SELECT EXISTS (SELECT FROM backup_state WHERE running_since IS NOT NULL)"); err != nil {
				return err
			}
			return ingest(s, "backing-up", &disturbed)
		})
		return err
	})
	if err != nil {
		return lines, err
	}
	return append(lines, notStarved("POST to record, per second, beside such a backup", disturbed, alone)), nil
}

// takeBackup asks the server for a backup, and waits for it.
func takeBackup(ctx context.Context, store nightly.Store) (nightly.Good, error) {
	asked := time.Now()
	if err := store.Ask(ctx); err != nil {
		return nightly.Good{}, err
	}
	for wake.Pause(ctx, 100*time.Millisecond) {
		switch status, err := nightly.ReadStatus(ctx, store.Pool); {
		case err != nil:
			return nightly.Good{}, err
		case status.Failing():
			return nightly.Good{}, errors.New(status.Failure)
		case status.Good.TakenAt.After(asked):
			return status.Good, nil
		}
	}
	return nightly.Good{}, ctx.Err()
}
