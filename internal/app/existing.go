package app

import (
	"context"
	"errors"
	"fmt"

	"callvault/internal/platform/localpg"
	"callvault/internal/platform/postgres"
)

// CheckExists keeps a command that was pointed at the wrong place from making a database,
// and reporting success on it. For a data folder that has been in use, Open sees to that.
func CheckExists(ctx context.Context, c Config) (err error) {
	d, err := prepare(c)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.Close()) }()
	if folder, err := d.readFolder(); err != nil || folder.used() {
		return err
	}
	if c.DatabaseURL == "" {
		if !localpg.Exists(c.DataDir) {
			return fmt.Errorf("there is no database in %s; set CALLVAULT_DATA or DATABASE_URL as the server has it", c.DataDir)
		}
		return nil
	}
	pool, err := postgres.Open(c.DatabaseURL, postgres.PoolConfig{Name: "command", Size: 1})
	if err != nil {
		return err
	}
	defer pool.Close()
	id, err := d.identify(ctx, pool)
	if err == nil && id.Schema == 0 {
		return fmt.Errorf("%s holds nothing of Callvault's; set DATABASE_URL as the server has it", c.DatabaseName())
	}
	return err
}

// CheckBelongs says why a database is not the data folder's, and changes nothing.
// With a nil db it says what can be told without one.
func CheckBelongs(ctx context.Context, c Config, db postgres.Querier) (err error) {
	d, err := prepare(c)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.Close()) }()
	folder, err := d.readFolder()
	if err != nil {
		return err
	}
	if db == nil {
		return d.checkPlace(folder)
	}
	id, err := postgres.Identify(ctx, db)
	if err != nil {
		return err
	}
	return d.checkBelongs(ctx, folder, db, id)
}
