package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"callvault/internal/app"
	"callvault/internal/call"
	"callvault/internal/practice"
)

type siteCommand struct {
	Add    siteAdd    `cmd:"" help:"Add a site."`
	List   siteList   `cmd:"" help:"List the sites."`
	Change siteChange `cmd:"" help:"Change a site. What is not given stays as it is."`
	Remove siteRemove `cmd:"" help:"Remove a site. Its calls are kept, as unassigned."`

	Closure closureCommand `cmd:"" help:"Holidays and other closures, which count as outside opening hours."`
}

// placeFlags are the things that bring calls to a site.
type placeFlags struct {
	Number    []string `sep:"none" help:"A line or a staff phone, with its country code. Repeat for more."`
	Queue     []string `sep:"none" help:"A queue's name or id at the provider. Repeat for more."`
	Extension []string `sep:"none" help:"An extension at the provider. Repeat for more."`
}

func (f placeFlags) each(do func(call.Place) error) error {
	kinds := []call.PlaceKind{call.PlaceNumber, call.PlaceQueue, call.PlaceExtension}
	for i, values := range [][]string{f.Number, f.Queue, f.Extension} {
		for _, value := range values {
			p, err := practice.ParsePlace(kinds[i], value)
			if err != nil {
				return err
			}
			if err := do(p); err != nil {
				return err
			}
		}
	}
	return nil
}

// warnFlags say when a site's tile warns.
type warnFlags struct {
	WarnWait    *int32 `placeholder:"SECONDS" help:"The board warns of a longer wait than this. 0, the default, follows the target."`
	WarnCallers *int32 `placeholder:"N" help:"The board warns when this many callers wait at once. 0, the default, is never."`
}

func (f warnFlags) apply(site *practice.Site) {
	site.WarnWaitS, site.WarnCallers = *cmp.Or(f.WarnWait, &site.WarnWaitS), *cmp.Or(f.WarnCallers, &site.WarnCallers)
}

func warnsAt(site practice.Site) string {
	if site.WarnCallers == 0 {
		return fmt.Sprintf("%ds", site.WarnAfterS())
	}
	return fmt.Sprintf("%ds or %d waiting", site.WarnAfterS(), site.WarnCallers)
}

// mapTo gives the places to a site, moving those of other sites from sinceText.
func (f placeFlags) mapTo(ctx context.Context, e *practice.Editor, site practice.Site, sinceText string) error {
	var since *time.Time
	if sinceText != "" {
		t, err := parseSince(sinceText, site.Zone, time.Now())
		if err != nil {
			return err
		}
		since = &t
	}
	return f.each(func(p call.Place) error { return e.Map(ctx, site.ID, p, since) })
}

type siteAdd struct {
	Slug   string     `arg:"" name:"site" help:"Its short name, such as north."`
	Name   string     `help:"Its name on the board. Default: the short name."`
	TZ     string     `name:"tz" default:"UTC" help:"Its time zone, such as America/New_York."`
	Hours  string     `default:"always" help:"Opening hours, such as \"mon-fri 08:00-18:30, sat 09:00-12:00\", always or never."`
	Target int32      `default:"${target}" help:"Seconds within which a call should be answered."`
	Short  int32      `default:"${short}" help:"Callers who hang up in fewer seconds stay out of the service level."`
	Warn   warnFlags  `embed:""`
	Places placeFlags `embed:""`
	Since  string     `help:"When taking a number, queue or extension from another site: the date from which its calls move, or now."`
}

func (c siteAdd) Run(ctx context.Context, s *settings) error {
	site := practice.Site{Slug: c.Slug, Name: cmp.Or(c.Name, c.Slug), TargetS: c.Target, ShortS: c.Short}
	c.Warn.apply(&site)
	var err error
	if site.Zone, err = practice.ParseZone(c.TZ); err != nil {
		return err
	}
	if site.Hours, err = practice.ParseHours(c.Hours); err != nil {
		return err
	}
	return s.edit(ctx, func(_ *app.Data, e *practice.Editor) (string, error) {
		site.CreatedAt = time.Now()
		if site.ID, err = e.AddSite(ctx, site); err != nil {
			return "", err
		}
		return fmt.Sprintf("Added site %s (%s, open %s).", site.Slug, site.Zone, site.Hours), c.Places.mapTo(ctx, e, site, c.Since)
	})
}

