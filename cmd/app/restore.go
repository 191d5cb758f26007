package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"callvault/internal/app"
	"callvault/internal/platform/backup"
	"callvault/internal/platform/secret"
)

type restoreCommand struct {
	File            string `arg:"" help:"A file that backup wrote."`
	Replace         bool   `help:"Put the backup in place of the data that the database holds. Webhooks received since the backup are kept."`
	Adopt           bool   `help:"Go ahead although the backup or the database is not this data folder's."`
	ForOlderRelease bool   `help:"Do not upgrade the restored database, so that the release that wrote the backup can use it."`
}

func (c restoreCommand) Run(ctx context.Context, s *settings) (err error) {
	file, err := backup.Open(c.File)
	if err != nil {
		return err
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

	if err := reapplyAfterRestore(ctx, d, file.TakenAt); err != nil {
		return err
	}
	err = d.Sources.Keyring.Check(ctx, d.Pool)
	if locked, ok := errors.AsType[*secret.LockedError](err); ok {
		fmt.Printf("Locked until the backup's key is in %s or CALLVAULT_KEY: %s.\n", d.Sources.Keyring.Path(), locked.What())
		return nil
	}
	return err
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
