package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"callvault/internal/app"
	"callvault/internal/ingest/reconcile"
)

type reconcileCommand struct {
	Source string `arg:"" help:"The source's short name."`
	Since  string `default:"24h" help:"How far back: 24h, 30d, a date (UTC) or an exact time."`
}

func (c reconcileCommand) Run(ctx context.Context, s *settings) error {
	from, err := parseSince(c.Since, time.UTC, time.Now())
	if err != nil {
		return err
	}
	return s.withData(ctx, func(d *app.Data) error {
		src, err := d.Sources.Find(ctx, d.Pool, c.Source)
		if err != nil {
			return err
		}
		did, err := d.Reconciler().SweepNow(ctx, src, from)
		switch {
		case errors.Is(err, reconcile.ErrOtherAccount):
			return err
		case errors.Is(err, reconcile.ErrListedNothing):
			fmt.Fprintln(os.Stderr, "Warning:", err)
		case err != nil:
			return fmt.Errorf("the sweep stopped after %d records, which are kept; run it again to finish: %w", did.Listed, err)
		}
		fmt.Printf("%s (%d records read, %d new).\n", did.Summary(), did.Listed, did.Stored)
		return nil
	})
}
