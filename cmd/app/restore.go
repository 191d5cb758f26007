package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"callvault/internal/app"
	"callvault/internal/platform/backup"
	"callvault/internal/platform/backup/nightly"
	"callvault/internal/platform/secret"
)

type restoreCommand struct {
	File            string `arg:"" help:"A nightly backup, or a file that backup wrote."`
	Identity        string `placeholder:"@FILE" help:"The recovery sheet, or an age identity, for an encrypted backup. Default: this data folder's identity."`
	Replace         bool   `help:"Put the backup in place of the data that the database holds. Webhooks received since the backup are kept."`
	Adopt           bool   `help:"Go ahead although the backup or the database is not this data folder's."`
	ForOlderRelease bool   `help:"Do not upgrade the restored database, so that the release that wrote the backup can use it."`
}

func (c restoreCommand) Run(ctx context.Context, s *settings) (err error) {
	given, err := c.secrets()
	if err != nil {
		return fmt.Errorf("--identity: %w", err)
	}
	own, unread := nightly.IdentityFileIn(s.config.DataDir).Identities()
	file, err := backup.Open(c.File, append(own, given.Identities...)...)
	if err != nil {
		return errors.Join(err, unread)
	}
	defer func() { _ = file.Close() }()
	d, done, err := app.Restore(ctx, s.config, file, app.RestoreOptions{Replace: c.Replace, Adopt: c.Adopt, ForOlderRelease: c.ForOlderRelease})
	if err != nil {
		return err
	}
	fmt.Printf("Restored %d calls and %d events, as of %s, into %s.\n", file.Rows("calls"), file.Rows("events"), file.TakenAt.Format(time.RFC3339), s.config.DatabaseName())
	if done.Kept > 0 {
		fmt.Printf("Kept %d events that came after the backup.\n", done.Kept)
	}
	if done.Unreadable > 0 {
		fmt.Printf("Up to %d more lay on damaged pages, and could not be read.\n", done.Unreadable)
	}
	fmt.Println("The server stores what waits in its spool, and sources with API credentials fetch any calls that are missing.")
	if c.ForOlderRelease {
		fmt.Println("Install the older release now: any other command of this one upgrades the database again.")
		fmt.Println("Erasures and removals made since the backup are applied again by the next upgrade. Until then, repeat them with the older release.")
		return nil
	}
	defer func() { err = errors.Join(err, d.Close()) }()
	// Afterwards, since a restore replaces the audit log too.
	_ = s.recorded(ctx, d, func(*app.Data) error { return nil })

	// First, since erasures need the key.
	keyPutBack, unkept := d.KeepSecrets(ctx, given)
	if keyPutBack {
		fmt.Printf("Put the recovery sheet's key in %s.\n", d.Sources.Keyring.Path())
	}
	if err := reapplyAfterRestore(ctx, d, file.TakenAt); err != nil {
		return errors.Join(err, unkept)
	}
	if unkept != nil {
		return fmt.Errorf("the backup is restored, but its key or identity was not kept; put that right and restore again with --replace: %w", unkept)
	}
	err = d.Sources.Keyring.Check(ctx, d.Pool)
	if locked, ok := errors.AsType[*secret.LockedError](err); ok {
		fmt.Printf("Locked until the backup's key is in %s or CALLVAULT_KEY: %s.\n", d.Sources.Keyring.Path(), locked.What())
		if given.Key != "" && s.config.Key == "" {
			fmt.Println("The key on the recovery sheet does not open them. If it was typed, check it letter by letter, and restore again with --replace.")
		}
		return nil
	}
	return err
}

func (c restoreCommand) secrets() (backup.Secrets, error) {
	if c.Identity == "" {
		return backup.Secrets{}, nil
	}
	text, err := readSecret(c.Identity)
	if err != nil {
		return backup.Secrets{}, err
	}
	return backup.ParseSecrets(text)
}

func reapplyAfterRestore(ctx context.Context, d *app.Data, takenAt time.Time) error {
	done, err := d.Reapply(ctx)
	if err != nil {
		return fmt.Errorf(`the backup is restored, but erasures and removals made since are not yet applied; "callvault serve" does that before it shows anything: %w`, err)
	}
	for _, line := range done.Sentences(takenAt) {
		fmt.Println(line)
	}
	return nil
}
