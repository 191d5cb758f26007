package rota

import (
	"math"
	"time"

	"callvault/internal/insight/report"
	"callvault/internal/insight/report/erlang"
	"callvault/internal/practice"
)

// forecast is the calls to expect after some like half hours, or nil if they are too few.
func forecast(like []*past) *float64 {
	if len(like) < WeeksLeast {
		return nil
	}
	var calls int64
	for _, p := range like {
		calls += p.demand()
	}
	return report.Ratio(calls, int64(len(like)))
}

func (h history) plan(site practice.Site, r Request, from report.Dates) *Rota {
	for h[from.From] == nil && from.To.After(from.From) {
		from.From = from.From.AddDays(1)
	}
	all := h.totals(from)
	rota := &Rota{Site: site, From: from, MeanTalkS: all.MeanTalkS(), ClosedShare: report.Ratio(all.whileClosed, all.Inbound()-all.Menu)}
	for d := range rota.Days {
		day := &rota.Days[d]
		day.Date = r.Monday.AddDays(d)
		target := time.Duration(site.TermsOn(day.Date).TargetS) * time.Second
		for i, open := range openOn(site, day.Date) {
			if open == 0 {
				continue
			}
			like, slot := h.like(from, day.Date.Weekday(), i, open), &day.Slots[i]
			if *slot = (Slot{Open: true, Weeks: len(like), Calls: forecast(like)}); slot.Calls == nil {
				continue
			}
			slot.Needed = needed(*slot.Calls, rota.MeanTalkS, target, r.Goal)
			slot.Answering, slot.ServiceLevel = staffed(like, all.namesPeople)
			slot.Short = slot.Needed != nil && slot.Answering != nil && float64(*slot.Needed) > math.Round(*slot.Answering) &&
				(slot.ServiceLevel == nil || *slot.ServiceLevel < r.Goal)
		}
	}
	return rota
}

// totals is what a forecast takes from all of its days together.
type totals struct {
	report.Figures
	whileClosed int64
	namesPeople bool // some call says who answered it
}

func (h history) totals(days report.Dates) (t totals) {
	for date := days.From; !date.After(days.To); date = date.AddDays(1) {
		day := h[date]
		if day == nil {
			continue
		}
		for i := range day {
			t.Merge(&day[i].Figures)
			if t.namesPeople = t.namesPeople || day[i].people > 0; day[i].open == 0 {
				t.whileClosed += day[i].demand()
			}
		}
	}
	return t
}

func needed(calls float64, meanTalkS *float64, target time.Duration, goal float64) *int {
	if meanTalkS == nil || *meanTalkS == 0 {
		return nil
	}
	demand := erlang.Demand{Calls: calls, Interval: report.HalfHour, Handling: time.Duration(*meanTalkS * float64(time.Second))}
	people, _ := demand.Staff(target, goal)
	// Somebody must mind an open line, however quiet it has been.
	return new(max(people, 1))
}

// staffed is how many people answered in some half hours, on average, and the service level that they reached.
func staffed(like []*past, namesPeople bool) (answering, level *float64) {
	var all report.Figures
	var people, times int64
	for _, p := range like {
		all.Merge(&p.Figures)
		// With no calls, or with answers by nobody in particular, a half hour does not tell who was there.
		if p.people > 0 || namesPeople && p.Answered == 0 && p.Offered() > 0 {
			people, times = people+int64(p.people), times+1
		}
	}
	return report.Ratio(people, times), all.ServiceLevel()
}
