package main

import (
	"context"
	"errors"
	"fmt"

	"callvault/internal/app"
)

type adoptCommand struct{}

func (adoptCommand) Run(ctx context.Context, s *settings) (err error) {
	d, err := app.Adopt(ctx, s.config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.Close()) }()
	return s.recorded(ctx, d, func(d *app.Data) error {
		sources, err := d.Sources.List(ctx, d.Pool)
		if err != nil {
			return err
		}
		fmt.Printf("%s now belongs to %s.\nSources that take webhooks: %d. Webhooks in the spool, which the server moves there: %d.\n",
			s.config.DataDir, s.config.DatabaseName(), len(sources), d.Spool().State().Events)
		done, err := d.Reapply(ctx)
		for _, line := range done.Applied() {
			fmt.Println(line)
		}
		return err
	})
}
