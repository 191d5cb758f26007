package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/alecthomas/kong"

	"callvault/internal/app"
	"callvault/internal/app/demo"
)

type demoCommand struct{}

func (demoCommand) Run(ctx context.Context, s *settings, line *kong.Context) error {
	// Closing the terminal must not leave a database behind.
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP)
	defer stop()

	c := app.Defaults()
	c.Listen, c.Workers, c.IdleLock = s.Listen, s.Workers, s.IdleLock
	c.Limits.BacklogAfter, c.Limits.BacklogDepth = s.BacklogAfter, s.BacklogDepth
	d, err := demo.Start(ctx, c)
	if errors.Is(err, syscall.EADDRINUSE) && !listenWasGiven(line) {
		c.Listen = "127.0.0.1:0"
		d, err = demo.Start(ctx, c)
	}
	if err != nil {
		return err
	}
	if err = printWelcome(d); err == nil {
		err = d.Wait(ctx)
	}
	return errors.Join(err, d.Close())
}

func listenWasGiven(line *kong.Context) bool {
	return os.Getenv("CALLVAULT_LISTEN") != "" ||
		slices.ContainsFunc(line.Path, func(p *kong.Path) bool { return p.Flag != nil && p.Flag.Name == "listen" })
}

func printWelcome(d *demo.Demo) error {
	fmt.Printf("The Callvault demo is running at %s\n\n", d.Address)
	rows := [][]string{{"ROLE", "EMAIL", "PASSWORD"}}
	for _, in := range d.SignIns {
		rows = append(rows, []string{string(in.Role), in.Email, in.Password})
	}
	if err := printTable(rows); err != nil {
		return err
	}
	fmt.Printf("\nAPI token: %s\nWallboard: %s/wall/%s\n\n", d.APIToken, d.Address, d.WallToken)
	fmt.Printf("The practice and its callers are made up. Its phones are on simulated %s accounts.\n", inWords(d.Providers, "and"))
	fmt.Println("Cut a site's feed on the board to see the banner rise; restore it, and Status shows the lost calls swept back.")
	fmt.Println("Ctrl-C stops the demo and deletes its data.")
	return nil
}
