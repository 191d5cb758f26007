package main

import (
	"context"
	"errors"
	"fmt"

	"callvault/internal/app"
	"callvault/internal/platform/localpg"
)

type upgradeDatabaseCommand struct {
	Programs string `help:"The folder of the PostgreSQL programs to move to. Default: the newest installed." placeholder:"FOLDER"`
}

func (c upgradeDatabaseCommand) Run(ctx context.Context, s *settings) error {
	if s.config.DatabaseURL != "" {
		return errors.New("DATABASE_URL is set, and this command moves only the private database; upgrade your own PostgreSQL with its own tools")
	}
	upgrade := localpg.Upgrade{DataDir: s.config.DataDir, Programs: c.Programs, Progress: func(step localpg.Step) { fmt.Println(step) }}
	done, err := upgrade.Run(ctx)
	if err != nil {
		return err
	}
	if !done.Moved {
		fmt.Printf("The private database in %s is on PostgreSQL %d, the newest installed. Nothing was changed.\n", s.config.DataDir, done.From)
		return nil
	}
	fmt.Printf("The private database in %s is now on PostgreSQL %d, with all its %d rows. The old copy has been deleted.\n", s.config.DataDir, done.To, done.Rows)
	if done.To != done.From {
		fmt.Printf("Callvault no longer needs PostgreSQL %d.\n", done.From)
	}
	// Only for its line in the audit log, which is no reason to call the move a failure.
	if err := s.withData(ctx, func(*app.Data) error { return nil }); err != nil {
		fmt.Println("The audit log has no line for this:", err)
	}
	return nil
}
