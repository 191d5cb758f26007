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
	Add    siteAdd    `cmd:"" help:"Add a site, or reopen a closed one."`
	List   siteList   `cmd:"" help:"List the sites."`
	Change siteChange `cmd:"" help:"Change a site, keeping whatever is not given."`
	Close  siteClose  `cmd:"" help:"Take a site off the board and the alerts, and keep its history and readers."`
	Merge  siteMerge  `cmd:"" help:"Move a site's numbers, people and history to another, after a preview."`
	Remove siteRemove `cmd:"" help:"Delete a site that has no calls, or close one that has."`
	Import siteImport `cmd:"" help:"Add or change sites, numbers and people from a spreadsheet."`
	Export siteExport `cmd:"" help:"Write the sites, numbers and people as a spreadsheet that import takes."`

	Targets siteTargets    `cmd:"" help:"Show, set or lock the targets of the whole group."`
	Closure closureCommand `cmd:"" help:"Manage holidays and other closures, which count as outside opening hours."`
}

// placeFlags are the things that bring calls to a site.
type placeFlags struct {
	Number    []string `sep:"none" help:"A line or a staff phone, with its country code. Repeat for more."`
	Queue     []string `sep:"none" help:"A queue's name or id at the provider. Repeat for more."`
	Extension []string `sep:"none" help:"An extension at the provider. Repeat for more."`
}

