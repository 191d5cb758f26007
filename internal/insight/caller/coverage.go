package caller

import (
	"context"
	"slices"
	"time"

	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
)

// Coverage says how far a history can be believed. It depends on the sites and days, and never on the number.
type Coverage struct {
	Sites     []SiteCoverage
	Incidents []report.Incident // those that may have cost calls or their details, oldest first
	// Dead and Waiting mean that events which may be about these days are parked, or have yet to reach a worker.
	Dead, Waiting bool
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

// Coverage reads the standing of a range's days, as the reports judge it. A day with an unread event is a gap too.
func (r Reader) Coverage(ctx context.Context, in report.Range) (Coverage, error) {
	all, err := r.Reports.Coverage(ctx, in)
	if err != nil {
		return Coverage{}, err
	}
	unread, err := r.Reports.Unread(ctx)
	return coverageOf(in, all, unread), err
}

func coverageOf(in report.Range, all report.Completeness, unread []report.Unread) (c Coverage) {
	for _, s := range all.Sites {
		// Unassigned has no phones of its own to lose touch with.
		if s.Site.ID == call.Unassigned && len(all.Sites) > 1 {
			continue
		}
		c.markUnread(s, unread)
		if runs := runsOf(in, s); len(runs) > 0 {
			c.Sites = append(c.Sites, SiteCoverage{Site: s.Site, SourceIDs: s.SourceIDs, Runs: runs})
		}
	}
	c.Incidents = slices.DeleteFunc(all.Incidents, func(i report.Incident) bool { return i.Effect == report.Delayed })
	return c
}

// markUnread turns a site's days into gaps where an unread event may be about them.
func (c *Coverage) markUnread(s report.SiteCoverage, unread []report.Unread) {
	var dead, waiting practice.Periods
	for _, u := range unread {
		switch {
		case !u.Concerns(s.Site.ID):
		case u.Dead:
			dead = dead.Plus(u.Period)
		default:
			waiting = waiting.Plus(u.Period)
		}
	}
	for i, day := range s.Days {
		whole := day.Date.Whole(s.Site.Zone)
		hasDead, hasWaiting := dead.Overlaps(whole), waiting.Overlaps(whole)
		if day.Standing != report.NoData && (hasDead || hasWaiting) {
			s.Days[i].Standing, c.Dead, c.Waiting = report.Gap, c.Dead || hasDead, c.Waiting || hasWaiting
		}
	}
}

// unlistedDays is the start of a range that the reports do not list, since it is before the site's first call.
func unlistedDays(in report.Range, s report.SiteCoverage) (days report.Dates, ok bool) {
	site := s.Site
	switch made := site.Day(site.CreatedAt); {
	case !in.From.IsZero() && len(s.Days) > 0:
		days = report.Dates{From: in.From, To: s.Days[0].Date.AddDays(-1)}
	case !in.From.IsZero() || in.To.IsZero() || len(s.Days) > 0:
		return days, false
	case site.CreatedAt.IsZero(), made.After(in.To) && !s.FirstCallDay.IsZero() && made.After(s.FirstCallDay):
		// Calls from before it was added show that the site is older, though not by how much.
		days = report.Dates{From: in.To, To: in.To}
	default:
		days = report.Dates{From: made, To: in.To}
	}
	if last := site.Day(site.ClosedAt.Add(-time.Microsecond)); site.Closed() && days.To.After(last) {
		days.To = last
	}
	return days, !days.From.After(days.To)
}

func runsOf(in report.Range, s report.SiteCoverage) (runs []Run) {
	if days, ok := unlistedDays(in, s); ok {
		runs = []Run{{days, report.NoData}}
	}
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
