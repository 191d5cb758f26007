package report

import (
	"context"
	"fmt"
	"slices"
	"time"

	"callvault/internal/insight/insightdb"
	"callvault/internal/insight/trust"
	"callvault/internal/practice"
)

// listedWithin is how long a provider may take to list a call, so a sweep does not vouch for its last minutes.
const listedWithin = 15 * time.Minute

// emptyDaysListed is how far back days before a site's first call are still listed: further
// than any report goes, but not the 700,000 days of a mistyped year.
const emptyDaysListed = 1200

const anySource int32 = 0

// siteSources is how one site was listened to.
type siteSources struct {
	site      practice.Site
	span      practice.Period // its whole days in the range, up to today
	feeds     []feed
	listening practice.Periods // when any of them ran, since the site's first day with a call

	sinceFirstCall practice.Period // from that day on; empty if it has had none

	importedCalls map[practice.Date]practice.Period // the first and last of each day from when nothing listened
	files         []insightdb.CoverageFilesRow
}

// feed is one source of a site.
type feed struct {
	sourceID  int32
	life      practice.Period
	swept     practice.Periods
	forgotten []practice.Period // by the provider, for all that a sweep could tell
}

// isSwept reports whether the provider's record of p was read, by every source that then served the site.
func (w *siteSources) isSwept(p practice.Period, sourceID int32) bool {
	swept := false
	for _, f := range w.feeds {
		if part := p.Within(f.life); !part.Empty() && (sourceID == anySource || sourceID == f.sourceID) {
			if swept = f.swept.Covers(part); !swept {
				return false
			}
		}
	}
	return swept
}

func (r *Reader) readSiteSources(ctx context.Context, in Range, now time.Time) ([]*siteSources, outages, error) {
	siteIDs, _, _ := in.bounds(now)
	oldest, err := insightdb.New(r.q).CoverageFirstCalls(ctx, siteIDs)
	if err != nil {
		return nil, outages{}, fmt.Errorf("find each site's first call: %w", err)
	}
	firstCall := map[int32]time.Time{}
	for _, row := range oldest {
		firstCall[row.SiteID] = row.StartedAt
	}

	var sites []*siteSources
	all := practice.Period{From: latest, To: earliest}
	for _, site := range in.Sites {
		w := &siteSources{site: site, span: in.Period(site, now)}
		w.span.To = practice.Earlier(w.span.To, site.Day(now).Whole(site.Zone).To)
		first, ok := firstCall[site.ID]
		if !ok {
			first = now
		}
		if firstDay := site.Day(first).Start(site.Zone); w.span.From.Equal(earliest) {
			w.span.From = firstDay
		} else {
			w.span.From = practice.Later(w.span.From, practice.Earlier(firstDay, site.Day(w.span.To).AddDays(-emptyDaysListed).Start(site.Zone)))
		}
		all = practice.Period{From: practice.Earlier(all.From, w.span.From), To: practice.Later(all.To, w.span.To)}
		sites = append(sites, w)
	}

	feeds, err := r.readFeeds(ctx, all)
	if err != nil {
		return nil, outages{}, err
	}
	for _, w := range sites {
		for _, f := range feeds[w.site.ID] {
			w.feeds = append(w.feeds, f.roundDown(w.site))
		}
		// Until a site's first call, nothing shows that its numbers reach us at all.
		if first, ok := firstCall[w.site.ID]; ok {
			w.sinceFirstCall = practice.Period{From: w.site.Day(first).Start(w.site.Zone), To: latest}
			for _, f := range w.feeds {
				w.listening = w.listening.Plus(f.life.Within(w.sinceFirstCall))
			}
		}
	}
	if err := r.readImported(ctx, sites); err != nil {
		return nil, outages{}, err
	}
	found, err := readOutages(ctx, r.q, all)
	return sites, found, err
}

// readFeeds returns each site's sources.
func (r *Reader) readFeeds(ctx context.Context, within practice.Period) (map[int32][]feed, error) {
	sources, err := insightdb.New(r.q).CoverageSources(ctx)
	if err != nil {
		return nil, fmt.Errorf("read which sources serve which sites: %w", err)
	}
	sweeps, err := insightdb.New(r.q).CoverageSweeps(ctx, insightdb.CoverageSweepsParams{FromAt: within.From, ToAt: within.To})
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

func feedOf(s insightdb.CoverageSourcesRow, sweeps []insightdb.CoverageSweepsRow) feed {
	f := feed{sourceID: s.SourceID, life: practice.Period{From: s.CreatedAt, To: latest}}
	if s.RemovedAt != nil {
		f.life.To = *s.RemovedAt
	}
	if !s.SweptFrom.IsZero() {
		f.swept = f.swept.Plus(practice.Period{From: s.SweptFrom, To: s.SweptTo.Add(-listedWithin)})
	}
	for _, sweep := range sweeps {
		forgotten := practice.Period{From: sweep.FromAt, To: sweep.ForgottenTo}
		switch {
		case sweep.SourceID != s.SourceID:
		case !sweep.Worked:
			f.swept = f.swept.Minus(practice.Period{From: sweep.FromAt, To: sweep.ToAt})
		case !forgotten.Empty():
			// Only routine sweeps are counted above. One by hand cannot undo what was read in time.
			if f.forgotten = append(f.forgotten, forgotten); sweep.Routine {
				f.swept = f.swept.Minus(forgotten)
			}
		}
	}
	for _, sweep := range sweeps {
		if sweep.SourceID == s.SourceID && sweep.Worked {
			f.swept = f.swept.Plus(practice.Period{From: practice.Later(sweep.FromAt, sweep.ForgottenTo), To: practice.Earlier(sweep.ToAt, sweep.StartedAt.Add(-listedWithin))})
		}
	}
	if len(f.swept) > 0 {
		f.life.From = practice.Earlier(f.life.From, f.swept[0].From)
	}
	return f
}

// roundDown counts a day as remembered if the oldest call that the provider listed came as it began.
func (f feed) roundDown(site practice.Site) feed {
	for _, p := range f.forgotten {
		day := site.Day(p.To).Whole(site.Zone)
		before := practice.Period{From: day.From, To: p.To}
		if next := (practice.Period{From: p.To, To: p.To.Add(time.Microsecond)}); f.swept.Covers(next) && !p.To.After(expected(site, day)[0].From.Add(quietEdge)) {
			f.swept = slices.Clone(f.swept).Plus(before.Within(p))
			f.life.From = practice.Earlier(f.life.From, f.swept[0].From)
		}
	}
	return f
}

// Swept says, by id, whether the providers' records have been read over the
// whole of each incident, by the same rule as the reports' coverage.
func (r *Reader) Swept(ctx context.Context, incidents []trust.Incident) (map[int64]bool, error) {
	all := practice.Period{From: latest, To: earliest}
	for _, i := range incidents {
		all = practice.Period{From: practice.Earlier(all.From, i.StartedAt), To: practice.Later(all.To, i.EndedAt)}
	}
	bySite, err := r.readFeeds(ctx, all)
	if err != nil {
		return nil, err
	}
	swept := make(map[int64]bool, len(incidents))
	for _, i := range incidents {
		var w siteSources
		for siteID, feeds := range bySite {
			if i.SiteID == trust.AllSites || i.SiteID == siteID {
				w.feeds = append(w.feeds, feeds...)
			}
		}
		swept[i.ID] = !i.EndedAt.IsZero() && w.isSwept(practice.Period{From: i.StartedAt, To: i.EndedAt}, i.SourceID)
	}
	return swept, nil
}
