package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"filippo.io/age"

	"callvault/internal/app"
	"callvault/internal/platform/backup"
)

type backupCommand struct {
	File      string  `arg:"" help:"The file to write. It must not exist yet."`
	EncryptTo *string `placeholder:"AGE_RECIPIENT" help:"Encrypt the backup for this age public key, or the one in @FILE."`
}

func (c backupCommand) Run(ctx context.Context, s *settings) error {
	recipient, err := c.recipient()
	if err != nil {
		return fmt.Errorf("--encrypt-to: %w", err)
	}
	// A mistyped folder must not yield a good-looking backup of nothing.
	if err := app.CheckExists(ctx, s.config); err != nil {
		return err
	}
	if _, err := os.Lstat(c.File); err == nil {
		return fmt.Errorf("%s exists already; choose another name", c.File)
	}
	return s.withData(ctx, func(d *app.Data) error {
		m, err := backup.Save(ctx, d.Pool, backup.Target{Path: c.File, EncryptTo: recipient}, time.Now())
		if err != nil {
			return err
		}
		care := "It is not encrypted and holds callers' numbers, so keep it safe."
		if recipient != nil {
			care = "Only that recipient's identity opens it."
		}
		fmt.Printf("Wrote %d calls and %d events from %s to %s, and read them back. %s\n", m.Rows("calls"), m.Rows("events"), s.config.DatabaseName(), c.File, care)
		fmt.Printf("It does not hold the key to the providers' secrets, alert settings, two-step sign-in and erasures, which a restore needs. Keep the recovery sheet, or a copy of %s or CALLVAULT_KEY, somewhere else.\n", d.Sources.Keyring.Path())
		return nil
	})
}

// recipient is nil only without the flag. An empty value, as from a script's unset variable, must not give a plain file.
func (c backupCommand) recipient() (age.Recipient, error) {
	if c.EncryptTo == nil {
		return nil, nil
	}
	text, err := readSecret(*c.EncryptTo)
	if err != nil {
		return nil, err
	}
	return backup.ParseRecipient(text)
}
