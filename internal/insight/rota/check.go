package rota

// This file tries the forecast on past weeks, each from the days before it alone.

import (
	"math"

	"callvault/internal/practice"
)

// Check is how the forecast did in one week, beside taking each half hour to be the same as a week before.
// Both are judged on the same half hours: those that were open, whole, and could be forecast in both ways.
type Check struct {
	Monday    practice.Date
	HalfHours int
	Calls     int64
	// ForecastOut and LastWeekOut add up how far each was from the calls of each half hour, whether over or under.
	ForecastOut, LastWeekOut float64
}

// Error is ForecastOut as a share of the calls.
func (c Check) Error() float64 { return c.ForecastOut / float64(c.Calls) }

// LastWeekError is LastWeekOut as a share of the calls.
func (c Check) LastWeekError() float64 { return c.LastWeekOut / float64(c.Calls) }

// Checked adds up the rota's checks. It reports false if there are none.
func (r *Rota) Checked() (all Check, found bool) {
	for _, c := range r.Checks {
		all.HalfHours += c.HalfHours
		all.Calls += c.Calls
		all.ForecastOut += c.ForecastOut
		all.LastWeekOut += c.LastWeekOut
	}
	return all, len(r.Checks) > 0
}

// checks leaves out a week that has no calls to judge by.
func (h history) checks(firstMonday practice.Date) (all []Check) {
	for week := range WeeksChecked {
		if c := h.check(firstMonday.AddDays(7 * week)); c.Calls > 0 {
			all = append(all, c)
		}
	}
	return all
}

func (h history) check(monday practice.Date) Check {
	c := Check{Monday: monday}
	for d := range 7 {
		date := monday.AddDays(d)
		day, weekBefore := h[date], h[date.AddDays(-7)]
		if day == nil || weekBefore == nil {
			continue
		}
		for i := range day {
			came, before := &day[i], &weekBefore[i]
			if came.doubtful || !before.speaksFor(came.open) {
				continue
			}
			if expected := forecast(h.like(weeksBefore(monday), date.Weekday(), i, came.open)); expected != nil {
				c.HalfHours++
				c.Calls += came.demand()
				c.ForecastOut += math.Abs(*expected - float64(came.demand()))
				c.LastWeekOut += math.Abs(float64(before.demand() - came.demand()))
			}
		}
	}
	return c
}
