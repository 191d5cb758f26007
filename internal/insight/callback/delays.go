package callback

import (
	"context"
	"slices"
	"time"

	"callvault/internal/practice"
)

// Delays says how the callers of a period who were owed a call fared.
type Delays struct {
	// Owed is the sum of the six that follow.
	Owed                                                     int
	CalledBack, GotThrough, Closed, Waiting, Expired, Erased int
	// Withheld counts calls that could not be returned. They are not in Owed.
	Withheld int

	// Timed counts the cases that have a Delay. Without any, the two times are nil.
	Timed         int
	MedianS, P90S *float64
}

// Count is how many of the cases that were owed a call ended in a state.
func (d Delays) Count(state State) int {
	return map[State]int{CalledBack: d.CalledBack, GotThrough: d.GotThrough, Closed: d.Closed, Waiting: d.Waiting, Expired: d.Expired, Erased: d.Erased}[state]
}

// Owed reports whether the case counts in Delays.Owed.
func (c Case) Owed() bool { return c.State != Withheld }

// Delay is the time from the end of the first attempt until the practice rang
// back. A caller who had to ring again, or who was never reached, has none.
func (c Case) Delay() (time.Duration, bool) {
	if c.State != CalledBack && c.Outcome != Spoke && c.Outcome != LeftMessage {
		return 0, false
	}
	return max(c.SettledAt.Sub(c.Since()), 0), true
}

// Cases returns the cases whose first attempt began on the sites' own days from one date
// to another, oldest first, so each belongs to one period. Both dates are inclusive, and
// a zero one sets no bound. The caller has applied its scope to the sites.
func (s *Service) Cases(ctx context.Context, sites []practice.Site, from, to practice.Date) ([]Case, error) {
	periods := sitePeriods{}
	for _, site := range sites {
		periods[site.ID] = allTime.OnDays(from, to, site.Zone)
	}
	var cases []Case
	err := s.reader().rowsAround(ctx, periods, caseChoice{periods: periods}.only(func(c Case) { cases = append(cases, c) }))
	slices.SortFunc(cases, Compare)
	return cases, err
}

// Summarize counts any choice of cases, such as one site's or those in opening hours.
func Summarize(cases []Case) Delays {
	var f Fates
	for _, c := range cases {
		f.count(c)
	}
	return delaysOf(&f)
}

// Delays adds up some of the sites, or with none named, all of them.
func (all SiteFates) Delays(siteIDs ...int32) Delays {
	var chosen []*Fates
	for id, f := range all {
		if len(siteIDs) == 0 || slices.Contains(siteIDs, id) {
			chosen = append(chosen, f)
		}
	}
	return delaysOf(chosen...)
}

func delaysOf(parts ...*Fates) Delays {
	count, total := map[State]int{}, 0
	var delays []time.Duration
	for _, f := range parts {
		for i, n := range f.cases {
			count[countedStates[i]] += n
			total += n
		}
		delays = append(delays, f.delays...)
	}
	slices.Sort(delays)
	return Delays{
		Owed: total - count[Withheld], Withheld: count[Withheld],
		CalledBack: count[CalledBack], GotThrough: count[GotThrough], Closed: count[Closed], Waiting: count[Waiting], Expired: count[Expired],
		Erased: count[Erased],
		Timed:  len(delays), MedianS: nearestRank(delays, 50), P90S: nearestRank(delays, 90),
	}
}

func nearestRank(sorted []time.Duration, percent int) *float64 {
	if len(sorted) == 0 {
		return nil
	}
	return new(sorted[(len(sorted)*percent+99)/100-1].Seconds())
}
