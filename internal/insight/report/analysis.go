package report

import (
	"context"
	"fmt"
	"slices"
	"time"

	"callvault/internal/insight/insightdb"
	"callvault/internal/practice"
)

// Query is what a report is about.
type Query struct {
	Range
	// Open keeps the calls that began in their site's opening hours, or outside them.
	Open *bool
	// NamedBy asks for figures by queue and by person too, which take longer, under its names.
	NamedBy *practice.Directory
}

// Analysis is a report's figures. All come from one reading of each call, so they add up.
type Analysis struct {
	Figures
	Coverage Completeness

	// The median and 90th percentile wait of answered calls, by nearest rank,
	// and how many waited at least the latter.
	MedianWaitS, P90WaitS *int32
	Slowest               int64

	Callers        int64 // different numbers
	Unreached      int64 // those of them with no answered call in the range, at any hour
	UnreachedCalls int64
	Withheld       int64 // calls with no number

	Sites          []SiteFigures // in the range's order
	Queues, People []Named       // busiest first; People counts answered calls only
	Days           map[practice.Date]*Figures
}

// UnreachedShare runs from 0 to 1.
func (a *Analysis) UnreachedShare() *float64 { return Ratio(a.Unreached, a.Callers) }

// SiteFigures is one site's part of an analysis.
type SiteFigures struct {
	Figures
	Site practice.Site
	week *[7][HalfHours]siteSlot
	// lastTargetS is the target on the last day, which staff are worked out for.
	lastTargetS int32
}

// Named is the figures of a queue or person. Key and Name are empty for calls that have none.
type Named struct {
	Figures
	Key, Name string // of its Group
}

// A report reads in short steps, and lets others run between them, so that a
// long one neither holds much in memory nor makes a short one wait for all of it.
const (
	stretch          = 32 * 24 * time.Hour
	stretchesPerStep = 20
)

// Analyse works out a report.
func (r *Reader) Analyse(ctx context.Context, q Query) (*Analysis, error) {
	now := r.now()
	c := &counter{
		Analysis: &Analysis{Days: map[practice.Date]*Figures{}}, namedBy: q.NamedBy,
		waits: map[int32]int64{}, callers: map[int64]caller{}, queues: map[string]*Figures{}, people: map[string]*Figures{},
	}
	sites := map[int32]*siteCounter{}
	if err := r.RunHeavy(ctx, func() (err error) {
		if c.Coverage, err = r.Coverage(ctx, q.Range); err != nil {
			return err
		}
		for _, coverage := range c.Coverage.Sites {
			sites[coverage.Site.ID] = newSiteCounter(coverage, q.Open, now)
		}
		return nil
	}); err != nil {
		return nil, err
	}

	for step := range slices.Chunk(stretchesOf(q.Range, c.Coverage, now), stretchesPerStep) {
		params := insightdb.AnalysisCallsParams{Now: now, Named: q.NamedBy != nil}
		for _, outcome := range packedOutcomes {
			params.Outcomes = append(params.Outcomes, string(outcome))
		}
		for _, s := range step {
			params.SiteIds, params.Froms, params.Tos = append(params.SiteIds, s.siteID), append(params.Froms, s.From), append(params.Tos, s.To)
		}
		if err := r.RunHeavy(ctx, func() error {
			rows, err := insightdb.New(r.q).AnalysisCalls(ctx, params)
			for _, row := range rows {
				c.count(sites[row.SiteID], row)
			}
			return err
		}); err != nil {
			return nil, fmt.Errorf("read calls for a report: %w", err)
		}
	}

	if err := r.RunHeavy(ctx, func() error { return r.keepTargets(ctx, q.Range, c, sites, now) }); err != nil {
		return nil, err
	}
	for _, site := range q.Sites {
		figures := sites[site.ID].total()
		c.Sites = append(c.Sites, figures)
		c.Merge(&figures.Figures)
	}
	c.finish()
	return c.Analysis, nil
}

type siteStretch struct {
	practice.Period
	siteID int32
}

func stretchesOf(in Range, coverage Completeness, now time.Time) []siteStretch {
	var all []siteStretch
	for _, s := range coverage.Sites {
		rest := practice.Period{From: s.span.From, To: in.Period(s.Site, now).To}
		for next := rest.From.Add(stretch); next.Before(s.span.To); next = next.Add(stretch) {
			all = append(all, siteStretch{practice.Period{From: rest.From, To: next}, s.Site.ID})
			rest.From = next
		}
		all = append(all, siteStretch{rest, s.Site.ID})
	}
	return all
}
