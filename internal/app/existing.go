package app

import (
	"context"
	"errors"
	"fmt"

	"callvault/internal/localpg"
	"callvault/internal/store"
)

// CheckExists fails unless the database is there and is Callvault's. A command
// that was pointed at the wrong place must not make one, and report success on it.
func CheckExists(ctx context.Context, c Config) error {
	if c.DatabaseURL == "" {
		if !localpg.Exists(c.DataDir) {
			return fmt.Errorf("there is no database in %s; set CALLVAULT_DATA or DATABASE_URL as the server has it", c.DataDir)
		}
		return nil
	}
	pool, err := store.Open(c.DatabaseURL, store.PoolConfig{Name: "command", Size: 1})
	if err != nil {
		return err
	}
	defer pool.Close()
	ours, err := store.New(pool).SchemaExists(ctx)
	if err != nil {
		return fmt.Errorf("cannot reach the database; check that PostgreSQL is running and that DATABASE_URL is right: %w", err)
	}
	if !ours {
		return errors.New("that database holds nothing of Callvault's; set DATABASE_URL as the server has it")
	}
	return nil
}
