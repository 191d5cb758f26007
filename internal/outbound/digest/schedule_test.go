package digest

import (
	"testing"
	"time"

	"callvault/internal/practice"
)

func TestTheLatestPeriodGoesByTheSitesClocks(t *testing.T) {
	const newYork, honolulu, auckland = "America/New_York", "Pacific/Honolulu", "Pacific/Auckland"
	for name, c := range map[string]struct {
		schedule      Schedule
		zones         []string
		due           string // in UTC
		first, before string // the first days of the latest period from then on, and a second earlier
	}{
		"in winter":                {Schedule{Period: Week, Day: 1, Hour: 7}, []string{newYork}, "2026-03-02 12:00", "2026-02-23", "2026-02-16"},
		"after the clocks changed": {Schedule{Period: Week, Day: 1, Hour: 7}, []string{newYork}, "2026-03-09 11:00", "2026-03-02", "2026-02-23"},
		"on the week's last day":   {Schedule{Period: Week, Day: 7, Hour: 23}, []string{newYork}, "2026-03-16 03:00", "2026-03-02", "2026-02-23"},
		"midnight waits an hour":   {Schedule{Period: Month, Day: 1}, []string{newYork}, "2027-01-01 06:00", "2026-12-01", "2026-11-01"},
		"on the 28th of February":  {Schedule{Period: Month, Day: 28, Hour: 9}, []string{auckland}, "2026-02-27 20:00", "2026-01-01", "2025-12-01"},
		"the last site to finish":  {Schedule{Period: Month, Day: 1, Hour: 7}, []string{auckland, honolulu}, "2026-03-01 11:00", "2026-02-01", "2026-01-01"},
	} {
		var r Reader
		for _, name := range c.zones {
			zone, err := time.LoadLocation(name)
			if err != nil {
				t.Fatal(err)
			}
			r.Sites = append(r.Sites, practice.Site{Slug: name, Zone: zone})
		}
		due, err := time.Parse("2006-01-02 15:04", c.due)
		if err != nil {
			t.Fatal(err)
		}
		c.schedule.since = due.Add(-time.Hour)
		if got, wanted := c.schedule.latest(r, due); got.From.String() != c.first || !wanted {
			t.Errorf("%s: when due, %s, wanted %v", name, got.From, wanted)
		}
		if got, wanted := c.schedule.latest(r, due.Add(-time.Second)); got.From.String() != c.before || wanted {
			t.Errorf("%s: a second earlier, %s, wanted %v", name, got.From, wanted)
		}
	}
}