func (f placeFlags) each(parse func(call.PlaceKind, string) (call.Place, error), do func(call.Place) error) error {
	kinds := []call.PlaceKind{call.PlaceNumber, call.PlaceQueue, call.PlaceExtension}
	for i, values := range [][]string{f.Number, f.Queue, f.Extension} {
		for _, value := range values {
			p, err := parse(kinds[i], value)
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

// callbackFlags are a site's rules for its call-back list.
type callbackFlags struct {
	Tries  *int32 `placeholder:"N" help:"A call-back closes after this many unanswered tries. A new site's default: 3."`
	Target *int32 `placeholder:"MINUTES" help:"A call-back stands out after this many minutes of opening hours. A new site's default: 60."`
}

func (f callbackFlags) apply(site *practice.Site) error {
	return site.SetCallbackRules(*cmp.Or(f.Tries, new(site.CallbackTries())), *cmp.Or(f.Target, new(site.CallbackTargetMin())))
}

func warnsAt(site practice.Site) string {
	if site.WarnCallers == 0 {
		return fmt.Sprintf("%ds", site.WarnAfterS(time.Now()))
	}
	return fmt.Sprintf("%ds or %d waiting", site.WarnAfterS(time.Now()), site.WarnCallers)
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
	return f.each(practice.ParsePlace, func(p call.Place) error { return e.Map(ctx, site.ID, p, since) })
}

// siteFlags are a site's own settings. What is not given stays as it is.
type siteFlags struct {
	Name     *string       `help:"Its name on the board. A new site's default: the short name."`
	Group    *string       `placeholder:"REGION" help:"Its region, which is made if it is new. An empty name takes it out of its region."`
	TZ       string        `name:"tz" help:"Its time zone, such as America/New_York. A new site's default: UTC."`
	Hours    string        `help:"Opening hours, such as \"mon-fri 08:00-18:30, sat 09:00-12:00\", always or never. A range that starts before 16:00 and runs past midnight must say so: 09:00-05:00+1. A new site's default: always."`
	Target   *int32        `help:"Seconds within which a call should be answered. A new site's default: the group's, or ${target}."`
	Short    *int32        `help:"Callers who hang up in fewer seconds stay out of the service level. A new site's default: the group's, or ${short}."`
	Warn     warnFlags     `embed:""`
	Callback callbackFlags `embed:"" prefix:"callback-"`
	Places   placeFlags    `embed:""`
	Since    string        `help:"The date from which new hours and targets hold; the default is today. Taking a number, queue or extension from another site needs it: the date from which its calls move, or now."`
}

// applyUndated sets what has no history, and returns what has.
func (f siteFlags) applyUndated(site *practice.Site) (a practice.Amendment, err error) {
	site.Name = *cmp.Or(f.Name, &site.Name)
	f.Warn.apply(site)
	if err := f.Callback.apply(site); err != nil {
		return a, err
	}
	if err := site.SetZone(cmp.Or(f.TZ, site.Zone.String())); err != nil {
		return a, err
	}
	if a.TargetS, a.ShortS = f.Target, f.Short; f.Hours != "" {
		a.Hours = new(practice.Hours)
		*a.Hours, err = practice.ParseHours(f.Hours)
	}
	return a, err
}

// newSite is a site with these settings, which hold for its past too.
func (f siteFlags) newSite(slug string, group practice.Terms) (practice.Site, error) {
	site := practice.Site{Slug: slug, Name: slug, Zone: time.UTC}
	f.Hours = cmp.Or(f.Hours, "always")
	a, err := f.applyUndated(&site)
	if err != nil {
		return site, err
	}
	site.Hours, site.TargetS = *a.Hours, *cmp.Or(a.TargetS, &group.TargetS)
	site.ShortS = *cmp.Or(a.ShortS, new(min(group.ShortS, site.TargetS)))
	return site, nil
}

// amend changes a site that exists, and says from when if that is of its hours or targets.
func (f siteFlags) amend(site *practice.Site) (said string, err error) {
	a, err := f.applyUndated(site)
	if err != nil || a == (practice.Amendment{}) {
		return "", err
	}
	now := time.Now()
	if f.Since != "" {
		since, err := parseSince(f.Since, site.Zone, now)
		if err != nil {
			return "", err
		}
		a.Since = site.Day(since)
	}
	if err := site.Amend(a, now); err != nil {
		return "", err
	}
	return fmt.Sprintf(" The hours and targets given hold from %s; --since chooses another date.", cmp.Or(a.Since, site.Day(now))), nil
}

type siteAdd struct {
	Slug  string    `arg:"" name:"site" help:"Its short name, such as north."`
	Flags siteFlags `embed:""`
}

func (c siteAdd) Run(ctx context.Context, s *settings) error {
	// Tried first, so that a mistake is refused without opening the database.
	if _, err := c.Flags.newSite(c.Slug, practice.Terms{}); err != nil {
		return err
	}
	return s.edit(ctx, func(_ *app.Data, e *practice.Editor) (said string, err error) {
		site, err := c.Flags.newSite(c.Slug, e.Before.GroupTargets().Newest())
		if err != nil {
			return "", err
		}
		verb := "Added"
		if earlier, _ := e.Before.SiteBySlug(c.Slug); earlier.Closed() {
			// From its own settings, since a default zone or target would rewrite its history.
			verb, site = "Reopened", earlier
			if _, err := c.Flags.amend(&site); err != nil {
				return "", err
			}
		}
		site.CreatedAt = time.Now()
		if site.ID, err = e.AddSite(ctx, site); err != nil {
			return "", err
		}
		region, err := c.Flags.setRegion(ctx, e, site.ID)
		if err != nil {
			return "", err
		}
		return fmt.Sprintf("%s site %s (%s, open %s).%s", verb, site.Slug, site.Zone, site.Hours, region), c.Flags.Places.mapTo(ctx, e, site, c.Flags.Since)
	})
}

type siteChange struct {
	Slug  string     `arg:"" name:"site" help:"Its short name."`
	Flags siteFlags  `embed:""`
	Drop  placeFlags `embed:"" prefix:"drop-" group:"To take away, from now on"`
}

func (c siteChange) Run(ctx context.Context, s *settings) error {
	return s.edit(ctx, func(_ *app.Data, e *practice.Editor) (string, error) {
		site, err := e.Site(c.Slug)
		if err != nil {
			return "", err
		}
		from, err := c.Flags.amend(&site)
		if err != nil {
			return "", err
		}
		if err := e.ChangeSite(ctx, site); err != nil {
			return "", err
		}
		if err := c.Drop.each(e.Before.FindPlace, func(p call.Place) error { return e.Unmap(ctx, site.ID, p, time.Now()) }); err != nil {
			return "", err
		}
		region, err := c.Flags.setRegion(ctx, e, site.ID)
		if err != nil {
			return "", err
		}
		return "Changed site " + site.Slug + "." + region + from, c.Flags.Places.mapTo(ctx, e, site, c.Flags.Since)
	})
}

type siteList struct{}

func (siteList) Run(ctx context.Context, s *settings) error {
	return s.withDirectory(ctx, func(_ *app.Data, directory *practice.Directory) error {
		rows := [][]string{{"SITE", "NAME", "ZONE", "HOURS", "TARGET", "WARNS", "NUMBERS", "QUEUES", "EXTENSIONS"}}
		for _, site := range directory.AllSites() {
			today := site.Day(time.Now())
			hours := site.HoursFrom(today)
			if site.Closed() {
				hours = "closed since " + site.Day(site.ClosedAt).String()
			} else if !site.ClosesAt.IsZero() {
				hours += "; closes on " + site.Day(site.ClosesAt).String()
			}
			if site.Merged() {
				hours = "merging into " + directory.Site(site.Merge.IntoID).Slug
			}
			mapped := func(kind call.PlaceKind) string {
				return cmp.Or(strings.Join(directory.Mapped(site.ID, kind), ", "), "-")
			}
			rows = append(rows, []string{
				site.Slug, site.Name, site.Zone.String(), hours, site.TargetsFrom(today, "%ds"), warnsAt(site),
				mapped(call.PlaceNumber), mapped(call.PlaceQueue), mapped(call.PlaceExtension),
			})
		}
		return printTable(rows)
	})
}
