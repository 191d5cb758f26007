package practice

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

// Directory is the practice as of one revision. It never changes once loaded.
type Directory struct {
	Revision int64

	sites        []Site   // by name
	inService    []Site   // those that are not closed
	regions      []Region // by name
	byID         map[int32]Site
	bySlug       map[string]Site
	mappings     map[call.Place][]mapping // oldest first
	places       map[int32][]call.Place   // each site's present mappings, in the order added
	sourceSites  map[int32][]int32
	extensions   map[string]extension // by the provider's id
	names        map[NameKind]Names
	closures     []Closure
	merged       []Site          // into others
	merges       map[int32]Merge // by the merged site
	groupTargets GroupTargets
	moves        map[call.Place][]practicedb.MappingMove
}

type mapping struct {
	since  time.Time
	siteID int32
	id     int32
	// givenID is the site that an admin chose, which may have been merged into siteID since.
	givenID int32
	// formerID is the site that the place was taken from, where it was given to none.
	formerID int32
}

// Load reads the directory from the database.
func Load(ctx context.Context, q postgres.Querier) (*Directory, error) {
	// Read first: if a change slips in below, the revision is behind and the next check loads again.
	revision, err := practicedb.New(q).RevisionGet(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the settings revision: %w", err)
	}
	d := &Directory{
		Revision: revision, byID: map[int32]Site{}, bySlug: map[string]Site{},
		mappings: map[call.Place][]mapping{}, places: map[int32][]call.Place{}, sourceSites: map[int32][]int32{},
	}
	if d.closures, err = loadClosures(ctx, q); err != nil {
		return nil, err
	}
	if d.moves, err = loadMoves(ctx, q); err != nil {
		return nil, err
	}
	if d.groupTargets, err = loadGroupTargets(ctx, q); err != nil {
		return nil, err
	}
	merges, err := ReadMerges(ctx, q)
	if err != nil {
		return nil, err
	}
	sites, err := practicedb.New(q).SiteList(ctx)
	if err != nil {
		return nil, fmt.Errorf("read sites: %w", err)
	}
	shutdowns, err := practicedb.New(q).ShutdownList(ctx)
	if err != nil {
		return nil, fmt.Errorf("read which sites are closed: %w", err)
	}
	terms, err := practicedb.New(q).EarlierTermsList(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the sites' earlier hours and targets: %w", err)
	}
	var regionOf map[int32]Region
	if d.regions, regionOf, err = loadRegions(ctx, q); err != nil {
		return nil, err
	}
	var all []Site
	for _, row := range sites {
		site, err := siteFromRow(row, terms)
		if err != nil {
			// Not wrapped: hours that were stored and cannot be read are no fault of whoever asks.
			return nil, fmt.Errorf("read site %s: %s", row.Slug, err.Error())
		}
		site.Region = regionOf[site.ID]
		site.Closures = d.Closures(Scope{Sites: []int32{site.ID}})
		site.takeShutdowns(shutdowns)
		all = append(all, site)
	}
	d.takeSites(all, merges)
	mappings, err := practicedb.New(q).MappingList(ctx)
	if err != nil {
		return nil, fmt.Errorf("read mappings: %w", err)
	}
	for _, row := range mappings {
		place := call.Place{Kind: call.PlaceKind(row.Kind), Value: row.Value}
		d.mappings[place] = append(d.mappings[place], mapping{row.Since, d.Successor(row.SiteID), row.ID, row.SiteID, row.FormerSiteID})
	}
	for _, row := range mappings {
		place := call.Place{Kind: call.PlaceKind(row.Kind), Value: row.Value}
		if m := d.latest(place); m.since.Equal(row.Since) {
			d.places[m.siteID] = append(d.places[m.siteID], place)
		}
	}
	served, err := practicedb.New(q).SourceSiteList(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the sources' sites: %w", err)
	}
	for _, row := range served {
		d.sourceSites[row.SourceID] = append(d.sourceSites[row.SourceID], row.SiteID)
	}
	if err := d.loadExtensions(ctx, q); err != nil {
		return nil, err
	}
	return d, d.loadNames(ctx, q)
}

func siteFromRow(row practicedb.Site, terms []practicedb.EarlierSiteTerm) (Site, error) {
	zone, known := storedZone(row.Zone)
	hours, err := storedHours(row.Hours)
	if err != nil {
		return Site{}, err
	}
	site := Site{
		ID: row.ID, Slug: row.Slug, Name: row.Name, Zone: zone, ZoneUnknown: !known, Hours: hours,
		TargetS: row.TargetS, ShortS: row.ShortS, CreatedAt: row.CreatedAt, WarnWaitS: row.WarnWaitS, WarnCallers: row.WarnCallers,
		callbackTries: row.CallbackTries, callbackTargetMin: row.CallbackTargetMin,
	}
	err = site.takeEarlierTerms(terms)
	return site, err
}

// Sites lists the sites that are not closed, by name. Callers must not change the slice.
func (d *Directory) Sites() []Site { return d.inService }

// AllSites is Sites with the closed ones too.
func (d *Directory) AllSites() []Site { return d.sites }

// OnBoard lists the sites that can have a tile, with Unassigned last.
func (d *Directory) OnBoard() []Site { return append(slices.Clone(d.inService), d.Unassigned()) }

