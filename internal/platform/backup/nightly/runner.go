package nightly

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/platform/backup"
	"callvault/internal/platform/disk"
	"callvault/internal/platform/platformdb"
	"callvault/internal/platform/postgres"
)

// recordTimeout is for noting a failure, which may be that the attempt's own time ran out.
const recordTimeout = 10 * time.Second

// Runner takes the backups that fall to one instance.
type Runner struct {
	Store
	Instance     string
	Installation func() uuid.UUID
	StartedAt    time.Time
	Zone         func() *time.Location // the practice's
	// Connect opens a pool of that size past any pooler, with no limit on a statement's time.
	Connect func(size int32) (*pgxpool.Pool, error)
	// Reserve is the free space that a backup must leave. It is left on any disk, since
	// two file systems may draw on one pool of space.
	Reserve func() int64
	// DatabaseFolder is on the database's disk, or empty if that is in another machine.
	DatabaseFolder func(context.Context) string
	Log            *slog.Logger
}

// Files lists the backups in this instance's folder, newest first.
func (r *Runner) Files(settings Settings) ([]File, error) {
	files, _, err := r.folder(settings).list()
	return files, err
}

func (r *Runner) folder(settings Settings) folder {
	return folder{r.Folder(settings), r.Installation()}
}

// Tick takes a backup if one is due and no other instance is at it, and returns when that is done.
func (r *Runner) Tick(ctx context.Context) error {
	status, err := ReadStatus(ctx, r.Pool)
	switch {
	case err != nil:
		return err
	case status.ExpectedSince.IsZero():
		return platformdb.New(r.Pool).BackupExpect(ctx, r.Now())
	case !r.due(status):
		return nil
	}
	pool, err := r.Connect(2)
	if err != nil {
		return err
	}
	defer pool.Close() // which frees the lock
	session, err := pool.Acquire(ctx)
	if err != nil {
		return fmt.Errorf("connect for a backup: %w", err)
	}
	defer session.Release()
	if ours, err := platformdb.New(session).BackupLock(ctx); err != nil || !ours {
		return err
	}
	// Another instance may have finished one meanwhile.
	if status, err = ReadStatus(ctx, r.Pool); err != nil || !r.due(status) {
		return err
	}
	return r.attempt(ctx, pool, status)
}

// CopyIdentity gives this data folder the identity that another made, and mends a lost file or copy.
func (r *Runner) CopyIdentity(ctx context.Context) error {
	row, err := readSettings(ctx, r.Pool)
	if err == nil && row.Recipient != "" {
		_, err = r.syncIdentity(ctx, row)
	}
	return err
}

func (r *Runner) due(status Status) bool {
	return status.due(r.Now().In(r.Zone()), r.StartedAt, r.Instance)
}

// attempt takes a backup, and records how that went.
func (r *Runner) attempt(ctx context.Context, pool *pgxpool.Pool, status Status) error {
	q, now := platformdb.New(r.Pool), r.Now()
	if err := q.BackupBegin(ctx, platformdb.BackupBeginParams{Now: now, Instance: r.Instance}); err != nil {
		return fmt.Errorf("note the start of a backup: %w", err)
	}
	host, _ := os.Hostname()
	to := r.folder(status.Settings)
	bytes, err := r.take(ctx, pool, to, status, now)
	if errors.Is(ctx.Err(), context.Canceled) {
		return nil // The server is stopping, and the backup stays due.
	}
	if err != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordTimeout)
		defer cancel()
		failure := strings.Join(strings.Fields(strings.ToValidUTF8(fmt.Sprintf("On %s: %v", host, err), "")), " ")
		return errors.Join(err, q.BackupFail(ctx, platformdb.BackupFailParams{Now: r.Now(), Failure: failure}))
	}
	path := to.pathFor(now)
	r.Log.Info("took a backup", "folder", to.path, "size", disk.Size(bytes))
	// Only now, so that a failure never costs an older backup.
	if err := to.prune(status.daysSpared(), path, r.Now()); err != nil {
		r.Log.Warn("could not delete old backups", "error", err)
	}
	if status.Good.TakenAt.IsZero() {
		if err := r.keepWhatIsThere(ctx, to); err != nil {
			return err
		}
	}
	return q.BackupSucceed(ctx, platformdb.BackupSucceedParams{TakenAt: now, Host: host, Path: path, Bytes: bytes, SharesDisk: disk.Same(to.path, r.DatabaseFolder(ctx))})
}

// daysSpared is all of them until the first backup after a restore, which may have brought back a lower number than the admin's.
func (s Status) daysSpared() int {
	if s.Good.TakenAt.IsZero() {
		return math.MaxInt
	}
	return s.KeepDays
}

// keepWhatIsThere raises the number of days to what the folder holds, unless the new backup alone makes the difference.
func (r *Runner) keepWhatIsThere(ctx context.Context, in folder) error {
	files, _, _ := in.list() // prune has just logged any failure.
	days := len(slices.CompactFunc(files, func(a, b File) bool { return a.day() == b.day() }))
	return r.withSettings(ctx, func(q *platformdb.Queries, row platformdb.BackupSetting) error {
		if row.KeepDays == 0 || days <= int(row.KeepDays)+1 {
			return nil
		}
		days = min(days, KeepDaysMax)
		r.Log.Info("keeping more days of backups, since their folder holds that many", "days", days)
		return q.BackupSettingsSet(ctx, platformdb.BackupSettingsSetParams{Folder: row.Folder, KeepDays: int32(days)})
	})
}

func (r *Runner) take(ctx context.Context, pool *pgxpool.Pool, to folder, status Status, now time.Time) (bytes int64, err error) {
	if status.Folder == "" {
		if err := disk.MakeDir(to.path); err != nil {
			return 0, fmt.Errorf("make the backups' folder: %w", err)
		}
	} else if _, err := os.Stat(to.path); err != nil {
		return 0, fmt.Errorf("the backups' folder cannot be used; check that its disk is mounted: %w", err)
	}
	// This makes room if an admin has lowered the number, or a crash has left a draft. What fails here is logged afterwards.
	_ = to.prune(status.daysSpared(), status.Good.Path, now)
	target := backup.Target{Path: to.pathFor(now), CheckRoom: func(more int64) error { return r.checkRoom(to.path, more) }}
	if err := target.CheckRoom(status.Good.Bytes); err != nil {
		return 0, err
	}
	recipient, identity, err := r.identity(ctx)
	if err != nil {
		return 0, err
	}
	if target.EncryptTo, err = backup.ParseRecipient(recipient); err != nil {
		return 0, errors.New("the stored recipient is damaged; make a new identity under Settings, Backups")
	}
	if identity != nil {
		target.Identity = identity
	}
	if _, err := backup.Save(ctx, pool, target, now); err != nil {
		return 0, err
	}
	info, err := os.Stat(target.Path)
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

func (r *Runner) checkRoom(folder string, more int64) error {
	if free, reserve := disk.FreeBytes(folder), r.Reserve(); free != nil && *free-more < reserve {
		return fmt.Errorf("%s has no room for a backup beside the %s that must stay free for calls; free some space, keep fewer days or choose another disk",
			folder, disk.Size(reserve))
	}
	return nil
}

// ServerFolder is the folder of a PostgreSQL that runs on this machine. Few roles may ask, so the usual place stands in.
func ServerFolder(ctx context.Context, q postgres.Querier) string {
	if folder, err := platformdb.New(q).BackupDatabaseFolder(ctx); err == nil {
		if _, err := os.Stat(folder); err == nil {
			return folder
		}
	}
	return "/var/lib/postgresql"
}
