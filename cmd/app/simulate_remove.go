package main

import (
	"context"
	"errors"
	"fmt"

	"callvault/internal/app"
	"callvault/internal/ingest/simulated"
	"callvault/internal/ingest/source"
	"callvault/web/templates"
)

// refuseRealSource keeps made-up calls out of a practice's history.
func refuseRealSource(ctx context.Context, d *app.Data, src source.Source) error {
	hasReal, err := simulated.HasRealCalls(ctx, d.Pool, src.ID, src.Provider.Info().Name)
	if err == nil && hasReal {
		return fmt.Errorf(`source %s has real calls, and made-up ones would count among them; try "callvault demo", or a new source in a separate data folder`, src.Name)
	}
	return err
}

func (c simulateCommand) remove(ctx context.Context, d *app.Data) error {
	if c.Calls != "" || c.Day != "" {
		return errors.New("--remove takes out every simulated call, or with --source those of one source; leave out --calls and --day")
	}
	sourceID, err := source.IDOf(ctx, d.Pool, c.Source)
	if err != nil {
		return err
	}
	removed, err := simulated.Remove(ctx, d.Pool, sourceID)
	if err != nil {
		return err
	}
	if err := d.FinishImports(ctx); err != nil {
		return err
	}
	if len(removed) == 0 {
		fmt.Println("No simulated call is stored.")
	}
	for _, r := range removed {
		fmt.Printf("Removed from source %s: %s simulated calls, in %s webhooks.\n", r.Source, templates.Count(r.Calls), templates.Count(r.Events))
	}
	return nil
}
