package report

import (
	"cmp"
	"slices"
	"strings"

	"callvault/internal/call"
	"callvault/internal/practice"
)

// RegionFigures is the subtotal of a report's sites that are now in one region.
type RegionFigures struct {
	Figures
	Region   practice.Region // zero for the sites that are in none
	Sites    []practice.Site
	Standing Standing // the worst of its sites'
	Troubled bool
}

// Regions lists the subtotals by name, and last that of the sites in no region, so that
// they add up to the whole. It is empty if none of the report's sites has a region.
func (a *Analysis) Regions() []RegionFigures {
	var regions []RegionFigures
	for i, s := range a.Sites {
		if s.Site.ID == call.Unassigned && s.Inbound() == 0 {
			continue
		}
		at := slices.IndexFunc(regions, func(r RegionFigures) bool { return r.Region == s.Site.Region })
		if at < 0 {
			at, regions = len(regions), append(regions, RegionFigures{Region: s.Site.Region, Standing: NoData})
		}
		r, coverage := &regions[at], a.Coverage.Sites[i]
		r.Merge(&s.Figures)
		r.Sites, r.Standing, r.Troubled = append(r.Sites, s.Site), Worse(r.Standing, coverage.Worst()), r.Troubled || coverage.Troubled()
	}
	slices.SortFunc(regions, func(a, b RegionFigures) int {
		return cmp.Compare(strings.ToLower(a.Region.Name), strings.ToLower(b.Region.Name))
	})
	switch {
	case len(regions) == 0 || regions[0].Region.ID != 0:
		return regions
	case len(regions) == 1:
		return nil
	default:
		return append(regions[1:], regions[0])
	}
}
