package alert

import (
	"slices"
	"time"

	"callvault/internal/insight/trust"
	"callvault/internal/practice"
)

// monthlyEvery is well within the 90 idle days after which Microsoft may switch off a Teams flow.
const monthlyEvery = 30 * 24 * time.Hour

const monthlyPurpose = "It comes every month, to show that this channel still works and to keep it in use. If a month passes without one, tell an admin."

// takeMonthly reports whether the monthly notice is to go now. It waits for a weekday's office hours in now's zone, so that it wakes nobody.
func (l *ledger) takeMonthly(now time.Time) bool {
	last := l.MonthlyAt
	if last.IsZero() {
		last = l.Began
	}
	weekend := now.Weekday() == time.Saturday || now.Weekday() == time.Sunday
	// A last one far ahead was sent by a wrong clock, and must not hold up the next.
	if now.Sub(last).Abs() < monthlyEvery || weekend || now.Hour() < 10 || now.Hour() >= 16 {
		return false
	}
	l.MonthlyAt = now
	return true
}

// settled is false just after a start or a leap of the clock, when it cannot yet be said that all is clear, or what day it is.
func settled(v trust.Verdict) bool {
	return v.ClockLeap == 0 && !slices.ContainsFunc(v.Reasons, func(r trust.Reason) bool { return r.Provisional })
}

// monthly is an all-clear only if nothing is open.
func (w writer) monthly(v trust.Verdict) Notice {
	var open []string
	for _, r := range v.Reasons {
		if text := heading([]Episode{{Code: r.Code}}); !slices.Contains(open, text) {
			open = append(open, text)
		}
	}
	title, state := "Callvault monthly check: all clear", "No incident is open."
	if len(open) > 0 {
		title, state = "Callvault monthly check: something needs attention", "Open now: "+list(open)+"."
	}
	return Notice{
		Kind: Monthly, At: w.now, Title: title, Link: w.publicURL + "/status",
		Parts: []Part{{Heading: title, Lines: []string{state, "This is the monthly check. " + monthlyPurpose}}},
	}
}

func (w writer) workMonthly(site practice.Site) Notice {
	return w.siteNotice(Monthly, site, "Callvault monthly check: ", "alerts reach you here", "This notice needs no action. "+monthlyPurpose)
}
