package caller

import (
	"context"
	"slices"

	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
)

// Coverage says how far a history can be believed. It depends on the sites and days, and never on the number.
type Coverage struct {
	Sites     []SiteCoverage
	Incidents []report.Incident // those that may have cost calls or their details, oldest first
}

// SiteCoverage is one site's days.
type SiteCoverage struct {
	Site      practice.Site
	SourceIDs []int32
	Runs      []Run // oldest first
}

// Run is some days in a row that have one standing.
type Run struct {
	report.Dates
	Standing report.Standing
}

// IsGap reports whether calls of those days may be missing.
func (r Run) IsGap() bool { return r.Standing == report.Gap || r.Standing == report.NoData }

// Coverage reads the standing of a range's days, as the reports judge it.
func (r Reader) Coverage(ctx context.Context, in report.Range) (Coverage, error) {
	all, err := r.Reports.Coverage(ctx, in)
	return coverageOf(all), err
}

func coverageOf(all report.Completeness) (c Coverage) {
	for _, s := range all.Sites {
		// Unassigned has no phones of its own to lose touch with.
		if s.Site.ID == call.Unassigned && len(all.Sites) > 1 {
			continue
		}
		if runs := runsOf(s); len(runs) > 0 {
			c.Sites = append(c.Sites, SiteCoverage{Site: s.Site, SourceIDs: s.SourceIDs, Runs: runs})
		}
	}
	c.Incidents = slices.DeleteFunc(all.Incidents, func(i report.Incident) bool { return i.Effect == report.Delayed })
	return c
}

func runsOf(s report.SiteCoverage) (runs []Run) {
	for _, day := range s.Days {
		if day.Standing == report.NoData && s.Site.Closed() && !day.Date.Start(s.Site.Zone).Before(s.Site.ClosedAt) {
			break
		}
		last := len(runs) - 1
		// A file has no calls for a weekend within it, which is no gap.
		if day.Standing == report.Imported && last > 0 && runs[last-1].Standing == report.Imported && runs[last].isQuietClosure(s.Site) {
			runs, last = runs[:last], last-1
		}
		if last >= 0 && runs[last].Standing == day.Standing {
			runs[last].To = day.Date
		} else {
			runs = append(runs, Run{report.Dates{From: day.Date, To: day.Date}, day.Standing})
		}
	}
	return runs
}

func (r Run) isQuietClosure(site practice.Site) bool {
	return r.Standing == report.NoData && !site.OpensIn(practice.Period{From: r.From.Start(site.Zone), To: r.To.Whole(site.Zone).To})
}

// Has reports whether any site's day has a standing.
func (c Coverage) Has(standing report.Standing) bool {
	return slices.ContainsFunc(c.Sites, func(s SiteCoverage) bool {
		return slices.ContainsFunc(s.Runs, func(r Run) bool { return r.Standing == standing })
	})
}

// Complete is false if calls at these sites on these days may be missing, or if nothing is known of any of them.
func (c Coverage) Complete() bool {
	return len(c.Sites) > 0 && !c.Has(report.Gap) && !c.Has(report.NoData)
}
