package app

import (
	"context"
	"time"

	"callvault/internal/insight/trust"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/wake"
	"callvault/internal/vault"
)

const (
	countsKept = 35 * 24 * time.Hour
	pruneEvery = time.Hour
	pruneLease = time.Minute
	// pruneRest comes before each batch, so that pruning years of events leaves the disk to live ones.
	pruneRest = 50 * time.Millisecond
)

// pruneNow is the time by which anything is deleted for its age: the earliest that it may really be.
func (a *App) pruneNow() time.Time {
	now, state := a.clock.Corrected(a.config.Now)
	now, margin := now.Add(state.Leap), state.Margin()
	if ahead := a.Trust.Current().Machine.ClockAhead; ahead != nil && *ahead > trust.ClockTolerance {
		margin = max(margin, *ahead)
	}
	return now.Add(-margin)
}

// pruner returns a job that deletes what is older than kept.
func (a *App) pruner(kept time.Duration, prune func(context.Context, postgres.Querier, time.Time) error) func(context.Context) error {
	return func(ctx context.Context) error { return prune(ctx, a.watch, a.pruneNow().Add(-kept)) }
}

// eventPruner prunes every hour, and as soon as the retention changes.
func (a *App) eventPruner() func(context.Context) error {
	q := a.pages
	var prunedAt time.Time
	var prunedBy vault.Retention
	return func(ctx context.Context) error {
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
	}
}
