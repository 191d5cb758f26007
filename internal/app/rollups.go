package app

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/insight/callback"
	"callvault/internal/insight/report"
	"callvault/internal/insight/rollup"
	"callvault/internal/practice"
)

// rollupLease only saves work: keepers that overlap are still right.
const rollupLease = 15 * time.Second

func newKeeper(pool *pgxpool.Pool, now func() time.Time) *rollup.Keeper {
	return &rollup.Keeper{Pool: pool, Kinds: append(report.Rollups(), callback.Rollups()), Now: now}
}

func everySite(d *practice.Directory) []practice.Site { return d.InScope(practice.Scope{All: true}) }

func (a *App) rollupKeeper() func(context.Context) error {
	keeper := newKeeper(a.pages, a.config.Now)
	return func(ctx context.Context) error {
		if ours, _, err := a.holder.Take(ctx, a.watch, "rollups", a.config.Now(), rollupLease); !ours {
			return err
		}
		return keeper.Turn(ctx, everySite(a.sites.Current()))
	}
}

// CatchUpRollups does at once what a server's job does over time.
func (d *Data) CatchUpRollups(ctx context.Context, now func() time.Time) error {
	directory, err := practice.Load(ctx, d.Pool)
	if err != nil {
		return err
	}
	return newKeeper(d.Pool, now).CatchUp(ctx, everySite(directory))
}

// Recount makes the sums that reports read again from the calls. Reports stay right meanwhile, and are slower.
func (d *Data) Recount(ctx context.Context, now func() time.Time) error {
	if err := newKeeper(d.Pool, now).Forget(ctx); err != nil {
		return err
	}
	return d.CatchUpRollups(ctx, now)
}
