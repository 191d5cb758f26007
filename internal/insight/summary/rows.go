package summary

import (
	"cmp"
	"fmt"
	"slices"

	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
)

// Row is a site or a region, to set beside the others.
type Row struct {
	report.Figures
	Name   string
	Region practice.Region // zero for none
	Sites  []practice.Site // one, in a site's row
	// Target is such as "60 s", or "20 to 60 s" where the sites or the days had several.
	Target  string
	Verdict Verdict
	Before  report.Figures
	// Change is that of the service level, in points. It is nil if either period has none.
	Change   *float64
	Standing report.Standing
	Troubled bool // an incident fell in its days
}

// Unknown reports that nothing is known of the row, which is not the same as no calls.
func (r Row) Unknown() bool { return r.Standing == report.NoData && r.Inbound() == 0 }

// WorstFirst orders rows by service level, with those that have none last.
func WorstFirst(a, b Row) int {
	none := new(2.0)
	return cmp.Compare(*cmp.Or(a.ServiceLevel(), none), *cmp.Or(b.ServiceLevel(), none))
}

// Listed leaves out Unassigned and closed sites where they have nothing to tell.
func Listed(s report.SiteCoverage, hadCalls bool) bool {
	return hadCalls || s.Site.ID != call.Unassigned && (!s.Site.Closed() || s.Worst() == report.Gap)
}

// SiteRows lists the sites in the question's order.
func (s *Summary) SiteRows() (rows []Row) {
	for i, site := range s.Sites {
		if coverage := s.Coverage.Sites[i]; Listed(coverage, site.Inbound() > 0) {
			rows = append(rows, s.judged(Row{
				Figures: site.Figures, Name: site.Site.Name, Region: site.Site.Region, Sites: []practice.Site{site.Site},
				Standing: coverage.Worst(), Troubled: coverage.Troubled(),
			}))
		}
	}
	return rows
}

// RegionRows lists the regions by name, and is empty if no site has one.
func (s *Summary) RegionRows(directory *practice.Directory) (rows []Row) {
	for _, r := range s.Regions() {
		rows = append(rows, s.judged(Row{
			Figures: r.Figures, Name: RegionName(directory, r.Region, r.Sites), Region: r.Region, Sites: r.Sites, Standing: r.Standing, Troubled: r.Troubled,
		}))
	}
	return rows
}

// RegionName says so when a figure is for less than the whole region.
func RegionName(directory *practice.Directory, region practice.Region, sites []practice.Site) string {
	switch {
	case region.ID == 0:
		return "No region"
	case len(sites) < len(region.Among(directory.AllSites())):
		return region.Name + " (some of its sites)"
	}
	return region.Name
}

func (s *Summary) judged(r Row) Row {
	for i := range s.Before.Sites {
		if earlier := &s.Before.Sites[i]; slices.ContainsFunc(r.Sites, func(site practice.Site) bool { return site.ID == earlier.Site.ID }) {
			r.Before.Merge(&earlier.Figures)
		}
	}
	r.Verdict, r.Change = Judge(&r.Figures, s.Question.Goal), report.RateChange(r.ServiceLevel(), r.Before.ServiceLevel())
	if targets := s.targetsOf(r.Sites); len(targets) == 1 {
		r.Target = fmt.Sprintf("%d s", targets[0])
	} else if len(targets) > 1 {
		r.Target = fmt.Sprintf("%d to %d s", targets[0], targets[len(targets)-1])
	}
	return r
}
