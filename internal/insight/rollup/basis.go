package rollup

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"time"

	"callvault/internal/practice"
)

// bases works out what a month of a site is counted by: its clock, its openings and its targets.
// A change to those leaves no mark. It gives the month another basis, which no stored rollup has.
//
// It is for one reading of the sites, and sites with the same calendar share the work.
type bases struct {
	bySite     map[int32]monthBases
	byCalendar map[string]monthBases
}

// monthBases goes by the year and month, as a Date with no day.
type monthBases map[practice.Date]int64

func newBases() bases {
	return bases{bySite: map[int32]monthBases{}, byCalendar: map[string]monthBases{}}
}

// at returns the basis of the month that an instant is in.
func (b bases) at(site *practice.Site, t time.Time) int64 {
	months := b.bySite[site.ID]
	if months == nil {
		key := site.CalendarKey()
		for _, terms := range site.TargetsIn(practice.Date{}, practice.Date{}) {
			key += fmt.Sprintf(";%s %d %d", terms.From, terms.TargetS, terms.ShortS)
		}
		if len(site.Absorbed()) > 0 {
			key += ";" + site.Slug
		}
		if months = b.byCalendar[key]; months == nil {
			months = monthBases{}
		}
		b.bySite[site.ID], b.byCalendar[key] = months, months
	}
	month := site.Day(t)
	month.Day = 0
	basis, known := months[month]
	if !known {
		basis = basisOf(site, monthOf(site, t))
		months[month] = basis
	}
	return basis
}

// basisOf goes by instants and not by names, so it notices a change to a zone's own rules too.
func basisOf(site *practice.Site, month practice.Period) int64 {
	var facts []int64
	for t := month.From.In(site.Zone); !t.IsZero() && t.Before(month.To); {
		_, offset := t.Zone()
		facts = append(facts, t.Unix(), int64(offset))
		_, next := t.ZoneBounds()
		if !next.After(t) {
			break
		}
		t = next
	}
	for open := range site.Openings(month.From, month.To) {
		facts = append(facts, open.From.Unix(), open.To.Unix())
	}
	facts = appendTargets(facts, site, month)
	// The calls that came with a merge keep their own site's targets.
	for _, former := range site.Absorbed() {
		if before := month.Within(practice.Period{From: Always.From, To: former.Merge.At}); !before.Empty() {
			facts = appendTargets(append(facts, int64(former.ID), before.To.UnixMicro()), &former, before)
		}
	}
	return Hash(facts...)
}

func appendTargets(facts []int64, site *practice.Site, p practice.Period) []int64 {
	for _, terms := range site.TargetsIn(site.Day(p.From), site.Day(p.To.Add(-1))) {
		facts = append(facts, p.OnDays(terms.From, terms.To, site.Zone).From.Unix(), int64(terms.TargetS), int64(terms.ShortS))
	}
	return facts
}

// Hash is the same on every machine and in every release.
func Hash(numbers ...int64) int64 {
	bytes := make([]byte, 0, 8*len(numbers))
	for _, n := range numbers {
		bytes = binary.BigEndian.AppendUint64(bytes, uint64(n))
	}
	hash := fnv.New64a()
	hash.Write(bytes)
	return int64(hash.Sum64())
}
