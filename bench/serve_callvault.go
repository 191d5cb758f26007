package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"callvault/internal/app"
)

func callvaultConfig(databaseURL, dataDir string) app.Config {
	c := app.Defaults()
	c.DatabaseURL, c.DataDir, c.Listen, c.PublicURL = databaseURL, dataDir, "127.0.0.1:0", publicURL
	c.Log = slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	return c
}

// serveCallvault does what `callvault serve` does.
func serveCallvault(ctx context.Context, o processConfig) error {
	c := callvaultConfig(o.DatabaseURL, o.DataDir)
	c.Workers, c.DirectURL, c.NightlyBackups = o.Workers, o.DirectURL, o.Backups
	a, err := app.Start(ctx, c)
	if err != nil {
		return err
	}
	fmt.Println(strings.TrimPrefix(a.Address, "http://"))
	select {
	case <-ctx.Done():
	case err = <-a.Failed():
	}
	return errors.Join(err, a.Close())
}
