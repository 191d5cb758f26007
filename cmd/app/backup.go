package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"callvault/internal/app"
	"callvault/internal/backup"
	"callvault/internal/disk"
	"callvault/internal/secret"
)

type backupCommand struct {
	File string `arg:"" help:"The file to write. It must not exist yet."`
}

func (c backupCommand) Run(ctx context.Context, s *settings) error {
	config, err := s.config()
	if err != nil {
		return err
	}
	// A mistyped folder must not yield a good-looking backup of nothing.
	if err := app.CheckExists(ctx, config); err != nil {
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
		fmt.Printf("Wrote %d calls and %d events to %s. It holds callers' numbers, so keep it safe.\n", m.Rows("calls"), m.Rows("events"), c.File)
		fmt.Printf("It does not hold the key to the providers' secrets, alert settings, two-step sign-in and erasures, which a restore needs. Keep a copy of %s or CALLVAULT_KEY somewhere else.\n", d.Sources.Keyring.Path())
		return nil
	})
}

type restoreCommand struct {
	File    string `arg:"" help:"A file that backup wrote."`
	Replace bool   `help:"Lose the data that the database holds now."`
}

func (c restoreCommand) Run(ctx context.Context, s *settings) (err error) {
	config, err := s.config()
	if err != nil {
		return err
	}
	file, err := backup.Open(c.File)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	d, err := app.Restore(ctx, config, file, c.Replace)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.Close()) }()
	// Afterwards, since a restore replaces the audit log too.
	_ = s.recorded(ctx, d, func(*app.Data) error { return nil })

	fmt.Printf("Restored %d calls and %d events, as of %s. Sources with API credentials fetch the calls since then once the server runs.\n",
		file.Rows("calls"), file.Rows("events"), file.TakenAt.Format(time.RFC3339))
	fmt.Println("Anyone removed since then has access again, and any caller erased since then is back; repeat those changes.")
	err = d.Sources.Keyring.Check(ctx, d.Queries)
	if locked, ok := errors.AsType[*secret.LockedError](err); ok {
		fmt.Printf("Locked until the backup's key is in %s or CALLVAULT_KEY: %s.\n", d.Sources.Keyring.Path(), locked.What())
		return nil
	}
	return err
}
