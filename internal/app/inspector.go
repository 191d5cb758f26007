package app

import (
	"context"
	"time"

	"callvault/internal/ingest/replay"
	"callvault/internal/platform/postgres"
	"callvault/internal/vault"
)

func (a *App) startInspector(wakeWorkers func()) *replay.Runner {
	// On the pages' pool, so that a replay takes no connection that a live event needs.
	workers := a.Workers()
	workers.Pool = a.pages
	runner := &replay.Runner{Workers: workers, Queued: wakeWorkers}
	if a.config.Workers > 0 {
		a.every(time.Second, time.Hour, "replay", runner.Work)
	}
	a.every(time.Hour, time.Minute, "forget old replays", func(ctx context.Context) error { return runner.Prune(ctx, a.pruneNow()) })
	a.every(10*time.Second, time.Hour, "note when events were received", func(ctx context.Context) error {
		return vault.NoteSpans(ctx, a.pages)
	})
	return runner
}

// WithReplays lends a command a runner that needs no server.
func (d *Data) WithReplays(work func(*replay.Runner) error) error {
	// Set up like the workers' own pool, whose statements it runs.
	pool, err := d.openPool(postgres.PoolConfig{Name: "replay", Size: 2, Derived: true, Steady: true})
	if err != nil {
		return err
	}
	defer pool.Close()
	workers := d.Workers()
	workers.Pool = pool
	return work(&replay.Runner{Workers: workers, Queued: func() {}})
}
