package reports

import (
	"maps"

	"callvault/internal/insight/report"
	"callvault/internal/practice"
	pages "callvault/web/templates/reports"
)

// regionName says so when a figure is for less than the whole region.
func (q query) regionName(region practice.Region, sites []practice.Site) string {
	switch {
	case region.ID == 0:
		return "No region"
	case len(sites) < len(region.Among(q.directory.AllSites())):
		return region.Name + " (some of its sites)"
	default:
		return region.Name
	}
}

// within is the same report for one subtotal's sites.
func (q query) within(r report.RegionFigures) query {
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

func (c comparison) byRegion() pages.Table {
	t := figureTable("regions", "By region", "Region")
	t.Hint = c.targetsWarning() + "Each site counts in the region that it is in today"
	for _, r := range c.Regions() {
		t.Rows = append(t.Rows, c.query.within(r).standingRow(c.query.regionName(r.Region, r.Sites), &r.Figures, r.Standing, r.Troubled))
	}
	return t
}

func (c comparison) regionRows() (rows []exportRow) {
	for _, r := range c.Regions() {
		rows = append(rows, figuresRow("region", c.query.regionName(r.Region, r.Sites), c.query.elapsed(), r.Standing, &r.Figures).noting(r.Troubled))
	}
	return rows
}
