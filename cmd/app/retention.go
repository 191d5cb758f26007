package main

import (
	"context"
	"fmt"

	"callvault/internal/app"
	"callvault/internal/vault"
)

type retentionCommand struct {
	Days string `arg:"" optional:"" help:"A number of days, at least 31, or \"forever\". Left out, the setting is shown."`
}

func (c retentionCommand) Run(ctx context.Context, s *settings) error {
	wanted, err := vault.ParseRetention(c.Days)
	if c.Days == "" {
		s.line.Action = "" // Looking changes nothing.
	} else if err != nil {
		return err
	}
	s.line.Detail = wanted.String()
	return s.withData(ctx, func(d *app.Data) error {
		if c.Days != "" {
			if err := vault.SetRetention(ctx, d.Pool, wanted); err != nil {
				return err
			}
		}
		retention, oldest, err := vault.ReadRetention(ctx, d.Pool)
		if err != nil {
			return err
		}
		fmt.Printf("Raw events are kept %s.\n", retention)
		if !oldest.IsZero() {
			directory, err := d.Directory(ctx)
			if err != nil {
				return err
			}
			fmt.Printf("The oldest is from %s.\n", directory.Unassigned().Day(oldest))
		}
		if retention != vault.Forever {
			fmt.Println("The server removes older ones once they are finished. Their calls stay.")
		}
		return nil
	})
}
