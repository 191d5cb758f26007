package practice

import (
	"slices"
	"sort"
	"time"
)

// Periods is a set of instants, as stretches that are in order and never touch.
type Periods []Period

// Plus returns the set with more added. It may change ps.
func (ps Periods) Plus(more ...Period) Periods {
	for _, p := range more {
		if p.Empty() {
			continue
		}
		first := sort.Search(len(ps), func(i int) bool { return !ps[i].To.Before(p.From) })
		end := first
		for ; end < len(ps) && !ps[end].From.After(p.To); end++ {
			p = Period{From: Earlier(p.From, ps[end].From), To: Later(p.To, ps[end].To)}
		}
		ps = slices.Replace(ps, first, end, p)
	}
	return ps
}

// Minus returns the set without the cuts.
func (ps Periods) Minus(cuts ...Period) Periods {
	for _, cut := range cuts {
		var left Periods
		for _, p := range ps {
			left = left.Plus(Period{From: p.From, To: Earlier(p.To, cut.From)})
			left = left.Plus(Period{From: Later(p.From, cut.To), To: p.To})
		}
		ps = left
	}
	return ps
}

// after returns the first stretch that ends after t.
func (ps Periods) after(t time.Time) (Period, bool) {
	i := sort.Search(len(ps), func(i int) bool { return ps[i].To.After(t) })
	if i == len(ps) {
		return Period{}, false
	}
	return ps[i], true
}

// Overlaps reports whether any of p is in the set.
func (ps Periods) Overlaps(p Period) bool {
	next, ok := ps.after(p.From)
	return ok && next.From.Before(p.To)
}

// Covers reports whether all of p is in the set.
func (ps Periods) Covers(p Period) bool {
	next, ok := ps.after(p.From)
	return ok && !next.From.After(p.From) && !next.To.Before(p.To)
}

// Within returns the part of p that is also in o. It ends before it begins if there is none.
func (p Period) Within(o Period) Period {
	return Period{From: Later(p.From, o.From), To: Earlier(p.To, o.To)}
}

// OnDays is Within for the days from one date to another in a zone, both included. A zero date sets no bound.
func (p Period) OnDays(from, to Date, zone *time.Location) Period {
	if !from.IsZero() {
		p.From = Later(p.From, from.Start(zone))
	}
	if !to.IsZero() {
		p.To = Earlier(p.To, to.AddDays(1).Start(zone))
	}
	return p
}

// Empty reports whether p includes no instant.
func (p Period) Empty() bool { return !p.From.Before(p.To) }

// Earlier returns the earlier of two times.
func Earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

// Later returns the later of two times.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
