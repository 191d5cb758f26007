package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"callvault/internal/app"
	"callvault/internal/practice"
)

// withData runs a command's work on the open, migrated database, and records it in the audit log.
func (s *settings) withData(ctx context.Context, work func(*app.Data) error) error {
	data, err := app.Open(ctx, s.config)
	if err != nil {
		return err
	}
	err = withRemovals(ctx, data, func() error { return s.recorded(ctx, data, work) })
	data.ReportDamage(ctx)
	return errors.Join(err, data.Close())
}

// withDirectory is withData for a command that needs the sites.
func (s *settings) withDirectory(ctx context.Context, work func(*app.Data, *practice.Directory) error) error {
	return s.withData(ctx, func(d *app.Data) error {
		directory, err := d.Directory(ctx)
		if err != nil {
			return err
		}
		return work(d, directory)
	})
}

// change is withData for work that has something to print if it succeeds.
func (s *settings) change(ctx context.Context, work func(*app.Data) (string, error)) error {
	return s.withData(ctx, func(d *app.Data) error {
		said, err := work(d)
		if err == nil {
			fmt.Println(said)
		}
		return err
	})
}

// edit makes one change to the settings, and prints what it says once that is committed.
func (s *settings) edit(ctx context.Context, change func(*app.Data, *practice.Editor) (string, error)) error {
	return s.change(ctx, func(d *app.Data) (said string, err error) {
		err = d.Edit(ctx, func(e *practice.Editor) (err error) {
			said, err = change(d, e)
			return err
		})
		return said, err
	})
}

// withRemovals keeps a command from using what a restore by other means has brought back, and notes
// in the data folder whatever it removes. Neither failure stops it, since it may be the cure.
func withRemovals(ctx context.Context, d *app.Data, work func() error) error {
	done, err := d.Reapply(ctx)
	if err != nil {
		fmt.Fprintln(os.Stderr, "Warning: erased callers or removed people may be back; could not", err)
	} else if done.Any() {
		for _, line := range done.Applied() {
			fmt.Fprintln(os.Stderr, line)
		}
	}
	err = work()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	if unsaved := d.SaveRemovals(ctx); unsaved != nil && err == nil {
		fmt.Fprintln(os.Stderr, "Warning: the command worked, but could not", unsaved)
	}
	return err
}
