package main

import (
	"context"
	"errors"
	"fmt"

	"callvault/internal/app"
	"callvault/internal/platform/secret"
)

type repairCommand struct {
	AcceptLoss bool `help:"Give up damaged pages even if what they held cannot be made again."`
}

func (c repairCommand) Run(ctx context.Context, s *settings) error {
	done, err := app.Repair(ctx, s.config, c.AcceptLoss)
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
		// A secret that was kept from a damaged page shows a wrong bit by not opening.
		err := d.Sources.Keyring.Check(ctx, d.Pool)
		if locked, ok := errors.AsType[*secret.LockedError](err); ok {
			fmt.Printf("These cannot be decrypted: %s. If the key is in its place, enter them again, a source's with \"callvault source change NAME --key-lost --secret ...\".\n", locked.What())
		} else if err != nil {
			return err
		}
		fmt.Println("The database is repaired. Take a backup now, and have the disk checked.")
		return nil
	})
}
