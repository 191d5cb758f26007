package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"callvault/internal/app"
	"callvault/internal/insight/callback"
	"callvault/internal/practice"
)

type siteClose struct {
	Slug  string `arg:"" name:"site" help:"Its short name."`
	Since string `help:"The first day on which it does not open, such as 2026-03-02, up to a year ahead. Default: from now."`
	Undo  bool   `help:"Reopen it, or call off a closing that is to come."`
}

func (c siteClose) Run(ctx context.Context, s *settings) error {
	return s.edit(ctx, func(d *app.Data, e *practice.Editor) (string, error) {
		site, err := e.Site(c.Slug)
		if err != nil {
			return "", err
		}
		now := time.Now()
		if c.Undo {
			return "Site " + site.Slug + " is open.", e.ReopenSite(ctx, site.ID, now)
		}
		since, err := parseSince(cmp.Or(c.Since, "now"), site.Zone, now)
		if err == nil && (c.Since != "" || !site.Closed()) {
			err = e.CloseSite(ctx, site, since, now)
		}
		if err != nil {
			return "", err
		}
		if since.After(now) {
			return fmt.Sprintf(`Site %s closes on %s, and "callvault site close %[1]s --undo" calls that off.`, site.Slug, site.Day(since)), nil
		}
		return closedWords(ctx, d, site)
	})
}

type siteRemove struct {
	Slug string `arg:"" name:"site" help:"Its short name."`
}

func (c siteRemove) Run(ctx context.Context, s *settings) error {
	return s.edit(ctx, func(d *app.Data, e *practice.Editor) (string, error) {
		site, err := e.Site(c.Slug)
		if err != nil {
			return "", err
		}
		if closed, err := e.RemoveSite(ctx, site, time.Now()); err != nil || !closed {
			return "Removed site " + site.Slug + ", which had no calls.", err
		}
		return closedWords(ctx, d, site)
	})
}

func closedWords(ctx context.Context, d *app.Data, site practice.Site) (string, error) {
	words := fmt.Sprintf(`Closed site %s. Its history, numbers and readers are kept, and "callvault site add %[1]s" reopens it.`, site.Slug)
	owed, err := callback.NewService(d.Pool, time.Now).Open(ctx, []practice.Site{site})
	if len(owed) > 0 {
		words += fmt.Sprintf("\nCallers still owed a call: %d. They stay on the call-back list.", len(owed))
	}
	return words, err
}
