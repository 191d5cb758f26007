package app

import (
	"context"
	"errors"

	"callvault/internal/backup"
	"callvault/internal/store"
)

// Restore fills the database from a backup, and returns it open and migrated to this release.
func Restore(ctx context.Context, c Config, from *backup.File, replace bool) (*Data, error) {
	d, err := prepare(ctx, c)
	if err != nil {
		return nil, err
	}
	if err := d.restore(ctx, from, replace); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

func (d *Data) restore(ctx context.Context, from *backup.File, replace bool) error {
	if d.cluster != nil {
		if err := d.cluster.Ensure(ctx); err != nil {
			return err
		}
	}
	// The rows fit the schema that they were taken from, and are migrated from there.
	if err := store.MigrateTo(ctx, d.directURL(), from.Schema); err != nil {
		return err
	}
	pool, err := store.Open(d.directURL(), store.PoolConfig{Name: "restore", Size: 1})
	if err != nil {
		return err
	}
	defer pool.Close()
	if err := from.Restore(ctx, pool, replace, d.config.Now()); err != nil {
		return err
	}
	if err := d.connect(ctx); err != nil {
		return err
	}
	return d.Sources.SaveCopy(ctx, d.Queries)
}
