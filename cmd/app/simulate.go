package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"callvault/internal/app"
	"callvault/internal/ingest/source"
	"callvault/internal/practice"
	"callvault/internal/provider/calllog"
	"callvault/internal/provider/providers"
	"callvault/internal/sim"
	"callvault/internal/sim/script"
	"callvault/internal/sim/simulators"
)

type simulateCommand struct {
	Source    string   `help:"The source to send webhooks to. It must have no real calls."`
	Calls     string   `placeholder:"FILE" help:"A call log to play: CSV, gzipped or not, up to 256 MiB of text. Without it, forty made-up calls in five minutes."`
	Day       string   `placeholder:"YYYY-MM-DD" help:"Only the log's calls that began on this day at their site."`
	Speed     *float64 `placeholder:"N" help:"Times real time; 0 is as fast as possible. Default: 0 for a log, otherwise 1."`
	Shuffle   bool     `help:"Deliver webhooks out of order."`
	Repeat    float64  `placeholder:"SHARE" help:"Share of webhooks to deliver twice, from 0 to 1."`
	Seed      uint64   `default:"1" help:"Decides the made-up calls, the order and the repeats."`
	TZ        string   `name:"tz" placeholder:"ZONE" help:"Time zone of the log's times that name none."`
	DateOrder string   `enum:",dmy,mdy" default:"" placeholder:"dmy|mdy" help:"How to read the log's dates such as 03/04/2026."`
	Region    string   `placeholder:"CC" help:"Country, such as US, of the log's numbers that have no country code."`

	Remove bool `help:"Take the simulated calls out again, of every source or of --source, instead of playing any."`

	PrivateKey string `placeholder:"K" help:"For a ${private_key_providers} source: the Ed25519 key that signs, as base64 of its seed or of the whole key, or @FILE. Its public half must be one of the source's secrets."`
}

func (c simulateCommand) Run(ctx context.Context, s *settings) error {
	switch {
	case c.Remove:
		return s.withData(ctx, func(d *app.Data) error { return c.remove(ctx, d) })
	case c.Source == "":
		return errors.New(`name the source to send webhooks to with --source; "callvault source list" shows them`)
	}
	player, err := c.player()
	if err != nil {
		return err
	}
	var directory *practice.Directory
	err = s.withData(ctx, func(d *app.Data) error {
		src, err := d.Sources.Find(ctx, d.Pool, c.Source)
		if err != nil {
			return err
		}
		if player.Provider, err = c.provider(src, d); err != nil {
			return err
		}
		if err := refuseRealSource(ctx, d, src); err != nil {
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

func (c simulateCommand) provider(src source.Source, d *app.Data) (sim.Provider, error) {
	if src.Locked != nil {
		return nil, fmt.Errorf("cannot sign for source %s: %w; use the server's CALLVAULT_KEY or data folder", src.Name, src.Locked)
	}
	if !src.HasWebhooks() {
		return nil, fmt.Errorf(`source %s takes no webhooks; give it a secret with "callvault source change %[1]s --secret ..."`, src.Name)
	}
	var names []string
	for _, s := range simulators.List {
		if names = append(names, s.Name()); s.Name() != src.Provider.Info().Name {
			continue
		}
		if c.PrivateKey != "" && !s.NeedsPrivateKey() {
			return nil, fmt.Errorf("--private-key is only for %s, and source %s is not; leave it out", privateKeyProviders(), src.Name)
		}
		key, err := readSecret(c.PrivateKey)
		if err != nil {
			return nil, err
		}
		return s.Sender(sim.Source{Name: src.Name, URL: src.HookURL(d.Public.String()), Secrets: src.Credentials.Secrets, PrivateKey: key})
	}
	return nil, fmt.Errorf("%s sends no calls to simulate; name a %s source", src.Provider.Info().Name, inWords(names, "or"))
}

func (c simulateCommand) logged(directory *practice.Directory) (calls []sim.Call, err error) {
	opts := calllog.Options{DateOrder: calllog.DateOrder(c.DateOrder), Region: c.Region, Layouts: providers.Logs()}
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
