package demo

import (
	"slices"
	"testing"
	"time"
	_ "time/tzdata"

	"callvault/internal/call"
	"callvault/internal/practice"
	"callvault/internal/sim"
)

var monday = time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)

func TestEverySiteHasFiguresAtAnyHourInAnyZone(t *testing.T) {
	for _, name := range []string{"", "UTC", "America/New_York", "Asia/Kathmandu", "Pacific/Kiritimati", "No/Where"} {
		for hour := range 24 {
			start := monday.Add(time.Duration(hour)*time.Hour + 30*time.Second)
			zone := chooseZone(start, name)
			for _, s := range opening(start, zone) {
				if !slices.ContainsFunc(s.calls, func(c sim.Call) bool {
					return !c.Outbound && c.Outcome == call.Answered && c.End().Before(start) && c.Start.In(zone).Day() == start.In(zone).Day()
				}) {
					t.Errorf("%s has answered nobody today at %s", s.site.slug, start.In(zone))
				}
			}
		}
	}
}

func TestEverySiteHasAWorkingDayBehindItAtAnyHourOfAnyDay(t *testing.T) {
	for _, day := range []time.Time{monday, monday.AddDate(0, 0, 5), monday.AddDate(0, 4, 0)} {
		for hour := range 24 {
			start := day.Add(time.Duration(hour) * time.Hour)
			zone := chooseZone(start, "UTC")
			for _, s := range sites {
				midnight, busy := practice.DateOf(start.In(zone)).Start(zone), map[time.Time]bool{}
				for _, c := range sim.NewDesk(s.Site, 1).Calls(midnight, start.Add(-buildUp), usualDemand(s, start, zone)) {
					busy[c.Start.Truncate(30*time.Minute)] = true
				}
				if len(busy) < 5 {
					t.Errorf("%s has calls in %d half hours before the rush at %s", s.slug, len(busy), start.In(zone))
				}
			}
		}
	}
}
