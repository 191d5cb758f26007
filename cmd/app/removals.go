package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"callvault/internal/app"
)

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