type siteChange struct {
	Slug   string     `arg:"" name:"site" help:"Its short name."`
	Name   string     `help:"Its name on the board."`
	TZ     string     `name:"tz" help:"Its time zone."`
	Hours  string     `help:"Its opening hours."`
	Target *int32     `help:"Seconds within which a call should be answered."`
	Short  *int32     `help:"Callers who hang up in fewer seconds stay out of the service level."`
	Warn   warnFlags  `embed:""`
	Places placeFlags `embed:""`
	Drop   placeFlags `embed:"" prefix:"drop-" group:"To take away, from now on"`
	Since  string     `help:"When taking a number, queue or extension from another site: the date from which its calls move, or now."`
}

func (c siteChange) Run(ctx context.Context, s *settings) error {
	return s.edit(ctx, func(_ *app.Data, e *practice.Editor) (string, error) {
		site, err := e.Site(c.Slug)
		if err != nil {
			return "", err
		}
		site.Name, site.TargetS, site.ShortS = cmp.Or(c.Name, site.Name), *cmp.Or(c.Target, &site.TargetS), *cmp.Or(c.Short, &site.ShortS)
		c.Warn.apply(&site)
		if site.Zone, err = practice.ParseZone(cmp.Or(c.TZ, site.Zone.String())); err != nil {
			return "", err
		}
		if site.Hours, err = practice.ParseHours(cmp.Or(c.Hours, site.Hours.String())); err != nil {
			return "", err
		}
		if err := e.ChangeSite(ctx, site); err != nil {
			return "", err
		}
		if err := c.Drop.each(func(p call.Place) error { return e.Unmap(ctx, site.ID, p, time.Now()) }); err != nil {
			return "", err
		}
		return "Changed site " + site.Slug + ".", c.Places.mapTo(ctx, e, site, c.Since)
	})
}

type siteRemove struct {
	Slug string `arg:"" name:"site" help:"Its short name."`
}

func (c siteRemove) Run(ctx context.Context, s *settings) error {
	return s.edit(ctx, func(_ *app.Data, e *practice.Editor) (string, error) {
		site, err := e.Site(c.Slug)
		if err != nil {
			return "", err
		}
		return "Removed site " + site.Slug + ". Its calls are kept.", e.RemoveSite(ctx, site.ID)
	})
}

type siteList struct{}

func (siteList) Run(ctx context.Context, s *settings) error {
	return s.withData(ctx, func(d *app.Data) error {
		directory, err := d.Directory(ctx)
		if err != nil {
			return err
		}
		rows := [][]string{{"SITE", "NAME", "ZONE", "HOURS", "TARGET", "WARNS", "NUMBERS", "QUEUES", "EXTENSIONS"}}
		for _, site := range directory.Sites() {
			mapped := func(kind call.PlaceKind) string {
				return cmp.Or(strings.Join(directory.Mapped(site.ID, kind), ", "), "-")
			}
			rows = append(rows, []string{
				site.Slug, site.Name, site.Zone.String(), site.Hours.String(), fmt.Sprintf("%ds", site.TargetS), warnsAt(site),
				mapped(call.PlaceNumber), mapped(call.PlaceQueue), mapped(call.PlaceExtension),
			})
		}
		return printTable(rows)
	})
}

// edit makes one change to the settings, and prints what it says once that is committed.
func (s *settings) edit(ctx context.Context, change func(*app.Data, *practice.Editor) (string, error)) error {
	return s.withData(ctx, func(d *app.Data) error {
		var said string
		err := d.Edit(ctx, func(e *practice.Editor) (err error) {
			said, err = change(d, e)
			return err
		})
		if err == nil {
			fmt.Println(said)
		}
		return err
	})
}
