package demo

import (
	"fmt"
	"time"

	"callvault/internal/call"
	"callvault/internal/sim"
)

// complainer is the caller whose page is worth opening.
const complainer = "+13015550177"

// complaint is four tries on the latest Tuesday that is in the history, and the practice's call the next morning.
func (t *traffic) complaint(start time.Time, zone *time.Location) (past []pastCall) {
	day := start.In(zone).AddDate(0, 0, -3)
	for day.Weekday() != time.Tuesday {
		day = day.AddDate(0, 0, -1)
	}
	opening := time.Date(day.Year(), day.Month(), day.Day(), 8, 0, 0, 0, zone)
	for i, try := range []struct {
		site        string
		after, wait time.Duration
		outcome     call.Outcome
	}{
		{"north", 2 * time.Minute, 412 * time.Second, call.Abandoned},
		{"north", 11 * time.Minute, 265 * time.Second, call.Abandoned},
		{"north", 19 * time.Minute, 188 * time.Second, call.Abandoned},
		{"central", 9*time.Hour + 56*time.Minute, 300 * time.Second, call.Voicemail},
		{"north", 25*time.Hour + 12*time.Minute, 9 * time.Second, call.Answered},
	} {
		f := t.feeds[try.site]
		c := sim.Call{
			ID: fmt.Sprintf("CAc0%030x", i), Line: f.script.site.Line, Patient: complainer, Queue: f.script.site.Queue,
			Start: opening.Add(try.after), Menu: 12 * time.Second, Wait: try.wait, Outcome: try.outcome,
		}
		switch try.outcome {
		case call.Voicemail:
			c.After = 35 * time.Second
		case call.Answered:
			c.Outbound, c.Queue, c.Menu, c.Talk = true, "", 0, 204*time.Second
		}
		past = append(past, pastCall{Call: f.account.own(c)[0], account: f.account})
	}
	return past
}
