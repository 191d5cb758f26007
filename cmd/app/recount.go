package main

import (
	"context"
	"fmt"
	"time"

	"callvault/internal/app"
)

type recountCommand struct{}

func (recountCommand) Run(ctx context.Context, s *settings) error {
	return s.withData(ctx, func(d *app.Data) error {
		if err := d.Recount(ctx, time.Now); err != nil {
			return err
		}
		fmt.Println("Counted the reports' sums again from the calls.")
		return nil
	})
}
