package setupsheet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"callvault/internal/access/auth"
	"callvault/internal/platform/refusal"
	"callvault/internal/platform/table"
	"callvault/internal/practice"
)

// findSite goes by the short name, and failing that by the name.
func findSite(d *practice.Directory, name string) (practice.Site, bool) {
	if site, ok := d.SiteBySlug(name); ok {
		return site, true
	}
	for _, site := range d.AllSites() {
		if strings.EqualFold(site.Slug, name) || strings.EqualFold(table.Clean(site.Name), name) {
			return site, true
		}
	}
	return practice.Site{}, false
}

// site applies one row. It lists every faulty cell before it gives up.
func (r *run) site(ctx context.Context, row row, line *Line) error {
	site, err := r.siteOf(row, line)
	if err != nil {
		return err
	}
	if err := errors.Join(line.refuse(r.setZone(ctx, row, &site, line)), line.refuse(r.setTerms(row, &site, line))); err != nil {
		return err
	}
	settings := len(line.Changes) > 0
	region := r.region(row, site, line)
	places := r.newPlaces(row, site, line)
	if len(line.Faults) > 0 || len(line.Changes) == 0 {
		return nil
	}
	return r.edit.Try(ctx, func(e *practice.Editor) (err error) {
		if line.New {
			site.ID, err = e.AddSite(ctx, site)
		} else if settings {
			err = e.ChangeSite(ctx, site)
		}
		if err == nil && region != nil {
			if _, err = e.SetRegion(ctx, site.ID, *region); err == nil && site.Region.ID != 0 {
				err = auth.EndClaimsOutsideRegions(ctx, e.Tx())
			}
		}
		for _, p := range places {
			if err == nil {
				err = line.refuse(e.Map(ctx, site.ID, p, nil))
			}
		}
		return err
	})
}

// siteOf finds or starts the row's site, and gives it the row's name.
func (r *run) siteOf(row row, line *Line) (practice.Site, error) {
	d, name := r.edit.Before, row.text(colName)
	key := cmp.Or(strings.Trim(row.text(colSite), `"`), name)
	site, exists := findSite(d, key)
	line.Subject, line.New = cmp.Or(name, site.Name, key), !exists
	switch {
	case key == "":
		return site, refusal.Invalid("give a site's name under Site, or a person's address under Email")
	case site.Closed():
		return site, refusal.Invalid("that site has closed; take out its row, or first reopen it on its own page")
	case line.New:
		site = practice.Site{Slug: key, Name: line.Subject, CreatedAt: r.By.At}
		if row.text(colSite) == "" || name == "" && practice.CheckSlug(key) != nil {
			site.Slug = d.FreeSlug(key)
		}
		line.set("Short name", "", site.Slug)
	case row.text(colSite) != "" && differs(name, site.Name):
		line.set("Name", site.Name, name)
		site.Name = name
	}
	return site, r.once(line, "site "+site.Slug)
}

// differs reports whether a cell says something, and other than what an export would have put there.
func differs(cell, held string) bool {
	return cell != "" && cell != strings.Join(strings.Fields(held), " ") && cell != table.Clean(held)
}

func (r *run) setZone(ctx context.Context, row row, site *practice.Site, line *Line) error {
	typed, was := row.text(colZone), site.Zone.String()
	if line.New && typed == "" {
		return refusal.Invalid("a new site needs a time zone, such as America/New_York")
	}
	if !line.New && !differs(typed, was) {
		return nil
	}
	if err := site.SetZone(typed); err != nil {
		return err
	}
	if line.set("Time zone", was, typed); line.New {
		return nil
	}
	hasHistory, err := practice.HasHistory(ctx, r.edit.Tx(), site.ID)
	if err == nil && hasHistory {
		return refusal.Invalid("a new time zone would move this site's past calls to other hours and days; keep %s here, and change it on the site's own page", was)
	}
	return err
}

