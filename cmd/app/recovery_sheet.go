package main

import (
	"context"
	"fmt"
	"time"

	"callvault/internal/app"
)

type recoverySheetCommand struct{}

func (recoverySheetCommand) Run(ctx context.Context, s *settings) error {
	// A mistyped folder must not yield a sheet that opens nothing.
	if err := app.CheckExists(ctx, s.config); err != nil {
		return err
	}
	return s.withData(ctx, func(d *app.Data) error {
		sheet, err := d.BackupStore().Sheet(ctx)
		if err == nil {
			_, err = fmt.Print(sheet.Text(d.Public.String(), time.Now()))
		}
		return err
	})
}
