package main

import (
	"context"
	"errors"

	"callvault/internal/access/audit"
	"callvault/internal/app"
)

// chosenCommand is the command being run, for the audit log.
type chosenCommand = audit.Entry

// withData runs a command's work on the open, migrated database, and records it in the audit log.
func (s *settings) withData(ctx context.Context, work func(*app.Data) error) error {
	c, err := s.config()
	if err != nil {
		return err
	}
	data, err := app.Open(ctx, c)
	if err != nil {
		return err
	}
	err = withRemovals(ctx, data, func() error { return s.recorded(ctx, data, work) })
	data.ReportDamage(ctx)
	return errors.Join(err, data.Close())
}
