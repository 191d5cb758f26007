// Package rota forecasts a site's calls by half hour, and works out the staff that they need.
//
// The forecast for a half hour is the average of the same half hour on the same weekday in recent weeks.
// It is not smoothed over its neighbours, which would flatten the rush when a practice opens.
package rota

import (
	"context"
	"time"

	"callvault/internal/insight/report"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
)

const (
	// WeeksAveraged is enough weeks to even out chance, and few enough to follow the seasons.
	WeeksAveraged = 6
	// WeeksLeast is how many of them must be usable. One alone is only "the same as last week".
	WeeksLeast = 2
	// WeeksChecked is how many past weeks the forecast is tried on.
	WeeksChecked = 4
	// WeeksAheadMost is how far beyond the present week a rota can be.
	WeeksAheadMost = 8
)

// Request says which rota is wanted.
type Request struct {
	// Monday begins the week. A week that has begun is forecast from the days before it.
	Monday practice.Date
	// Goal is the share of calls to answer within the site's target. It must be below 1.
	Goal float64
	// Staff makes one person of the phones that share a name.
	Staff practice.Names
	// SkipChecks leaves out Rota.Checks, which need more history than the forecast does.
	SkipChecks bool
}

// MondayOf returns the first day of a day's week.
func MondayOf(day practice.Date) practice.Date { return day.AddDays(-int(day.Weekday()+6) % 7) }

// CheckWeek refuses a week for which there can be no rota.
func CheckWeek(monday, today practice.Date) error {
	switch {
	case monday.After(MondayOf(today).AddDays(7 * WeeksAheadMost)):
		return refusal.Invalid("a rota looks %d weeks ahead at most; choose an earlier week", WeeksAheadMost).InField("week")
	case monday.Year < 1971:
		return refusal.Invalid("a rota goes back to 1971 at most; check the year").InField("week")
	}
	return nil
}

// Rota is one site's week.
type Rota struct {
	Site practice.Site
	Days [7]Day // from Monday
	// From is the days that the forecast could draw on, beginning with the first that has data.
	From report.Dates
	// MeanTalkS is how long an answered call took on those days, or nil if that is not known.
	MeanTalkS *float64
	// ClosedShare is the part of those days' calls that came while the site was closed, or nil if there were none at all.
	ClosedShare *float64
	// Checks is how the forecast did on past weeks, oldest first.
	Checks []Check
}

// Day is one day of a rota, by the half hour on the site's own clock.
type Day struct {
	Date  practice.Date
	Slots [report.HalfHours]Slot
}

// Slot is one half hour. A figure that is nil is not known.
type Slot struct {
	// Open is false outside opening hours and in a closure, and the rest is then empty.
	Open bool
	// Weeks is how many recent weeks could be used. With fewer than WeeksLeast there are no figures.
	Weeks int
	// Calls is how many are expected to want a person.
	Calls *float64
	// Needed is the fewest people who would reach the goal, and at least one.
	Needed *int
	// Answering is how many different people answered, on average, in the weeks that had calls then.
	Answering *float64
	// ServiceLevel is what those weeks reached.
	ServiceLevel *float64
	// Short means that fewer answered than are needed, and that the goal was not seen to be met.
	// Few answering proves nothing by itself, since someone who was free and got no call is not counted.
	Short bool
}

// Planner makes rotas from the reports' figures.
type Planner struct {
	Reports *report.Reader
	Now     func() time.Time
}

// Plan makes each site's rota, in the sites' order.
func (p Planner) Plan(ctx context.Context, sites []practice.Site, r Request) ([]*Rota, error) {
	if len(sites) == 0 {
		return nil, nil
	}
	now := p.Now()
	in := report.Range{Sites: sites, From: r.Monday, To: r.Monday.AddDays(-1)}
	for _, site := range sites {
		if from := r.historyDays(site.Day(now)).From; in.From.After(from) {
			in.From = from
		}
	}
	var coverage report.Completeness
	if err := p.Reports.RunHeavy(ctx, func() (err error) {
		coverage, err = p.Reports.Coverage(ctx, in)
		return err
	}); err != nil {
		return nil, err
	}
	// A site at a time, since its history is large and its rota is not.
	rotas := make([]*Rota, len(sites))
	for i, site := range sites {
		days := r.historyDays(site.Day(now))
		h, err := p.readHistory(ctx, coverage.Sites[i], days, r.Staff)
		if err != nil {
			return nil, err
		}
		if rotas[i] = h.plan(site, r, weeksBefore(days.To.AddDays(1))); !r.SkipChecks {
			rotas[i].Checks = h.checks(days.From.AddDays(7 * WeeksAveraged))
		}
	}
	return rotas, nil
}

// historyDays is the days that the forecast and its checks draw on. Today is left out, since its calls are still coming in.
func (r Request) historyDays(today practice.Date) report.Dates {
	until := today
	if until.After(r.Monday) {
		until = r.Monday
	}
	days := weeksBefore(until)
	if !r.SkipChecks {
		days.From = weeksBefore(MondayOf(until).AddDays(-7 * WeeksChecked)).From
	}
	return days
}

// weeksBefore is the days that a forecast made on a day draws on.
func weeksBefore(day practice.Date) report.Dates {
	return report.Dates{From: day.AddDays(-7 * WeeksAveraged), To: day.AddDays(-1)}
}