// Site finds a site by id. An id that it does not know gives Unassigned.
func (d *Directory) Site(id int32) Site {
	if site, ok := d.byID[id]; ok {
		return site
	}
	return d.Unassigned()
}

// SiteBySlug finds a site by its short name.
func (d *Directory) SiteBySlug(slug string) (Site, bool) {
	site, ok := d.bySlug[slug]
	return site, ok
}

// SiteIDs turns short names into ids.
func (d *Directory) SiteIDs(slugs []string) ([]int32, error) {
	ids := make([]int32, 0, len(slugs))
	for _, slug := range slugs {
		site, err := d.unmergedSite(slug)
		if err != nil {
			return nil, err
		}
		ids = append(ids, site.ID)
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

// Unassigned stands in for the site of calls that nothing places. It has no
// slug, and borrows the first site's zone so that "today" means the same there. It has the group's targets.
func (d *Directory) Unassigned() Site {
	site := Site{ID: call.Unassigned, Name: "Unassigned", Zone: time.UTC, TargetS: TargetDefault, ShortS: ShortDefault}
	if len(d.sites) > 0 {
		site.Zone = d.sites[0].Zone
	}
	for _, t := range d.groupTargets.History {
		until := site.newestTerms()
		until.To = t.From.AddDays(-1)
		site.earlier, site.TargetS, site.ShortS = append(site.earlier, until), t.TargetS, t.ShortS
	}
	return site
}

// InScope lists the sites that a scope allows, closed ones too, with Unassigned last if it allows all.
func (d *Directory) InScope(scope Scope) []Site {
	var sites []Site
	for _, site := range d.sites {
		if scope.Allows(site.ID) {
			sites = append(sites, site)
		}
	}
	if scope.All {
		sites = append(sites, d.Unassigned())
	}
	return sites
}

// AllIDs lists every site that a call can be at: closed ones and Unassigned too.
func (d *Directory) AllIDs() []int32 { return append(IDs(d.sites), call.Unassigned) }

// Mapped lists a site's present numbers, queues or extensions, in the order added.
func (d *Directory) Mapped(siteID int32, kind call.PlaceKind) []string {
	var values []string
	for _, place := range d.places[siteID] {
		if place.Kind == kind {
			values = append(values, place.Value)
		}
	}
	return values
}

// latest returns a place's present mapping, which is zero if it never had one.
func (d *Directory) latest(p call.Place) mapping {
	if history := d.mappings[p]; len(history) > 0 {
		return history[len(history)-1]
	}
	return mapping{}
}

// SourceSites lists the sites that a source was said to serve.
func (d *Directory) SourceSites(sourceID int32) []int32 { return d.sourceSites[sourceID] }

// Served lists the sites that a source was said to serve, or else those it has had calls for.
func (d *Directory) Served(sourceID int32, feeds []Feed) []int32 {
	if named := d.sourceSites[sourceID]; len(named) > 0 {
		return named
	}
	var ids []int32
	for _, feed := range feeds {
		if feed.SourceID == sourceID && feed.SiteID != call.Unassigned {
			ids = append(ids, feed.SiteID)
		}
	}
	slices.Sort(ids)
	return ids
}

// SiteOf implements call.Mapping. Where an admin has mapped nothing, an
// extension belongs to the site that its provider's directory names.
func (d *Directory) SiteOf(p call.Place, at time.Time) int32 {
	return d.Successor(d.givenSiteOf(p, at))
}

func (d *Directory) givenSiteOf(p call.Place, at time.Time) int32 {
	if p.Kind == call.PlaceSite {
		site, _ := d.EverBySlug(p.Value)
		return site.ID
	}
	own, byNumber, byName, listed := d.mappingsOf(p, at)
	return cmp.Or(own.givenID, byNumber.givenID, byName.givenID, listed)
}

// FormerSiteOf implements call.Mapping.
func (d *Directory) FormerSiteOf(p call.Place, at time.Time) int32 {
	return d.Successor(d.givenFormerSiteOf(p, at))
}

func (d *Directory) givenFormerSiteOf(p call.Place, at time.Time) int32 {
	own, byNumber, byName, _ := d.mappingsOf(p, at)
	return cmp.Or(own.formerID, byNumber.formerID, byName.formerID)
}

// mappingsOf returns a place's mapping and, for one in a provider's directory, those made
// under its number and its name, and the site that the directory gives it.
func (d *Directory) mappingsOf(p call.Place, at time.Time) (own, byNumber, byName mapping, listedSite int32) {
	own = d.mappedAt(p, at)
	if ext, listed := d.extensions[p.Value]; listed && (p.Kind == call.PlaceQueue || p.Kind == call.PlaceExtension) {
		return own, d.mappedAt(call.Place{Kind: p.Kind, Value: ext.number}, at), d.mappedAt(call.Place{Kind: p.Kind, Value: ext.Name}, at), ext.siteID
	}
	return own, mapping{}, mapping{}, call.Unassigned
}

func (d *Directory) mappedAt(p call.Place, at time.Time) mapping {
	for _, m := range slices.Backward(d.mappings[p]) {
		if !m.since.After(at) {
			return m
		}
	}
	return mapping{}
}

func errNoSite(slug string) error {
	return refusal.Invalid("there is no site %q", slug).WithCommand(`"callvault site list" shows them`)
}
