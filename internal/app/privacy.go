package app

import (
	"context"
	"time"

	"callvault/internal/access/removal"
	"callvault/internal/ingest/privacy"
	"callvault/internal/platform/wake"
	"callvault/internal/vault"
)

const (
	pruneEvery = time.Hour
	pruneLease = time.Minute
	// pruneRest comes before each batch, so that pruning years of events leaves the disk to live ones.
	pruneRest = 50 * time.Millisecond
)

func (a *App) startPrivacy(callsChanged func()) (*privacy.Eraser, func(context.Context) (removal.Back, error)) {
	a.startPruning()
	eraser := a.Eraser()
	refold := eraser.Refold
	eraser.Refold = func(ctx context.Context) error {
		defer callsChanged()
		return refold(ctx)
	}
	return eraser, a.startRemovals(eraser)
}

// Eraser returns an eraser that works with or without a server's workers.
func (d *Data) Eraser() *privacy.Eraser {
	return &privacy.Eraser{Pool: d.Pool, Sources: d.Sources, Refold: d.Workers().DrainRefolds, Begun: d.erasureBegun, Now: d.config.Now}
}

// startPruning prunes every hour, and as soon as the retention changes.
func (a *App) startPruning() {
	q := a.pages
	var prunedAt time.Time
	var prunedBy vault.Retention
	a.every(2*time.Second, 24*time.Hour, "prune raw events", func(ctx context.Context) error {
		now := a.pruneNow()
		retention, oldest, err := vault.ReadRetention(ctx, q)
		if err != nil || !retention.Outlived(oldest, now) || retention == prunedBy && now.Sub(prunedAt).Abs() < pruneEvery {
			return err
		}
		err = vault.Prune(ctx, q, now, func() (bool, error) {
			ours, _, err := a.holder.Take(ctx, q, "prune", a.config.Now(), pruneLease)
			return ours && wake.Pause(ctx, pruneRest), err
		})
		if err == nil {
			prunedAt, prunedBy = now, retention
		}
		return err
	})
}
