package app

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/access/audit"
	"callvault/internal/access/removal"
	"callvault/internal/ingest/privacy"
	"callvault/internal/platform/wake"
	"callvault/internal/practice/patient"
	"callvault/internal/vault"
)

const (
	// lateEvents is how long after an erasure a call that was then going on may send events.
	lateEvents = 4 * time.Hour
	// erasingLease only spares instances from doing the same work at once, which would do no harm.
	erasingLease = 30 * time.Second
)

func (d *Data) removals() *removal.Syncer {
	return &removal.Syncer{Keyring: d.Sources.Keyring, Log: d.config.Log}
}

// Eraser returns an eraser that works with or without a server's workers.
func (d *Data) Eraser() *privacy.Eraser {
	return &privacy.Eraser{Pool: d.Pool, Sources: d.Sources, Refold: d.Workers().DrainRefolds, Begun: d.erasureBegun, Now: d.config.Now}
}

// Patients returns the store of the patient list, which leaves out erased callers.
func (d *Data) Patients() patient.Store {
	return patient.Store{Pool: d.Pool, ReadErased: d.Eraser().ErasedNumbers, Now: d.config.Now}
}

// Reapply applies again the erasures and removals of access that the database lacks, as after a
// restore, and returns once nothing of them is left. The rest of its upkeep is a server's.
func (d *Data) Reapply(ctx context.Context) (removal.Summary, error) {
	done, err := d.removals().Apply(ctx, d.Pool)
	if err != nil {
		return done, err
	}
	eraser := d.Eraser()
	left, err := eraser.Outstanding(ctx)
	if err == nil && left.Restored {
		err = errors.Join(eraser.Finish(ctx, left), d.removeSetAside(ctx))
	}
	return done, err
}

// SaveRemovals copies the database's erasures and removals of access to the data folder's record.
func (d *Data) SaveRemovals(ctx context.Context) error { return d.removals().Save(ctx, d.Pool) }

// saveReplacedRemovals brings the record up to date from a database that a restore is about to
// replace. That may be damaged, which must not stop the restore, and the summary says how far the record goes.
func (d *Data) saveReplacedRemovals(ctx context.Context, pool *pgxpool.Pool, folder dataFolder) {
	id, err := d.identify(ctx, pool)
	if err != nil || id.Schema == 0 {
		return
	}
	ours, err := folder.belongsTo(ctx, pool, id)
	if ours {
		err = d.removals().Save(ctx, pool)
	}
	if err != nil {
		d.config.Log.Warn("cannot copy the latest erasures and removals from the database that is being replaced", "error", err)
	}
}

// removeSetAside deletes the damaged spool files that may hold an erased caller.
func (d *Data) removeSetAside(ctx context.Context) error {
	erasures, err := privacy.ErasedAt(ctx, d.Pool)
	if err != nil || len(erasures) == 0 {
		return err
	}
	latest := slices.MaxFunc(slices.Collect(maps.Values(erasures)), time.Time.Compare)
	return vault.RemoveSetAside(d.config.DataDir, latest.Add(lateEvents))
}

// erasureBegun does for a new erasure what concerns this data folder. Other instances see to theirs.
func (d *Data) erasureBegun(ctx context.Context) error {
	return errors.Join(d.SaveRemovals(ctx), d.removeSetAside(ctx))
}

// copyRemovals keeps the data folder's record and the database in step.
func (a *App) copyRemovals(ctx context.Context) error {
	_, err := a.removalSyncer.Check(ctx, a.Pool)
	return err
}

// pruneAudit first undoes any restore of a shorter retention.
func (a *App) pruneAudit(ctx context.Context) error {
	if err := a.copyRemovals(ctx); err != nil {
		return err
	}
	return audit.Prune(ctx, a.pages, a.pruneNow())
}

// erasureFinisher returns the job that sees erasures to their end.
func (a *App) erasureFinisher(eraser *privacy.Eraser) func(context.Context) error {
	triedLocked := false
	return func(ctx context.Context) error {
		left, err := eraser.Outstanding(ctx)
		if err != nil || !left.Any() && (!left.Locked || triedLocked) {
			return err
		}
		// Pages wait for a restored caller to go, so that is not left to an instance that may have stopped.
		if !left.Restored {
			if ours, _, err := a.holder.Take(ctx, a.Pool, "erase", a.config.Now(), erasingLease); err != nil || !ours {
				return err
			}
		}
		began := time.Now()
		if err := eraser.Finish(ctx, left); err != nil {
			wake.Pause(ctx, 3*time.Since(began)) // Each try may read every event.
			return err
		}
		triedLocked = left.Locked
		return nil
	}
}
