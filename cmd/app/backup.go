package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"callvault/internal/app"
	"callvault/internal/platform/backup"
	"callvault/internal/platform/disk"
)

type backupCommand struct {
	File string `arg:"" help:"The file to write. It must not exist yet."`
}

func (c backupCommand) Run(ctx context.Context, s *settings) error {
	// A mistyped folder must not yield a good-looking backup of nothing.
	if err := app.CheckExists(ctx, s.config); err != nil {
		return err
	}
	if _, err := os.Lstat(c.File); err == nil {
		return fmt.Errorf("%s exists already; choose another name", c.File)
	}
	return s.withData(ctx, func(d *app.Data) error {
		// Under another name until it is whole.
		draft, err := os.CreateTemp(filepath.Dir(c.File), filepath.Base(c.File)+".*.part")
		if err != nil {
			return fmt.Errorf("write the backup: %w", err)
		}
		defer func() { _ = os.Remove(draft.Name()) }()
		m, err := backup.Write(ctx, d.Pool, draft, time.Now())
		if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
			return err
		}
		if err := errors.Join(os.Rename(draft.Name(), c.File), disk.SyncDir(filepath.Dir(c.File))); err != nil {
			return fmt.Errorf("write the backup: %w", err)
		}
		fmt.Printf("Wrote %d calls and %d events from %s to %s. It holds callers' numbers, so keep it safe.\n", m.Rows("calls"), m.Rows("events"), s.config.DatabaseName(), c.File)
		fmt.Printf("It does not hold the key to the providers' secrets, alert settings, two-step sign-in and erasures, which a restore needs. Keep a copy of %s or CALLVAULT_KEY somewhere else.\n", d.Sources.Keyring.Path())
		return nil
	})
}
