package callback

import (
	"context"
	"slices"

	"callvault/internal/insight/report"
	"callvault/internal/insight/rollup"
	"callvault/internal/practice"
)

// Reported returns the cases behind a report's figures, oldest first. It reads in the reports' own turn.
func (s *Service) Reported(ctx context.Context, reports *report.Reader, q report.Query) (all []Case, err error) {
	r := s.reader()
	err = r.eachCase(ctx, reports, q.Stretches(r.now), q.Open, func(c Case) { all = append(all, c) })
	slices.SortFunc(all, Compare)
	return all, err
}

// EachReportedOf visits those of Reported's cases that belong to some numbers, and reads nobody else's.
func (s *Service) EachReportedOf(ctx context.Context, reports *report.Reader, q report.Query, numbers []string, visit func(Case)) error {
	r := s.reader()
	wanted := beginnings(q.Stretches(r.now), q.Open)
	for batch := range slices.Chunk(numbers, callersPerBatch) {
		set := callers{}
		for _, number := range batch {
			set[caller{number: number}] = struct{}{}
		}
		if err := reports.RunHeavy(ctx, func() error { return r.rowsOf(ctx, set, wanted.periods.span(), wanted.only(visit)) }); err != nil {
			return err
		}
	}
	return nil
}

// caseChoice picks cases by where and when they began.
type caseChoice struct {
	periods sitePeriods
	sites   map[int32]*practice.Site // only needed with open
	open    *bool                    // as in report.Query
}

// beginnings picks the cases that began in some stretches, of which each site has one at most.
func beginnings(stretches []rollup.Stretch, open *bool) caseChoice {
	c := caseChoice{periods: sitePeriods{}, sites: map[int32]*practice.Site{}, open: open}
	for _, s := range stretches {
		c.periods[s.Site.ID], c.sites[s.Site.ID] = s.Period, s.Site
	}
	return c
}

// only passes over the rows that are not picked.
func (c caseChoice) only(visit func(Case)) func(Row) {
	return func(row Row) {
		period, wanted := c.periods[row.SiteID]
		if wanted && within(period, row.Attempts[0].StartedAt) && (c.open == nil || *c.open == row.inHours(c.sites[row.SiteID])) {
			visit(row.Case)
		}
	}
}
