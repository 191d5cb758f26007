package app

import (
	"context"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"callvault/internal/ingest/importer"
	"callvault/internal/ingest/reconcile"
	"callvault/internal/ingest/replay"
	"callvault/internal/ingest/worker"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
	"callvault/internal/provider"
	"callvault/internal/vault"
)

// Reconciler returns a reconciler for a command to drive by itself.
func (d *Data) Reconciler() *reconcile.Reconciler {
	c := d.config
	return &reconcile.Reconciler{
		Pool: d.Pool, Practice: &practice.Cache{}, PublicURL: d.Public.String(), ProbeEvery: c.ProbeEvery, ProbePaceMax: c.ProbePaceMax, SweepEvery: c.ReconcileEvery,
		Keyring: d.Sources.Keyring, Stored: func() {}, AwaitWorkers: d.Workers().DrainBulk, Now: c.Now, Sleep: c.Sleep, Log: c.Log,
	}
}

// Workers returns workers for a command to drive by itself.
func (d *Data) Workers() *worker.Workers { return d.workersOn(d.Pool) }

func (d *Data) workersOn(pool *pgxpool.Pool) *worker.Workers {
	return &worker.Workers{
		Pool: pool, Providers: d.config.Providers, Practice: &practice.Cache{}, Erased: d.erased,
		// A running server's boards poll every second, which is soon enough for a command's changes.
		Changed: func() {}, Now: d.config.Now, Log: d.config.Log,
	}
}

// Importer returns an importer for a command, which must then call FinishImports.
func (d *Data) Importer() *importer.Importer {
	return &importer.Importer{Pool: d.Pool, Stored: func() {}, Keyring: d.Sources.Keyring, Now: d.config.Now}
}

// importWorkers keep two cores busy even while one of them waits for the disk or a lock.
const importWorkers = 3

// FinishImports writes the imported calls, beside a server's workers if there are any.
func (d *Data) FinishImports(ctx context.Context) error {
	// On the command's own pool, plans made while the tables were empty would read all of them for every batch.
	pool, err := d.openPool(postgres.PoolConfig{Name: "import", Size: importWorkers, StatementTimeout: vault.Lease, Derived: true, KeepPlans: true})
	if err != nil {
		return err
	}
	defer pool.Close()
	workers := d.workersOn(pool)
	// No webhook waits for these workers, and each claim has to pass the finished events since the last vacuum.
	// Each call in hand takes one of the database's locks, of which a small server has few.
	workers.Batch = provider.MaxCalls / importWorkers
	var draining errgroup.Group
	for range importWorkers {
		draining.Go(func() error { return workers.DrainBulk(ctx) })
	}
	if err := draining.Wait(); err != nil {
		return err
	}
	return workers.DrainRefolds(ctx) // of an import that was undone
}

// WithReplays lends a command a runner that needs no server.
func (d *Data) WithReplays(work func(*replay.Runner) error) error {
	// Set up like the workers' own pool, whose statements it runs.
	pool, err := d.openPool(postgres.PoolConfig{Name: "replay", Size: 2, Derived: true, KeepPlans: true})
	if err != nil {
		return err
	}
	defer pool.Close()
	return work(&replay.Runner{Workers: d.workersOn(pool), Queued: func() {}})
}
