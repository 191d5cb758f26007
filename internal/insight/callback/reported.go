package callback

import (
	"context"
	"slices"

	"callvault/internal/insight/report"
)

// Reported returns the cases behind a report's figures, oldest first. It reads in the reports' own turn.
func (s *Service) Reported(ctx context.Context, reports *report.Reader, q report.Query) (all []Case, err error) {
	r := s.reader()
	err = r.eachCase(ctx, reports, q.Stretches(r.now), q.Open, func(c Case) { all = append(all, c) })
	slices.SortFunc(all, Compare)
	return all, err
}
