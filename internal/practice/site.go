// Package practice holds the sites, their opening hours, and the mapping from
// numbers, queues and extensions to sites.
package practice

import (
	"cmp"
	"iter"
	"time"
)

// What a site aims for unless it is told otherwise, in seconds.
const (
	TargetDefault = 60
	ShortDefault  = 5
)

// Site is one place that takes calls.
type Site struct {
	ID        int32
	Slug      string // its name in commands, URLs and the API; never changes
	Name      string
	Zone      *time.Location
	Closures  []Closure // its own, and those of every site
	CreatedAt time.Time
	ClosedAt  time.Time // zero unless it has been closed
	ClosesAt  time.Time // zero unless it is to close on a day to come
	Merge     Merge     // zero unless it was merged into another

	// Region is zero if the site is in none. Only Editor.SetRegion stores it, since it decides who sees the site.
	Region Region

	// ZoneUnknown means that this machine has no zone of the stored name, so Zone runs on UTC.
	ZoneUnknown bool

	// These are the newest, which may not hold yet. TermsOn gives any day's, and Amend changes them from a date.
	Hours   Hours
	TargetS int32 // a call answered within this many seconds meets the service level
	ShortS  int32 // a caller who hangs up sooner is left out of the service level

	earlier   []Terms  // oldest first
	absorbed  []Site   // merged into this one; their earlier calls keep their targets
	shutdowns []Period // from an earlier closing to the reopening, oldest first

	WarnWaitS   int32 // the board warns of a longer wait than this; 0 follows the target
	WarnCallers int32 // and of this many callers waiting at once; 0 is never

	callbackTries, callbackTargetMin int32 // 0 is the default
}

// WarnAfterS is the longest wait, in seconds, of which the board does not warn.
func (s Site) WarnAfterS(now time.Time) int32 { return cmp.Or(s.WarnWaitS, s.TargetAt(now)) }

// TargetAt is the target, in seconds, for a call that begins at t.
func (s Site) TargetAt(t time.Time) int32 { return s.TermsOn(s.Day(t)).TargetS }

// IDs lists the sites' ids.
func IDs(sites []Site) []int32 {
	ids := make([]int32, len(sites))
	for i, site := range sites {
		ids[i] = site.ID
	}
	return ids
}

// Period is a stretch of time that includes From and excludes To.
type Period struct{ From, To time.Time }

// OpenAt reports whether the site is open at t.
func (s Site) OpenAt(t time.Time) bool { return s.OpensIn(Period{t, t.Add(time.Nanosecond)}) }

// OpensIn reports whether the site is open at any time in p.
func (s Site) OpensIn(p Period) bool {
	for range s.Openings(p.From, p.To) {
		return true
	}
	return false
}

// Openings yields, in order, the parts of [from, to) in which the site is open.
func (s Site) Openings(from, to time.Time) iter.Seq[Period] {
	if !s.Closed() && s.ClosesAt.IsZero() && len(s.shutdowns) == 0 {
		return s.usualOpenings(from, to)
	}
	return func(yield func(Period) bool) {
		for _, part := range s.inService(Period{from, to}) {
			for p := range s.usualOpenings(part.From, part.To) {
				if !yield(p) {
					return
				}
			}
		}
	}
}

func (s Site) usualOpenings(from, to time.Time) iter.Seq[Period] {
	return func(yield func(Period) bool) {
		for day := s.Day(from); day.Start(s.Zone).Before(to); day = day.AddDays(1) {
			for _, open := range s.openOn(day) {
				if p := (Period{day.at(open.from, s.Zone), day.at(open.to, s.Zone)}).Within(Period{from, to}); !p.Empty() && !yield(p) {
					return
				}
			}
		}
	}
}

// OpenFor returns the moment at which the site had been open for d in all since
// from, or since it was reopened. It reports false if that had not happened by now.
func (s Site) OpenFor(d time.Duration, from, now time.Time) (time.Time, bool) {
	for _, shut := range s.shutdowns {
		from = Later(from, shut.To)
	}
	for p := range s.Openings(from, now) {
		length := p.To.Sub(p.From)
		if length >= d {
			return p.From.Add(d), true
		}
		d -= length
	}
	return time.Time{}, false
}

// Day returns the site's calendar date at t.
func (s Site) Day(t time.Time) Date { return DateOf(t.In(s.Zone)) }

// UnassignedSlug stands for the calls that have no site, in markup and addresses.
// No site's own slug can begin with an underscore.
const UnassignedSlug = "_unassigned"

// SlugOrUnassigned names the site in markup and addresses.
func (s Site) SlugOrUnassigned() string { return cmp.Or(s.Slug, UnassignedSlug) }
