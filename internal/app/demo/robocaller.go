package demo

import (
	"context"
	"fmt"
	"time"

	"callvault/internal/call"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
	"callvault/internal/practice/daynote"
	"callvault/internal/sim"
)

const (
	// robocaller is left unmarked, for a visitor to find among the most frequent callers.
	robocaller = "+18005550199"
	robocalls  = 40
)

// weekdayBefore is the opening of the latest weekday that is at least some days before start.
func weekdayBefore(start time.Time, days int, zone *time.Location) time.Time {
	day := start.In(zone).AddDate(0, 0, -days)
	for day.Weekday() == time.Saturday || day.Weekday() == time.Sunday {
		day = day.AddDate(0, 0, -1)
	}
	return time.Date(day.Year(), day.Month(), day.Day(), 8, 0, 0, 0, zone)
}

// robocalls is a day on which a machine rang one site every few minutes, and hung up.
func (t *traffic) robocalls(start time.Time, zone *time.Location) (past []pastCall) {
	f, first := t.feeds["harbor"], weekdayBefore(start, 2, zone).Add(time.Hour)
	for i := range robocalls {
		c := sim.Call{
			ID: fmt.Sprintf("CAb0%030x", i), Line: f.script.site.Line, Patient: robocaller, Queue: f.script.site.Queue,
			Start: first.Add(time.Duration(i) * 11 * time.Minute), Menu: 12 * time.Second, Wait: 9 * time.Second, Outcome: call.Abandoned,
		}
		past = append(past, pastCall{Call: f.account.own(c)[0], account: f.account})
	}
	return past
}

func (t *traffic) addDayNotes(ctx context.Context, q postgres.Querier, now time.Time, zone *time.Location) error {
	for _, note := range []struct {
		site, text string
		daysAgo    int
	}{{"north", "Two off sick", 1}, {"central", "Flu letters went out", 4}} {
		site := practice.Site{ID: t.feeds[note.site].siteID, Zone: zone}
		day := weekdayBefore(now, note.daysAgo, zone)
		if err := daynote.Add(ctx, q, site, site.Day(day), daynote.Words{Text: note.text, By: "manager@example.com", At: day.Add(time.Hour)}); err != nil {
			return err
		}
	}
	return nil
}
