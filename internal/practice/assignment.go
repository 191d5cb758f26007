package practice

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"callvault/internal/call"
)

// Assignment is a number, queue or extension, and the site that it was last given.
type Assignment struct {
	call.Place
	ID     int32
	SiteID int32     // Unassigned for one that was taken away
	Since  time.Time // zero if it has always been there
}

// Assignments lists every number, queue and extension that has a site at this
// time or will have one, by the site's name.
func (d *Directory) Assignments(now time.Time) []Assignment {
	var all []Assignment
	for p := range d.mappings {
		if m := d.latest(p); p.Kind != call.PlaceSource && (m.siteID != call.Unassigned || m.since.After(now)) {
			all = append(all, Assignment{Place: p, ID: m.id, SiteID: m.siteID, Since: m.since})
		}
	}
	slices.SortFunc(all, func(a, b Assignment) int {
		return cmp.Or(cmp.Compare(d.Site(a.SiteID).Name, d.Site(b.SiteID).Name), cmp.Compare(a.String(), b.String()))
	})
	return all
}

// Owner returns the site that an admin last gave a place to, if any.
func (d *Directory) Owner(p call.Place) (Site, bool) {
	site, ok := d.byID[d.latest(p).siteID]
	return site, ok
}

// PlacesAny reports whether anything at all could bring a call to a site.
func (d *Directory) PlacesAny() bool {
	for _, ext := range d.extensions {
		if ext.siteID != call.Unassigned {
			return true
		}
	}
	return slices.ContainsFunc(d.inService, func(s Site) bool { return len(d.places[s.ID]) > 0 })
}

// FreeSlug makes a short name that no site has from a site's name.
func (d *Directory) FreeSlug(name string) string {
	base := cmp.Or(slugOf(name), "site")
	slug := base
	for n := 2; d.givenSiteOf(call.Place{Kind: call.PlaceSite, Value: slug}, time.Time{}) != call.Unassigned; n++ {
		slug = base[:min(len(base), 35)] + "-" + strconv.Itoa(n)
	}
	return slug
}
