package main

import (
	"context"
	"fmt"

	"callvault/internal/app"
)

type repairCommand struct {
	AcceptLoss bool `help:"Give up damaged pages even if what they held cannot be made again."`
}

func (c repairCommand) Run(ctx context.Context, s *settings) error {
	config, err := s.config()
	if err != nil {
		return err
	}
	done, err := app.Repair(ctx, config, c.AcceptLoss)
	for _, note := range done.Notes {
		fmt.Println(note)
	}
	if err != nil {
		return err
	}
	if len(done.Notes) == 0 {
		fmt.Println("No damage was found, and nothing was changed.")
		return nil
	}
	return s.withData(ctx, func(d *app.Data) error {
		if err := d.FinishRepair(ctx, done, replayProgress()); err != nil {
			return fmt.Errorf("the damage is gone, but some calls are still to be made again, which the server does when it runs: %w", err)
		}
		fmt.Println("The database is repaired. Take a backup now, and have the disk checked.")
		return nil
	})
}
