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
	return s.change(ctx, func(d *app.Data) (string, error) {
		caller, err := privacy.Find(ctx, d.Pool, strings.Join(c.Number, " "))
		if err != nil {
			return "", err
		}
		if c.DryRun {
			return fmt.Sprintf("Calls from or to that number: %d. Nothing was changed.", caller.Calls), nil
		}
		done, err := d.Eraser().Erase(ctx, caller, systemUser())
		if err != nil {
			return "", err
		}
		return privacy.Summary(done) + "\n" + privacy.Elsewhere, nil
	})
}
