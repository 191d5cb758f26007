package report

// This file says which half hours count towards a site's usual week. An average over an outage would be too calm.

import (
	"slices"
	"time"

	"callvault/internal/practice"
)

// usualSlot is one half hour of one site's week, such as Mondays at 08:30.
type usualSlot struct {
	// times counts how often it came round with nothing missing, and the next two the calls of those times only.
	times, inbound, demand int64
	troubled, missing      bool
}

// halfHourLine is a site's real half hours, so a 25-hour day has one of the clock's twice and a 23-hour day lacks one.
type halfHourLine struct {
	from time.Time
	all  []halfHourState
}

type halfHourState uint8

const (
	partlyOpen halfHourState = 1 << iota
	whollyOpen
	troubled
	missing
	unheard
)

// mark sets a state on the half hours that some periods touch or, if `whole`, cover.
func (l halfHourLine) mark(state halfHourState, periods practice.Periods, whole bool) {
	span := practice.Period{From: l.from, To: l.at(len(l.all))}
	for _, p := range periods {
		if p = p.Within(span); p.Empty() {
			continue
		}
		first, end := l.place(p.From), l.place(p.To.Add(HalfHour-1))
		if whole {
			first, end = l.place(p.From.Add(HalfHour-1)), l.place(p.To)
		}
		for i := first; i < end; i++ {
			l.all[i] |= state
		}
	}
}

// place is the number of the half hour that an instant is in.
func (l halfHourLine) place(t time.Time) int { return int((t.Unix() - l.from.Unix()) / halfHourS) }

func (l halfHourLine) at(place int) time.Time {
	return time.Unix(l.from.Unix()+int64(place)*halfHourS, 0)
}

// usualWeek counts how often each half hour came round, and returns the times whose calls must stay out of the averages.
func usualWeek(coverage SiteCoverage, open *bool, now time.Time) (week *[7][HalfHours]usualSlot, left practice.Periods) {
	site, span := coverage.Site, coverage.span
	line := halfHourLine{from: span.From}
	line.all = make([]halfHourState, max(line.place(practice.Earlier(span.To, now).Add(HalfHour-1)), 0))
	line.mark(troubled, coverage.troubled, false)
	line.mark(missing, coverage.missing, false)
	line.mark(unheard, coverage.unheard, false)
	line.mark(unheard, practice.Periods{{From: now, To: latest}}, false)
	if open != nil {
		openings := practice.Periods(nil).Plus(slices.Collect(site.Openings(span.From, span.To))...)
		line.mark(partlyOpen, openings, false)
		line.mark(whollyOpen, openings, true)
	}

	week = new([7][HalfHours]usualSlot)
	clock, from, runStart := wallClock{zone: site.Zone}, span.From.Unix(), 0
	for i, state := range line.all {
		averaged := state&(missing|unheard) == 0
		if averaged {
			if runStart < i {
				left = append(left, practice.Period{From: line.at(runStart), To: line.at(i)})
			}
			runStart = i + 1
		}
		if open == nil || *open && state&partlyOpen != 0 || !*open && state&whollyOpen == 0 {
			at := clock.read(from + int64(i)*halfHourS)
			slot := &week[at.weekday()][at.halfHour()]
			slot.troubled, slot.missing = slot.troubled || state&troubled != 0, slot.missing || state&missing != 0
			if averaged {
				slot.times++
			}
		}
	}
	// A provider's clock may be ahead of ours, so there can be calls after the last.
	return week, append(left, practice.Period{From: line.at(runStart), To: latest})
}

// average gives the usual week the site's calls, less some, which may be nil.
func (s *SiteFigures) average(less *[7][HalfHours]Figures) {
	for day := range s.Week {
		for i := range s.Week[day] {
			inbound, menu := s.Week[day][i].Inbound(), s.Week[day][i].Menu
			if less != nil {
				inbound, menu = inbound-less[day][i].Inbound(), menu-less[day][i].Menu
			}
			// A call may have come in between the two readings.
			s.usual[day][i].inbound, s.usual[day][i].demand = max(inbound, 0), max(inbound-menu, 0)
		}
	}
}
