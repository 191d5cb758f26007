package main

import (
	"context"
	"errors"
	"fmt"

	"callvault/internal/app"
	"callvault/internal/ingest/source"
	"callvault/internal/vault"
)

type setAsideCommand struct {
	IDs    []int64 `arg:"" optional:"" name:"id" help:"The events' numbers, as on the page /vault."`
	All    bool    `help:"Every dead event."`
	Source string  `help:"With --all, only this source's."`
}

func (c setAsideCommand) Run(ctx context.Context, s *settings) error {
	if c.All == (len(c.IDs) > 0) || c.Source != "" && !c.All {
		return errors.New("give either the numbers of dead events, or --all with or without --source")
	}
	return s.change(ctx, func(d *app.Data) (string, error) {
		n, err := c.setAside(ctx, d)
		return fmt.Sprintf(`Events set aside: %d. Their bytes are kept, and "callvault replay --dead" tries them again.`, n), err
	})
}

func (c setAsideCommand) setAside(ctx context.Context, d *app.Data) (int64, error) {
	if !c.All {
		return vault.SetAside(ctx, d.Pool, c.IDs)
	}
	sourceID, err := source.IDOf(ctx, d.Pool, c.Source)
	if err != nil {
		return 0, err
	}
	return vault.SetAsideAll(ctx, d.Pool, sourceID)
}
