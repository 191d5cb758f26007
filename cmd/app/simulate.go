package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"callvault/internal/app"
	"callvault/internal/calllog"
	"callvault/internal/practice"
	"callvault/internal/sim"
	"callvault/internal/sim/script"
	"callvault/internal/sim/twiliosim"
)

type simulateCommand struct {
	Source    string   `required:"" help:"The source to send webhooks to."`
	Calls     string   `placeholder:"FILE" help:"A call log to play: CSV, gzipped or not, up to 64 MiB of text. Without it, forty made-up calls in five minutes."`
	Day       string   `placeholder:"YYYY-MM-DD" help:"Only the log's calls that began on this day at their site."`
	Speed     *float64 `placeholder:"N" help:"Times real time; 0 is as fast as possible. Default: 0 for a log, otherwise 1."`
	Shuffle   bool     `help:"Deliver webhooks out of order."`
	Repeat    float64  `placeholder:"SHARE" help:"Share of webhooks to deliver twice, from 0 to 1."`
	Seed      uint64   `default:"1" help:"Decides the made-up calls, the order and the repeats."`
	TZ        string   `name:"tz" placeholder:"ZONE" help:"Time zone of the log's times that name none."`
	DateOrder string   `enum:",dmy,mdy" default:"" placeholder:"dmy|mdy" help:"How to read the log's dates such as 03/04/2026."`
	Region    string   `placeholder:"CC" help:"Country, such as US, of the log's numbers that have no country code."`
}

func (c simulateCommand) Run(ctx context.Context, s *settings) error {
	player, err := c.player()
	if err != nil {
		return err
	}
	var directory *practice.Directory
	err = s.withData(ctx, func(d *app.Data) (err error) {
		if player.Provider, err = c.provider(ctx, d); err != nil {
			return err
		}
		directory, err = d.Directory(ctx)
		return err
	})
	if err != nil {
		return err
	}

	var calls []sim.Call
	if c.Calls == "" {
		calls, err = script.Rush(directory, player, time.Now())
	} else {
		calls, err = c.logged(directory)
	}
	if err != nil {
		return err
	}
	hooks := sim.Timeline(player.Provider, calls)
	fmt.Printf("Playing %d calls as %d webhooks", len(calls), len(hooks))
	if length := player.Duration(hooks).Round(time.Second); length > 0 {
		fmt.Printf(" over %s", length)
	}
	fmt.Println(".")
	summary, err := player.Play(ctx, hooks)
	if err != nil {
		return err
	}
	fmt.Printf("%s.\n", summary)
	return nil
}

func (c simulateCommand) player() (sim.Player, error) {
	p := sim.Player{Shuffle: c.Shuffle, Repeat: c.Repeat, Seed: c.Seed}
	if c.Speed != nil {
		p.Speed = *c.Speed
	} else if c.Calls == "" {
		p.Speed = 1
	}
	// Stated as what is allowed, so that NaN is refused too.
	speedOK, repeatOK := p.Speed == 0 || p.Speed >= 0.01, p.Repeat >= 0 && p.Repeat <= 1
	switch {
	case !speedOK:
		return p, errors.New("--speed must be at least 0.01, or 0 for as fast as possible")
	case !repeatOK:
		return p, errors.New("--repeat must be between 0 and 1; 0.1 repeats a tenth")
	case c.Day != "" && c.Calls == "":
		return p, errors.New("--day picks a day of a call log; name the log with --calls")
	}
	return p, nil
}

func (c simulateCommand) provider(ctx context.Context, d *app.Data) (sim.Provider, error) {
	src, err := d.Sources.Find(ctx, d.Queries, c.Source)
	if err != nil {
		return nil, err
	}
	if src.Locked != nil {
		return nil, fmt.Errorf("cannot sign for source %s: %w; use the server's CALLVAULT_KEY or data folder", src.Name, src.Locked)
	}
	if name := src.Provider.Info().Name; name != "twilio" {
		return nil, fmt.Errorf("there is no simulator for %s; name a twilio source", name)
	}
	return twiliosim.Account{URL: src.HookURL(d.Public.String()), Token: src.Credentials.Secrets[0]}, nil
}

func (c simulateCommand) logged(directory *practice.Directory) (calls []sim.Call, err error) {
	opts := calllog.Options{DateOrder: calllog.DateOrder(c.DateOrder), Region: c.Region}
	if c.TZ != "" {
		if opts.Zone, err = practice.ParseZone(c.TZ); err != nil {
			return nil, fmt.Errorf("--tz: %w", err)
		}
	}
	var day practice.Date
	if c.Day != "" {
		if day, err = practice.ParseDate(c.Day); err != nil {
			return nil, fmt.Errorf("--day: %w", err)
		}
	}
	rows, err := calllog.ReadFile(c.Calls, opts)
	if err != nil {
		return nil, err
	}
	calls, leftOut, err := script.FromLog(directory, rows, day)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.Calls, err)
	}
	if leftOut > 0 {
		fmt.Printf("Leaving out %d calls that were internal or still going on.\n", leftOut)
	}
	return calls, nil
}
