package report

import (
	"slices"
	"sort"
	"time"

	"callvault/internal/practice"
)

// periods is a set of instants, as stretches that are in order and never touch.
type periods []practice.Period

func (ps periods) plus(p practice.Period) periods {
	if !p.From.Before(p.To) {
		return ps
	}
	first := sort.Search(len(ps), func(i int) bool { return !ps[i].To.Before(p.From) })
	end := first
	for ; end < len(ps) && !ps[end].From.After(p.To); end++ {
		p = practice.Period{From: earlier(p.From, ps[end].From), To: later(p.To, ps[end].To)}
	}
	return slices.Replace(ps, first, end, p)
}

func (ps periods) minus(cuts ...practice.Period) periods {
	for _, cut := range cuts {
		var left periods
		for _, p := range ps {
			left = left.plus(practice.Period{From: p.From, To: earlier(p.To, cut.From)})
			left = left.plus(practice.Period{From: later(p.From, cut.To), To: p.To})
		}
		ps = left
	}
	return ps
}

// after returns the first stretch that ends after t.
func (ps periods) after(t time.Time) (practice.Period, bool) {
	i := sort.Search(len(ps), func(i int) bool { return ps[i].To.After(t) })
	if i == len(ps) {
		return practice.Period{}, false
	}
	return ps[i], true
}

func (ps periods) overlaps(p practice.Period) bool {
	next, ok := ps.after(p.From)
	return ok && next.From.Before(p.To)
}

func (ps periods) covers(p practice.Period) bool {
	next, ok := ps.after(p.From)
	return ok && !next.From.After(p.From) && !next.To.Before(p.To)
}

// common is the part of time in both. It ends before it begins if there is none.
func common(a, b practice.Period) practice.Period {
	return practice.Period{From: later(a.From, b.From), To: earlier(a.To, b.To)}
}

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

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
