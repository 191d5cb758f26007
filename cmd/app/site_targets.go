package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"callvault/internal/app"
	"callvault/internal/practice"
)

type siteTargets struct {
	Target *int32 `help:"Seconds within which every site should answer a call."`
	Short  *int32 `help:"Callers who hang up in fewer seconds stay out of the service level."`
	Since  string `help:"The date from which they hold, such as 2026-03-02. Default: today."`
	Lock   bool   `xor:"lock" help:"Give every site the group's targets, and keep managers from changing them."`
	Unlock bool   `xor:"lock" help:"Let managers change their sites' targets again."`
}

func (c siteTargets) Run(ctx context.Context, s *settings) error {
	return s.withDirectory(ctx, func(d *app.Data, directory *practice.Directory) (err error) {
		if c != (siteTargets{}) {
			if err := d.Edit(ctx, func(e *practice.Editor) error { return c.change(ctx, e) }); err != nil {
				return err
			}
			if directory, err = d.Directory(ctx); err != nil {
				return err
			}
		}
		printGroupTargets(directory)
		return nil
	})
}

func (c siteTargets) change(ctx context.Context, e *practice.Editor) (err error) {
	group := e.Before.GroupTargets()
	if c.Target != nil || c.Short != nil || c.Since != "" || c.Lock {
		if c.Target == nil && len(group.History) == 0 {
			return errors.New("the group has no target yet; give one with --target")
		}
		var since practice.Date
		if c.Since != "" {
			if since, err = practice.ParseDate(c.Since); err != nil {
				return err
			}
		}
		newest := group.Newest()
		if c.Target == nil && c.Short == nil && c.Since == "" && newest.From.After(e.Before.Unassigned().Day(time.Now())) {
			since = newest.From // Locking alone does not bring a planned target forward.
		}
		target := *cmp.Or(c.Target, &newest.TargetS)
		if _, err := e.SetGroupTargets(ctx, target, *cmp.Or(c.Short, new(min(newest.ShortS, target))), since, time.Now()); err != nil {
			return err
		}
	}
	return e.LockTargets(ctx, c.Lock || group.Locked && !c.Unlock)
}

func printGroupTargets(directory *practice.Directory) {
	group := directory.GroupTargets()
	if len(group.History) == 0 {
		fmt.Println(`The group has no targets, so each site has its own. "callvault site targets --target 60 --lock" sets and locks one.`)
		return
	}
	for _, t := range group.History {
		fmt.Printf("The group's target is %d seconds, with quick hang-ups under %d, %s.\n", t.TargetS, t.ShortS, t.When())
	}
	if group.Locked {
		fmt.Println("It is locked: only an admin can change a site's targets.")
	} else {
		fmt.Println("It is not locked: managers can change their sites' targets.")
	}
	for _, site := range directory.OffGroupTargets(time.Now()) {
		fmt.Printf("Site %s differs from it: %s.\n", site.Slug, site.TargetsFrom(site.Day(time.Now()), "%d seconds"))
	}
}
