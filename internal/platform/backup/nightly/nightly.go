// Package nightly takes the scheduled backups, and keeps the identity that opens them.
//
// The database holds the settings, the recipient and how the last attempt went, so any
// instance can take a night's backup, and one recovery sheet opens them all.
package nightly

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/platform/platformdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/secret"
)

// Store is the backups' settings and identity, as seen from one data folder.
type Store struct {
	Pool    *pgxpool.Pool
	Keyring secret.Keyring
	// MakeKey returns the key, and makes one if the installation has none yet.
	MakeKey func(context.Context) (secret.Key, error)
	Now     func() time.Time
}

// Status is how the backups stand.
type Status struct {
	Settings
	// ExpectedSince is zero while there is nothing to back up.
	ExpectedSince time.Time
	AskedAt       time.Time // zero unless an admin has asked for one that has not begun
	// RunningSince is also set for an attempt that a stop or a crash cut off, until the next begins.
	RunningSince time.Time
	TriedBy      string
	Failures     int // since the last good one
	FailedAt     time.Time
	Failure      string
	Good         Good
}

// Good is the last backup that was written and read back.
type Good struct {
	TakenAt    time.Time // zero if there is none
	Host, Path string
	Bytes      int64
	SharesDisk bool // with the database
}

// ReadStatus reads how the backups stand.
func ReadStatus(ctx context.Context, q postgres.Querier) (Status, error) {
	settings, err := readSettings(ctx, q)
	if err != nil {
		return Status{}, err
	}
	row, err := platformdb.New(q).BackupStateRead(ctx)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return Status{}, fmt.Errorf("read how the backups stand: %w", err)
	}
	return Status{
		Settings:      Settings{Folder: settings.Folder, KeepDays: int(settings.KeepDays)},
		ExpectedSince: row.ExpectedSince, AskedAt: postgres.OrZero(row.AskedAt), RunningSince: postgres.OrZero(row.RunningSince),
		TriedBy: row.TriedBy, Failures: int(row.Failures), FailedAt: postgres.OrZero(row.FailedAt), Failure: row.Failure,
		Good: Good{postgres.OrZero(row.GoodAt), row.GoodHost, row.GoodPath, row.GoodBytes, row.GoodSharesDisk},
	}, nil
}

func readSettings(ctx context.Context, q postgres.Querier) (platformdb.BackupSetting, error) {
	row, err := platformdb.New(q).BackupSettingsRead(ctx)
	if errors.Is(err, pgx.ErrNoRows) {
		return platformdb.BackupSetting{KeepDays: KeepDaysDefault}, nil
	}
	if err != nil {
		return row, fmt.Errorf("read the backups' settings: %w", err)
	}
	return row, nil
}

// withSettings runs a change while no other instance can make one.
func (s Store) withSettings(ctx context.Context, change func(*platformdb.Queries, platformdb.BackupSetting) error) error {
	return pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
		row, err := platformdb.New(tx).BackupSettingsLock(ctx)
		if err != nil {
			return fmt.Errorf("lock the backups' settings: %w", err)
		}
		return change(platformdb.New(tx), row)
	})
}

// Watch remembers the status, so that one failed read does not end an incident. The zero value is ready to use.
type Watch struct{ last atomic.Pointer[Status] }

// Status returns how the backups stand, or how they last stood if the database cannot say.
func (w *Watch) Status(ctx context.Context, q postgres.Querier) Status {
	status, err := ReadStatus(ctx, q)
	if err == nil {
		w.last.Store(new(status))
	} else if last := w.last.Load(); last != nil {
		return *last
	}
	return status
}
