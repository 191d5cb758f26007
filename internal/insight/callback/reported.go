package callback

import (
	"context"
	"slices"

	"callvault/internal/insight/report"
	"callvault/internal/practice"
)

// Reported returns the cases that a report counts, from which both its figures and their lists are made. It reads in the reports' own turn.
func (d *Service) Reported(ctx context.Context, reports *report.Reader, q report.Query) ([]Case, error) {
	var all []Case
	for sites := range slices.Chunk(q.Sites, 10) {
		err := reports.RunHeavy(ctx, func() error {
			cases, err := d.Cases(ctx, sites, q.From, q.To)
			for _, c := range cases {
				site := sites[slices.IndexFunc(sites, func(s practice.Site) bool { return s.ID == c.SiteID })]
				if q.Open == nil || *q.Open == site.OpenAt(c.Attempts[0].StartedAt) {
					all = append(all, c)
				}
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}
