package main

import (
	"context"
	"errors"
	"fmt"

	"callvault/internal/app"
)

type serveCommand struct{}

func (serveCommand) Run(ctx context.Context, s *settings) error {
	c, err := s.config()
	if err != nil {
		return err
	}
	a, err := app.Start(ctx, c)
	if err != nil {
		return err
	}
	fmt.Printf("Callvault is listening on %s\n", a.Address)
	if users, err := a.Accounts.Users(ctx); err == nil && len(users) == 0 {
		fmt.Println("Nobody can sign in yet. Run: callvault user add EMAIL --role admin --password @FILE")
	}
	select {
	case <-ctx.Done():
	case err = <-a.Failed():
	}
	return errors.Join(err, a.Close())
}
