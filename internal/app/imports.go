package app

import (
	"cmp"
	"context"

	"callvault/internal/ingest/importer"
	"callvault/internal/platform/postgres"
	"callvault/internal/vault"
)

// Importer returns an importer for a command, which must then call FinishImports.
func (d *Data) Importer() *importer.Importer {
	return &importer.Importer{Pool: d.Pool, Stored: func() {}, Keyring: d.Sources.Keyring, Now: d.config.Now}
}

// FinishImports writes the imported calls, beside a server's workers if there are any.
func (d *Data) FinishImports(ctx context.Context) error {
	// On the command's own pool, plans made while the tables were empty would read all of them for every batch.
	pool, err := d.openPool(postgres.PoolConfig{Name: "import", Size: 2, StatementTimeout: vault.Lease, Derived: true, Steady: true})
	if err != nil {
		return err
	}
	defer pool.Close()
	workers := d.Workers()
	workers.Pool = pool
	// With two, one folds while the database writes the other's batch.
	second := make(chan error, 1)
	go func() { second <- workers.DrainBulk(ctx) }()
	if err := cmp.Or(workers.DrainBulk(ctx), <-second); err != nil {
		return err
	}
	return workers.DrainRefolds(ctx) // of an import that was undone
}
