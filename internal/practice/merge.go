package practice

// This file is the practice's own part of merging one site into another. Package merger moves the history.

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"callvault/internal/call"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice/practicedb"
)

// Merge says what became of a site that was merged into another.
type Merge struct {
	SiteID, IntoID int32
	At             time.Time
	// FinishedAt is zero while the history is moving. Until then the site is listed as closed, so no call is out of sight.
	FinishedAt time.Time
}

// ReadMerges lists every merge, oldest first.
func ReadMerges(ctx context.Context, q postgres.Querier) ([]Merge, error) {
	rows, err := practicedb.New(q).MergeList(ctx)
	if err != nil {
		return nil, fmt.Errorf("read which sites were merged: %w", err)
	}
	merges := make([]Merge, len(rows))
	for i, row := range rows {
		merges[i] = Merge{row.SiteID, row.IntoSiteID, row.MergedAt, postgres.OrZero(row.FinishedAt)}
	}
	return merges, nil
}

// Merged reports whether the site has been merged into another.
func (s Site) Merged() bool { return s.Merge.IntoID != 0 }

// Absorbed lists the sites that were merged into this one, directly or not. Callers must not change the slice.
func (s Site) Absorbed() []Site { return s.absorbed }

// HadSlug reports whether a short name is the site's own, or that of one which was merged into it.
func (s Site) HadSlug(slug string) bool {
	return s.Slug == slug || slices.ContainsFunc(s.absorbed, func(old Site) bool { return old.Slug == slug })
}

// takeSites files the sites, of which those that have finished merging are in no list but MergedSites.
func (d *Directory) takeSites(sites []Site, merges []Merge) {
	d.merges = map[int32]Merge{}
	for _, m := range merges {
		d.merges[m.SiteID] = m
	}
	for _, site := range sites {
		if site.Merge = d.merges[site.ID]; site.Merged() {
			site.ClosedAt = cmp.Or(site.ClosedAt, site.Merge.At)
			d.merged = append(d.merged, site)
		}
	}
	for _, site := range sites {
		for _, old := range d.merged {
			if old.ID == site.ID {
				site = old
			} else if d.Successor(old.ID) == site.ID {
				site.absorbed = append(site.absorbed, old)
			}
		}
		if !site.Merge.FinishedAt.IsZero() {
			continue
		}
		if !site.Closed() {
			d.inService = append(d.inService, site)
		}
		d.sites = append(d.sites, site)
		d.byID[site.ID], d.bySlug[site.Slug] = site, site
	}
}

// MergedSites lists the sites that were merged into others, by name.
func (d *Directory) MergedSites() []Site { return d.merged }

// EverKnown lists every site that a file may name, with the merged ones first.
func (d *Directory) EverKnown() []Site {
	return slices.Concat(d.merged, slices.DeleteFunc(slices.Clone(d.sites), Site.Merged))
}

// EverBySlug is SiteBySlug with the merged sites too.
func (d *Directory) EverBySlug(slug string) (Site, bool) {
	if i := slices.IndexFunc(d.merged, func(s Site) bool { return s.Slug == slug }); i >= 0 {
		return d.merged[i], true
	}
	return d.SiteBySlug(slug)
}

// Successor returns the site that now has a site's calls: itself, unless it was merged.
func (d *Directory) Successor(siteID int32) int32 {
	// Bounded, so that damaged rows which form a ring cannot hang the server.
	for range len(d.merges) {
		siteID = cmp.Or(d.merges[siteID].IntoID, siteID)
	}
	return siteID
}

// MergedInto finds the site that took over the one with a short name.
func (d *Directory) MergedInto(slug string) (Site, bool) {
	old, _ := d.EverBySlug(slug)
	return d.Site(d.Successor(old.ID)), old.Merged()
}

// FormerSite returns the merged site that had a call when it was made, or 0.
func (d *Directory) FormerSite(c call.Call) int32 {
	if len(d.merges) == 0 {
		return 0
	}
	id := d.givenSite(c)
	for range len(d.merges) {
		m, merged := d.merges[id]
		if merged && c.StartedAt.Before(m.At) {
			return id
		}
		id = m.IntoID
	}
	return 0
}

// givenSite returns the site that would have the call had none been merged.
func (d *Directory) givenSite(c call.Call) int32 {
	for _, siteOf := range []func(call.Place, time.Time) int32{d.givenSiteOf, d.givenFormerSiteOf} {
		for _, p := range c.Places {
			if id := siteOf(p, c.StartedAt); d.Successor(id) == c.SiteID {
				return id
			}
		}
	}
	return c.SiteID
}

// CheckMerge finds the two sites of a merge, and refuses one that cannot be made.
func (d *Directory) CheckMerge(oldSlug, intoSlug string) (old, into Site, err error) {
	if old, err = d.unmergedSite(oldSlug); err != nil {
		return old, into, err
	}
	if into, err = d.unmergedSite(intoSlug); err != nil {
		return old, into, err
	}
	switch {
	case old.ID == into.ID:
		err = refusal.Invalid("a site cannot be merged into itself; choose another")
	case into.Closed():
		err = refusal.Invalid("%s is closed; reopen it first, or choose a site that is open", into.Name)
	case slices.ContainsFunc(old.absorbed, func(s Site) bool { return s.Merge.FinishedAt.IsZero() }):
		err = refusal.Conflict("the calls of an earlier merge are still moving to %s; try again when they have", old.Name)
	}
	return old, into, err
}

// unmergedSite finds a site that can still be changed.
func (d *Directory) unmergedSite(slug string) (Site, error) {
	site, ok := d.EverBySlug(slug)
	if !ok {
		return site, errNoSite(slug)
	}
	return site, d.checkUnmerged(site.ID)
}

func (d *Directory) checkUnmerged(siteID int32) error {
	i := slices.IndexFunc(d.merged, func(s Site) bool { return s.ID == siteID })
	if i < 0 {
		return nil
	}
	into := d.Site(d.Successor(siteID))
	return refusal.Invalid("%s (%s) was merged into %s (%s), and its old files still go by its name; use that site, or give a new one another name",
		d.merged[i].Name, d.merged[i].Slug, into.Name, into.Slug)
}

// BeginMerge sends a site's calls to another from this edit on, however old their events are. CheckMerge gives the two.
func (e *Editor) BeginMerge(ctx context.Context, old, into Site, now time.Time) (Merge, error) {
	m := Merge{SiteID: old.ID, IntoID: into.ID, At: now.Truncate(time.Microsecond)}
	if err := practicedb.New(e.q).MergeBegin(ctx, practicedb.MergeBeginParams{SiteID: m.SiteID, IntoSiteID: m.IntoID, MergedAt: m.At}); err != nil {
		return m, fmt.Errorf("record the merge: %w", err)
	}
	return m, nil
}

// FinishMerge takes a merged site off every list, once nothing is left under it.
func (e *Editor) FinishMerge(ctx context.Context, m Merge, now time.Time) error {
	if err := practicedb.New(e.q).MergeFinish(ctx, practicedb.MergeFinishParams{SiteID: m.SiteID, FinishedAt: now}); err != nil {
		return fmt.Errorf("finish the merge: %w", err)
	}
	return nil
}
