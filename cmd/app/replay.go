package main

import (
	"context"
	"fmt"
	"time"

	"callvault/internal/app"
	"callvault/internal/source"
	"callvault/internal/vault"
)

type replayCommand struct {
	Source string `help:"Only this source's events."`
	Since  string `help:"Only events received since then: 24h, 30d, a date (UTC) or an exact time."`
	Dead   bool   `help:"Only events that are parked as dead."`
}

func (c replayCommand) Run(ctx context.Context, s *settings) error {
	replay := vault.Replay{DeadOnly: c.Dead}
	if c.Since != "" {
		var err error
		if replay.Since, err = parseSince(c.Since, time.UTC, time.Now()); err != nil {
			return err
		}
	}
	return s.withData(ctx, func(d *app.Data) error {
		if c.Source != "" {
			var err error
			if replay.SourceID, err = source.IDOf(ctx, d.Queries, c.Source); err != nil {
				return err
			}
		}
		n, err := replay.Queue(ctx, d.Queries, time.Now())
		if err != nil {
			return err
		}
		if err := d.Workers().DrainBulk(ctx); err != nil {
			return err
		}
		failed, err := d.Queries.PendingBulkFailed(ctx)
		if err != nil {
			return fmt.Errorf("count failures: %w", err)
		}
		fmt.Printf("Replayed %d events.\n", n)
		if failed > 0 {
			fmt.Printf("%d failed. The server tries them again, and lists on the status page those that it parks.\n", failed)
		}
		return nil
	})
}
