package main

import (
	"context"
	"fmt"
	"strings"

	"callvault/internal/app"
	"callvault/internal/ingest/privacy"
)

type eraseCommand struct {
	// A number that was typed without quotes comes in pieces.
	Number []string `arg:"" help:"The caller's whole number, however it is written."`
	DryRun bool     `help:"Say how many calls are theirs, and change nothing."`
}

func (c eraseCommand) Run(ctx context.Context, s *settings) error {
	if err := app.CheckExists(ctx, s.config); err != nil {
		return err
	}
	return s.withData(ctx, func(d *app.Data) error {
		caller, err := privacy.Find(ctx, d.Pool, strings.Join(c.Number, " "))
		if err != nil {
			return err
		}
		if c.DryRun {
			fmt.Printf("Calls from or to that number: %d. Nothing was changed.\n", caller.Calls)
			return nil
		}
		done, err := d.Eraser().Erase(ctx, caller, systemUser())
		if err != nil {
			return err
		}
		fmt.Println(privacy.Summary(done))
		fmt.Println(privacy.Elsewhere)
		return nil
	})
}
