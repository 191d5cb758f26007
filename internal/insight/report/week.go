package report

import (
	"cmp"
	"time"

	"callvault/internal/call"
	"callvault/internal/insight/report/erlang"
)

// Week is every half hour of the week, by time.Weekday, on each site's own clock.
type Week [7][HalfHours]Slot

// Slot is one half hour of the week, however often it came round.
type Slot struct {
	Figures
	// Typical is the inbound calls on an average such day. Times with calls missing
	// are left out of it, and it is nil if that leaves none.
	Typical *float64
	// Staff is the people needed on the phones then, added over the sites. It is
	// nil without Typical, or if no call's length is known.
	Staff *int
	// Troubled means that an incident fell in it. Short means that one left a site
	// with no time to average, so Typical and Staff are too low.
	Troubled, Short bool
}

// Week lays the analysis out by half hour. Staff is for answering a share `goal`
// of calls within each site's target, where each site takes its own.
func (a *Analysis) Week(goal float64) *Week {
	week := &Week{}
	for _, site := range a.Sites {
		var handling time.Duration
		if talk := cmp.Or(site.MeanTalkS(), a.MeanTalkS()); talk != nil {
			handling = time.Duration(*talk * float64(time.Second))
		}
		for day := range week {
			for i := range week[day] {
				week[day][i].addSite(&site, &site.Week[day][i], &site.usual[day][i], handling, goal)
			}
		}
	}
	return week
}

func (s *Slot) addSite(site *SiteFigures, calls *Figures, own *usualSlot, handling time.Duration, goal float64) {
	s.Merge(calls)
	// Unassigned has no desk to staff, and its silence says nothing about a site's outage.
	stray := site.Site.ID == call.Unassigned
	if stray && own.inbound == 0 {
		return
	}
	s.Troubled = s.Troubled || own.troubled
	if own.times == 0 {
		s.Short = s.Short || own.missing
		return
	}
	s.Typical = plus(s.Typical, float64(own.inbound)/float64(own.times))
	if handling > 0 && !stray {
		demand := erlang.Demand{Calls: float64(own.demand) / float64(own.times), Interval: HalfHour, Handling: handling}
		people, _ := demand.Staff(time.Duration(site.lastTargetS)*time.Second, goal)
		s.Staff = plus(s.Staff, people)
	}
}

func plus[N int | float64](sum *N, more N) *N {
	if sum == nil {
		return new(more)
	}
	*sum += more
	return sum
}

// BusyHalfHours leaves out the night: half hours at either end that together have under a hundredth of the calls.
func (w *Week) BusyHalfHours(earlier *Week) (first, last int, callsLeftOut int64) {
	var calls [HalfHours]int64
	var total int64
	for day := range w {
		for i := range calls {
			calls[i] += w[day][i].Inbound()
			total += w[day][i].Inbound()
		}
	}
	var early, late int64
	for ; (early+calls[first])*100 < total; first++ {
		early += calls[first]
	}
	for last = len(calls) - 1; (late+calls[last])*100 < total; last-- {
		late += calls[last]
	}
	// An outage has no calls, and must not be trimmed away for that. It is shown wherever the period before was busy.
	for i := range calls {
		for day := range w {
			if w[day][i].Troubled && (earlier[day][i].Inbound() > 0 || i >= daytimeFirst && i <= daytimeLast) {
				first, last = min(first, i), max(last, i)
			}
		}
	}
	for i, n := range calls {
		if i < first || i > last {
			callsLeftOut += n
		}
	}
	return first, last, callsLeftOut
}

// The half hours from 08:00 until 18:00.
const daytimeFirst, daytimeLast = 16, 35
