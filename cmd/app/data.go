package main

import (
	"context"
	"errors"

	"callvault/internal/app"
)

// chosenCommand is the command being run, for the audit log.
type chosenCommand struct{}

// withData runs a command's work on the open, migrated database.
func (s *settings) withData(ctx context.Context, work func(*app.Data) error) error {
	c, err := s.config()
	if err != nil {
		return err
	}
	data, err := app.Open(ctx, c)
	if err != nil {
		return err
	}
	return errors.Join(work(data), data.Close())
}
