package app

import (
	"context"
	"errors"
	"fmt"

	"callvault/internal/ingest/source"
	"callvault/internal/platform/postgres"
)

// Adopt ties the data folder, its spool included, to the database that the settings
// name, and makes that database if there is none. It returns the database open.
func Adopt(ctx context.Context, c Config) (*Data, error) { return openBy(ctx, c, (*Data).adopt) }

func (d *Data) adopt(ctx context.Context) error {
	folder, err := d.readFolder()
	if err != nil {
		return err
	}
	if err := errors.Join(d.db.start(ctx, true), d.db.checkDirect(ctx)); err != nil {
		return err
	}
	pool, err := postgres.Open(d.db.directURL(), postgres.PoolConfig{Name: "adopt", Size: 1})
	if err != nil {
		return err
	}
	defer pool.Close()
	id, err := d.migrate(ctx, pool)
	if err != nil {
		return err
	}
	theirs, err := source.Count(ctx, pool)
	if err != nil {
		return fmt.Errorf("read sources: %w", err)
	}
	if err := d.bind(folder, id.Installation, d.Spool().Installations()...); err != nil {
		return err
	}
	// A database that has been set up keeps its own sources. Any other gets ours, so that no provider meets a 404.
	if theirs > 0 && folder.installation() != id.Installation {
		if err := d.Sources.OverwriteCopy(ctx, pool); err != nil {
			return err
		}
	}
	if err := d.connect(ctx); err != nil {
		return err
	}
	return d.Sources.SaveCopy(ctx, d.Pool)
}
