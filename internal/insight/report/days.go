package report

import (
	"time"

	"callvault/internal/practice"
)

func isEmpty(p practice.Period) bool { return !p.From.Before(p.To) }

func wholeDay(day practice.Date, zone *time.Location) practice.Period {
	return practice.Period{From: day.Start(zone), To: day.AddDays(1).Start(zone)}
}

func opensIn(site practice.Site, p practice.Period) bool {
	for range site.Openings(p.From, p.To) {
		return true
	}
	return false
}
