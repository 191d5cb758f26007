package board

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/a-h/templ"

	"callvault/internal/call"
	"callvault/internal/platform/live"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/board"
)

// Audience is what a viewer may see of the board.
type Audience struct {
	Scope      practice.Scope
	TotalsOnly bool         // nothing about any one caller
	Detail     bool         // the queues and conversations of its one site; see siteAudience
	Hidden     pages.Hidden // the figures that a display link leaves out
}

// Equal reports whether both see the same.
func (a Audience) Equal(other Audience) bool { return a.key() == other.key() }

func (a Audience) key() string {
	if a.Scope.All {
		return fmt.Sprint(a.TotalsOnly, a.Hidden, " all")
	}
	return fmt.Sprint(a.TotalsOnly, a.Hidden, a.Detail, slices.Sorted(slices.Values(a.Scope.Sites)))
}

// links reports whether a site's tile leads to its own page.
func (a Audience) links(site practice.Site) bool {
	return !a.TotalsOnly && !a.Detail && site.ID != call.Unassigned
}

// audience is an Audience with screens open.
type audience struct {
	Audience
	screens int
	feed    live.Feed

	banner  cachedFragment[templates.BannerView]
	summary cachedFragment[pages.SummaryView]
	demo    cachedFragment[pages.DemoView]
	targets cachedFragment[string]
	grid    cachedFragment[[]int32]
	queues  cachedFragment[pages.QueuesView]
	staff   cachedFragment[pages.StaffView]
	talks   cachedFragment[pages.TalksView]
}

func (a *audience) publish(ctx context.Context, p *snapshot) error {
	tiles := p.tilesFor(a.Audience)
	siteIDs := make([]int32, len(tiles))
	for i, t := range tiles {
		siteIDs[i] = t.site.ID
	}
	banner := server.Banner(p.verdict, a.Scope, p.sites)
	drawTile := func(v pages.TileView) templ.Component { return pages.Tile(v, p.now) }
	drawCallers := func(v pages.CallersView) templ.Component { return pages.Callers(v, p.now) }

	page := fragmentList{fragments: make([]live.Fragment, 0, 5+4*len(tiles))}
	page.add(a.banner.draw(ctx, templates.BannerID, banner, templates.Banner))
	page.add(a.summary.draw(ctx, pages.SummaryID, summary(tiles, banner, a.Hidden), pages.Summary))
	page.add(a.demo.draw(ctx, pages.DemoID, p.demo(a.Audience, tiles), pages.Demo))
	page.add(a.targets.draw(ctx, pages.TargetsID, targetsNote(tiles, a.Hidden), pages.Targets))
	page.add(a.grid.draw(ctx, pages.GridID, siteIDs, pages.Grid))
	for _, t := range tiles {
		id, face := t.site.ID, t.face(a.Hidden)
		drawn, tile := &face.tile, face.view.Tile
		if a.links(t.site) {
			drawn, tile.Linked = &face.linkedTile, true
		}
		page.add(drawn.draw(ctx, pages.TileID(id), tile, drawTile))
		page.add(face.today.draw(ctx, pages.TodayID(id), face.view.Today, pages.Today))
		page.add(face.chart.draw(ctx, pages.ChartID(id), face.view.Chart, pages.Chart))
		if a.Detail {
			a.addDetail(ctx, &page, p, t.state)
		} else if !a.TotalsOnly {
			page.add(face.callers.draw(ctx, pages.CallersID(id), face.view.Callers, drawCallers))
		}
	}
	if page.err != nil {
		return page.err
	}
	a.feed.Publish(page.fragments)
	return nil
}

func (a *audience) addDetail(ctx context.Context, page *fragmentList, p *snapshot, s siteState) {
	day := p.today.queues[s.ID]
	if !s.dayKnown {
		day = nil
	}
	drawQueues := func(v pages.QueuesView) templ.Component { return pages.Queues(v, p.now) }
	drawTalks := func(v pages.TalksView) templ.Component { return pages.Talks(v, p.now) }
	page.add(a.queues.draw(ctx, pages.QueuesID, s.queues(day), drawQueues))
	page.add(a.staff.draw(ctx, pages.StaffID, s.staffList(), func(v pages.StaffView) templ.Component { return pages.Staff(v, p.now) }))
	page.add(a.talks.draw(ctx, pages.TalksID, s.talks(p.talks[s.ID]), drawTalks))
}

// fragmentList collects a page's fragments, and the first failure to draw one.
type fragmentList struct {
	fragments []live.Fragment
	err       error
}

func (s *fragmentList) add(f live.Fragment, err error) {
	if s.err == nil {
		s.fragments, s.err = append(s.fragments, f), err
	}
}

// cachedFragment remembers a fragment and the view that it was drawn from.
type cachedFragment[V any] struct {
	view     V
	fragment live.Fragment
}

// draw draws the view, unless it is the one drawn last.
func (d *cachedFragment[V]) draw(ctx context.Context, id string, view V, draw func(V) templ.Component) (live.Fragment, error) {
	if d.fragment.HTML != nil && reflect.DeepEqual(d.view, view) {
		return d.fragment, nil
	}
	fragment, err := server.DrawFragment(ctx, id, draw(view))
	d.view, d.fragment = view, fragment
	return fragment, err
}
