package main

import (
	"context"
	"errors"
	"fmt"

	"callvault/internal/app"
)

type serveCommand struct{}

func (serveCommand) Run(ctx context.Context, s *settings) error {
	a, err := app.Start(ctx, s.config)
	if err != nil {
		return err
	}
	fmt.Printf("Callvault is listening on %s\n", a.Address)
	a.OfferWelcome(func(link string) {
		fmt.Printf("Nobody can sign in yet. Open this link to create the first administrator:\n\n  %s\n\n", link)
	})
	select {
	case <-ctx.Done():
	case err = <-a.Failed():
	}
	return errors.Join(err, a.Close())
}
