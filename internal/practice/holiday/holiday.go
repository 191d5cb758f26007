// Package holiday proposes a country's public holidays as closures. Nothing closes until someone confirms it.
package holiday

import (
	"context"
	"slices"
	"time"

	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
)

// Coming lists the holidays from tomorrow to the end of next year, each as a closure of a whole day.
// Days that have begun are left out, since closing one would change its figures.
func (c Calendar) Coming(today practice.Date) []practice.Closure {
	var days []practice.Closure
	add := func(t time.Time, name string) {
		day := practice.DateOf(t)
		if !day.After(today) || day.Year > today.Year+1 {
			return
		}
		if i := slices.IndexFunc(days, func(d practice.Closure) bool { return d.First == day }); i >= 0 {
			days[i].Reason += ", " + name
			return
		}
		days = append(days, practice.WholeDay(day, name))
	}
	// A New Year's Day on a Saturday may be observed in the year before.
	for year := today.Year; year <= today.Year+2; year++ {
		for _, h := range c.holidays {
			actual, observed := h.Calc(year)
			if add(actual, h.Name); !observed.Equal(actual) {
				add(observed, h.Name+" (observed)")
			}
		}
	}
	slices.SortFunc(days, practice.Closure.Compare)
	return days
}

// Today is the latest date that has begun at any site.
func Today(d *practice.Directory, now time.Time) practice.Date {
	today := d.Unassigned().Day(now)
	for _, site := range d.Sites() {
		if site.Day(now).After(today) {
			today = site.Day(now)
		}
	}
	return today
}

// Split parts the holidays whose dates are given, as 2026-12-25, from the rest.
func Split(holidays []practice.Closure, dates []string) (given, rest []practice.Closure, err error) {
	for _, date := range dates {
		if !slices.ContainsFunc(holidays, func(c practice.Closure) bool { return c.First.String() == date }) {
			return nil, nil, refusal.Invalid("%.20q is not among that calendar's coming holidays", date)
		}
	}
	for _, c := range holidays {
		if slices.Contains(dates, c.First.String()) {
			given = append(given, c)
		} else {
			rest = append(rest, c)
		}
	}
	return given, rest, nil
}

// Close closes the sites on the days, and counts the closures that were new. No sites means every one, and those added later.
func Close(ctx context.Context, e *practice.Editor, days []practice.Closure, siteIDs []int32) (added int, err error) {
	if len(days) == 0 {
		return 0, refusal.Invalid("choose at least one holiday")
	}
	if len(siteIDs) == 0 {
		siteIDs = []int32{practice.EverySite}
	}
	for _, c := range days {
		for _, c.SiteID = range siteIDs {
			if e.Before.ClosedAllDay(c.SiteID, c.First) {
				continue
			}
			if err := e.AddClosure(ctx, c); err != nil {
				return 0, err
			}
			added++
		}
	}
	return added, nil
}
