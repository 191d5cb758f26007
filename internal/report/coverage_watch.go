package report

import (
	"context"
	"fmt"
	"time"

	"callvault/internal/practice"
	"callvault/internal/store"
)

// listedWithin is how long a provider may take to list a call, so a sweep does not vouch for its last minutes.
const listedWithin = 15 * time.Minute

// emptyDaysListed is how far back days before a site's first call are still listed: further
// than any report goes, but not the 700,000 days of a mistyped year.
const emptyDaysListed = 1200

const anySource int32 = 0

// watch is how one site was listened to.
type watch struct {
	site       practice.Site
	span       practice.Period // its whole days in the range, up to today
	feeds      []feed
	listening  periods                     // when any of them ran, since the site's first day with a call
	firstCalls map[practice.Date]time.Time // of days on which nothing listened throughout
}

// feed is one source of a site.
type feed struct {
	sourceID int32
	life     practice.Period
	swept    periods
}

// isSwept reports whether the provider's record of p was read, by every source that then served the site.
func (w *watch) isSwept(p practice.Period, sourceID int32) bool {
	swept := false
	for _, f := range w.feeds {
		if part := common(p, f.life); !isEmpty(part) && (sourceID == anySource || sourceID == f.sourceID) {
			if swept = f.swept.covers(part); !swept {
				return false
			}
		}
	}
	return swept
}

func (r *Reader) readWatches(ctx context.Context, in Range, now time.Time) ([]*watch, []store.CoverageIncidentsRow, error) {
	siteIDs, _, _ := in.bounds(now)
	oldest, err := r.q.CoverageFirstCalls(ctx, siteIDs)
	if err != nil {
		return nil, nil, fmt.Errorf("find each site's first call: %w", err)
	}
	firstCall := map[int32]time.Time{}
	for _, row := range oldest {
		firstCall[row.SiteID] = row.StartedAt
	}

	var watches []*watch
	all := practice.Period{From: latest, To: earliest}
	for _, site := range in.Sites {
		w := &watch{site: site, span: in.Period(site, now), firstCalls: map[practice.Date]time.Time{}}
		w.span.To = earlier(w.span.To, wholeDay(site.Day(now), site.Zone).To)
		first, ok := firstCall[site.ID]
		if !ok {
			first = now
		}
		if firstDay := site.Day(first).Start(site.Zone); w.span.From.Equal(earliest) {
			w.span.From = firstDay
		} else {
			w.span.From = later(w.span.From, earlier(firstDay, site.Day(w.span.To).AddDays(-emptyDaysListed).Start(site.Zone)))
		}
		all = practice.Period{From: earlier(all.From, w.span.From), To: later(all.To, w.span.To)}
		watches = append(watches, w)
	}

	feeds, err := r.readFeeds(ctx, all)
	if err != nil {
		return nil, nil, err
	}
	for _, w := range watches {
		w.feeds = feeds[w.site.ID]
		// Until a site's first call, nothing shows that its numbers reach us at all.
		if first, ok := firstCall[w.site.ID]; ok {
			heard := practice.Period{From: w.site.Day(first).Start(w.site.Zone), To: latest}
			for _, f := range w.feeds {
				w.listening = w.listening.plus(common(f.life, heard))
			}
		}
	}
	if err := r.readFirstCalls(ctx, watches); err != nil {
		return nil, nil, err
	}
	incidents, err := r.q.CoverageIncidents(ctx, store.CoverageIncidentsParams{FromAt: all.From, ToAt: all.To})
	if err != nil {
		return nil, nil, fmt.Errorf("read incidents: %w", err)
	}
	return watches, incidents, nil
}

// readFeeds returns each site's sources.
func (r *Reader) readFeeds(ctx context.Context, within practice.Period) (map[int32][]feed, error) {
	sources, err := r.q.CoverageSources(ctx)
	if err != nil {
		return nil, fmt.Errorf("read which sources serve which sites: %w", err)
	}
	sweeps, err := r.q.CoverageSweeps(ctx, store.CoverageSweepsParams{FromAt: within.From, ToAt: within.To})
	if err != nil {
		return nil, fmt.Errorf("read sweeps: %w", err)
	}
	bySource, bySite := map[int32]feed{}, map[int32][]feed{}
	for _, s := range sources {
		if _, ok := bySource[s.SourceID]; !ok {
			bySource[s.SourceID] = feedOf(s, sweeps)
		}
		bySite[s.SiteID] = append(bySite[s.SiteID], bySource[s.SourceID])
	}
	return bySite, nil
}

func feedOf(s store.CoverageSourcesRow, sweeps []store.CoverageSweepsRow) feed {
	f := feed{sourceID: s.SourceID, life: practice.Period{From: s.CreatedAt, To: latest}}
	if s.RemovedAt != nil {
		f.life.To = *s.RemovedAt
	}
	if !s.SweptFrom.IsZero() {
		f.swept = f.swept.plus(practice.Period{From: s.SweptFrom, To: s.SweptTo.Add(-listedWithin)})
	}
	for _, sweep := range sweeps {
		if sweep.SourceID == s.SourceID && !sweep.Worked {
			f.swept = f.swept.minus(practice.Period{From: sweep.FromAt, To: sweep.ToAt})
		}
	}
	for _, sweep := range sweeps {
		if sweep.SourceID == s.SourceID && sweep.Worked {
			f.swept = f.swept.plus(practice.Period{From: sweep.FromAt, To: earlier(sweep.ToAt, sweep.StartedAt.Add(-listedWithin))})
		}
	}
	if len(f.swept) > 0 {
		f.life.From = earlier(f.life.From, f.swept[0].From)
	}
	return f
}

func (r *Reader) readFirstCalls(ctx context.Context, watches []*watch) error {
	var params store.CoverageDaysParams
	bySite := map[int32]*watch{}
	for _, w := range watches {
		bySite[w.site.ID] = w
		for _, p := range periods(nil).plus(w.span).minus(w.listening...) {
			params.SiteIds, params.Zones = append(params.SiteIds, w.site.ID), append(params.Zones, w.site.Zone.String())
			params.Froms, params.Tos = append(params.Froms, w.site.Day(p.From).Start(w.site.Zone)), append(params.Tos, p.To)
		}
	}
	rows, err := r.q.CoverageDays(ctx, params)
	if err != nil {
		return fmt.Errorf("find imported days: %w", err)
	}
	for _, row := range rows {
		w := bySite[row.SiteID]
		w.firstCalls[w.site.Day(row.FirstAt)] = row.FirstAt
	}
	return nil
}
