package board

import (
	"cmp"
	"slices"
	"time"

	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/internal/insight/staffing"
	"callvault/internal/insight/trust"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/internal/server/format"
	"callvault/web/templates"
	pages "callvault/web/templates/board"
)

// inputs is everything that one refresh has read.
type inputs struct {
	now       time.Time
	sites     []practice.Site
	directory *practice.Directory
	verdict   trust.Verdict
	present   map[int32]report.SiteLive
	talks     map[int32][]report.Talk
	staff     map[int32]staffing.Site
	today     days
	owed      owedCounts
	feedCut   func(siteSlug string) bool
}

// snapshot is the whole practice as of the last refresh. Audiences see parts of it.
type snapshot struct {
	inputs
	shown []*siteTile // in order
	byID  map[int32]*siteTile
}

// siteTile is one site, as every audience has it.
type siteTile struct {
	site       practice.Site
	state      siteState
	staleSince time.Time // zero while the site is current
	faces      map[pages.Hidden]*tileFace
}

func (p *snapshot) update(in inputs) {
	before := p.byID
	*p = snapshot{inputs: in, byID: make(map[int32]*siteTile, len(in.sites))}
	for _, site := range in.sites {
		t := before[site.ID]
		if t == nil {
			t = &siteTile{faces: map[pages.Hidden]*tileFace{}}
		}
		switch {
		case !in.verdict.Stale(site.ID):
			t.staleSince = time.Time{}
		case t.staleSince.IsZero():
			t.staleSince = in.now
		}

		state := siteState{Site: site, directory: in.directory, SiteLive: in.present[site.ID], staff: in.staff[site.ID], now: in.now, staleSince: t.staleSince}
		// Old figures may stay on a tile that says it is old, and nowhere else.
		if state.stale() || in.now.Sub(in.today.readAt) < todayLife {
			state.day, state.dayKnown = in.today.bySite[site.ID]
			state.dayReadAt = in.today.readAt
		}
		if state.stale() || in.now.Sub(in.owed.readAt) < todayLife {
			state.owed, state.owedKnown = in.owed.bySite[site.ID]
		}
		if site.ID == call.Unassigned && !state.hasCalls() {
			continue
		}
		t.site, t.state = site, state
		for _, face := range t.faces {
			face.fresh = false
		}
		p.shown, p.byID[site.ID] = append(p.shown, t), t
	}
}

func (p *snapshot) tilesFor(a Audience) []*siteTile {
	var tiles []*siteTile
	for _, t := range p.shown {
		if a.Scope.Allows(t.site.ID) {
			tiles = append(tiles, t)
		}
	}
	return tiles
}

func (p *snapshot) view(a Audience, now time.Time) pages.View {
	tiles := p.tilesFor(a)
	banner := server.Banner(p.verdict, a.Scope, p.sites)
	v := pages.View{
		Frame:       templates.Frame{Banner: banner},
		Now:         now,
		Summary:     summary(tiles, banner, a.Hidden),
		Targets:     targetsNote(tiles, a.Hidden),
		Demo:        p.demo(a, tiles),
		Definitions: definitions(tiles, now),
	}
	for _, t := range tiles {
		site := t.face(a.Hidden).view
		site.Tile.Linked = a.links(t.site)
		if a.TotalsOnly || a.Detail {
			site.Callers = pages.CallersView{SiteID: t.site.ID}
		}
		v.Sites = append(v.Sites, site)
	}
	// Only a page starts out sorted. A feed keeps one order, and leaves it to the script when tiles may move.
	slices.SortStableFunc(v.Sites, func(a, b pages.SiteView) int {
		return cmp.Or(cmp.Compare(a.Tile.Rank(), b.Tile.Rank()), a.Tile.Longest.Since.Compare(b.Tile.Longest.Since))
	})
	return v
}

func summary(tiles []*siteTile, banner templates.BannerView, hidden pages.Hidden) pages.SummaryView {
	v := pages.SummaryView{Stale: len(banner.Lines) > 0, Hidden: hidden}
	for _, t := range tiles {
		tile := t.face(hidden).view.Tile
		counts := tile.Counted && !tile.Stale
		if counts {
			v.Waiting += tile.Waiting
			v.Talking += tile.Talking
			v.TalkingPartial = v.TalkingPartial || tile.TalkingUnknown
		}
		if tile.Stale || tile.Warns() {
			v.Troubled++
		}
		if t.site.ID != call.Unassigned {
			v.Sites++
			if counts {
				v.Counted++
			}
		}
	}
	return v
}

func (p *snapshot) demo(a Audience, tiles []*siteTile) pages.DemoView {
	var v pages.DemoView
	if p.feedCut == nil || a.TotalsOnly || a.Detail {
		return v
	}
	for _, t := range tiles {
		if t.site.ID == call.Unassigned {
			continue
		}
		v.Sites = append(v.Sites, templates.Option{Value: t.site.Slug, Label: t.site.Name})
		if v.CutSlug == "" && p.feedCut(t.site.Slug) {
			v.CutSlug, v.CutName = t.site.Slug, t.site.Name
		}
	}
	return v
}

func definitions(tiles []*siteTile, now time.Time) []templates.Definition {
	sites := make([]practice.Site, len(tiles))
	for i, t := range tiles {
		sites[i] = t.site
	}
	return append([]templates.Definition{
		{Term: "Callers waiting", Meaning: "Inbound callers who are in a queue or ringing a phone now, shown by the last four digits of their number."},
		{Term: "Owed a call", Meaning: "Callers on the site’s call-back list, from any day, including those put off until later."},
		{Term: "Free, busy and away", Meaning: "The site’s staff who are signed in, as the phone system reports them. Busy is ringing or talking, on any call. Away is on a break, finishing after a call, or not taking calls."},
		{Term: "Answered and hung up", Meaning: "Inbound calls since the site’s own midnight that a person took, and those whose caller hung up while waiting. A dash means not known, and a plus that calls may be missing."},
		{Term: "Answered within the target", Meaning: "Today’s service level. Each tile names its own site’s target."},
		{Term: "The chart", Meaning: "Inbound calls in each half-hour. A shaded half-hour had an outage, so calls may be missing from it."},
	}, format.Definitions(report.Range{Sites: sites, TodayOnly: true}, now, "Offered", "Wait", "Service level")...)
}
