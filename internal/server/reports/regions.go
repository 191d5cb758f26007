package reports

import (
	"maps"

	"callvault/internal/insight/summary"
)

// within is the same report for one subtotal's sites.
func (q query) within(r summary.Row) query {
	q.kept = maps.Clone(q.kept)
	if r.Region.ID != 0 {
		q.kept.Set("group", r.Region.Name)
		if !q.kept.Has("site") {
			return q
		}
	}
	q.kept.Del("site")
	for _, site := range r.Sites {
		q.kept.Add("site", site.SlugOrUnassigned())
	}
	return q
}

func (c comparison) regionRows() (rows []exportRow) {
	for _, r := range c.summary.RegionRows(c.query.directory) {
		rows = append(rows, figuresRow("region", r.Name, c.query.elapsed(), r.Standing, &r.Figures).noting(r.Troubled))
	}
	return rows
}