// setTerms changes a site's hours and targets from today, so that earlier days keep their figures.
func (r *run) setTerms(row row, site *practice.Site, line *Line) error {
	typed := practice.Terms{Hours: site.Hours, TargetS: site.TargetS, ShortS: site.ShortS}
	var err error
	if text := row.text(colHours); text != "" {
		if typed.Hours, err = practice.ParseHours(text); err != nil {
			line.fault("%v", err)
		}
	} else if line.New {
		line.fault(`a new site needs its hours, such as "mon-fri 08:00-18:30", or "always"`)
	}
	group := r.edit.Before.GroupTargets()
	if line.New {
		typed.TargetS, typed.ShortS = group.Newest().TargetS, group.Newest().ShortS
	}
	if typed.TargetS = seconds(row, colTarget, typed.TargetS, line); line.New {
		typed.ShortS = min(typed.ShortS, typed.TargetS)
	}
	typed.ShortS = seconds(row, colShort, typed.ShortS, line)
	// An admin may make an exception on a site's page, but an old file must not undo the lock by accident.
	same := func(t practice.Terms) bool { return t.TargetS == typed.TargetS && t.ShortS == typed.ShortS }
	if held := group.Newest(); group.Locked && !same(held) && !same(practice.Terms{TargetS: site.TargetS, ShortS: site.ShortS}) {
		line.fault("the group's targets are locked at %d s, with quick hang-ups under %d s; give those, or leave the cells empty", held.TargetS, held.ShortS)
	}
	if line.New {
		site.Hours, site.TargetS, site.ShortS = typed.Hours, typed.TargetS, typed.ShortS
		line.set("Hours", "", site.Hours.String())
		line.change("Target: %d s, with quick hang-ups under %d s", site.TargetS, site.ShortS)
		return nil
	}
	var a practice.Amendment
	today := site.Day(r.By.At)
	if !typed.Hours.Equal(site.Hours) {
		a.Hours = &typed.Hours
		line.set("Hours from today", site.HoursFrom(today), typed.Hours.String())
	}
	if typed.TargetS != site.TargetS {
		a.TargetS = &typed.TargetS
		line.set("Target from today", site.TargetsFrom(today, "%d s"), fmt.Sprint(typed.TargetS, " s"))
	}
	if typed.ShortS != site.ShortS {
		a.ShortS = &typed.ShortS
		line.set("Quick hang-ups from today", fmt.Sprint(site.ShortS, " s"), fmt.Sprint(typed.ShortS, " s"))
	}
	return site.Amend(a, r.By.At)
}

func seconds(row row, c column, otherwise int32, line *Line) int32 {
	text := row.text(c)
	if text == "" {
		return otherwise
	}
	n, err := strconv.ParseUint(strings.TrimSuffix(strings.TrimRight(text, " s"), ".0"), 10, 31)
	if err != nil {
		line.fault("%.20q under %s is not a whole number of seconds, such as %d", text, c, otherwise)
		return otherwise
	}
	return int32(n)
}

// region returns the name of the site's new region, or nil if it stays. Access follows regions, so the line says whose changes.
func (r *run) region(row row, site practice.Site, line *Line) *string {
	name := row.text(colRegion)
	if !differs(name, site.Region.Name) {
		return nil
	}
	to, exists := r.edit.Before.RegionByName(name)
	if !exists && strings.EqualFold(name, noRegion) {
		name, exists = "", true
	}
	if exists && to.ID == site.Region.ID {
		return nil
	}
	shown := cmp.Or(to.Name, name, noRegion)
	if !exists {
		shown += ", a new region"
	}
	line.set("Region", cmp.Or(site.Region.Name, noRegion), shown)
	var gain, lose []string
	for _, holder := range slices.Concat(r.users, r.tokens) {
		had, has := slices.Contains(holder.Scope.Regions, site.Region.ID), slices.Contains(holder.Scope.Regions, to.ID)
		if has && !had {
			gain = append(gain, holder.Name)
		} else if had && !has {
			lose = append(lose, holder.Name)
		}
	}
	if len(gain) > 0 {
		line.change("Now seen by: %s", strings.Join(gain, ", "))
	}
	if len(lose) > 0 {
		line.change("No longer seen by: %s", strings.Join(lose, ", "))
	}
	return &name
}
