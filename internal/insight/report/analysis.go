package report

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"callvault/internal/insight/rollup"
	"callvault/internal/practice"
)

// Query is what a report is about.
type Query struct {
	Range
	// Open keeps the calls that began in their site's opening hours, or outside them.
	Open *bool
	// NamedBy asks for figures by queue and by person too, under its names.
	NamedBy *practice.Directory
	// SkipCallers leaves out DistinctCallers, the one part whose cost grows with the calls. Reader.CountCallers gives it later.
	SkipCallers bool
	Detail      Detail
}

// Detail says how finely an analysis is cut. Half hours and waits are most of its cost.
type Detail int

// The levels of detail, each with less than the one before.
const (
	FullDetail  Detail = iota
	SlotsDetail        // has neither medians nor each site's own week, so Analysis.Week cannot be asked
	DaysDetail         // has no Slots either
)

// Analysis is a report's figures. Its parts come from the same sums, so they add up.
type Analysis struct {
	Figures
	Coverage Completeness

	// The median and 90th percentile wait of answered calls, by nearest rank,
	// and how many waited at least the latter.
	MedianWaitS, P90WaitS *int32
	Slowest               int64

	DistinctCallers

	Sites          []SiteFigures // in the range's order
	Queues, People []Named       // busiest first; People counts answered calls only
	Days           map[practice.Date]*Figures
	// Slots is all the sites' weeks together.
	Slots *[7][HalfHours]Figures
}

// SiteFigures is one site's part of an analysis.
type SiteFigures struct {
	Figures
	Site practice.Site
	Days map[practice.Date]*Figures // those with calls
	// Week is by time.Weekday and the half hour on the site's own clock.
	Week *[7][HalfHours]Figures

	usual *[7][HalfHours]usualSlot
	// lastTargetS is the target on the last day, which staff are worked out for.
	lastTargetS int32
}

// Over adds up some of the site's days, such as a month.
func (s *SiteFigures) Over(d Dates) (sum Figures) {
	for day := d.From; !day.After(d.To); day = day.AddDays(1) {
		if f := s.Days[day]; f != nil {
			sum.Merge(f)
		}
	}
	return sum
}

// Named is the figures of a queue or person. Key and Name are empty for calls that have none.
type Named struct {
	Figures
	Key, Name string // of its Group
}

// Analyse works out a report.
func (r *Reader) Analyse(ctx context.Context, q Query) (*Analysis, error) {
	now, a := r.now(), &Analysis{Days: map[practice.Date]*Figures{}}
	if err := r.RunHeavy(ctx, func() (err error) {
		a.Coverage, err = r.Coverage(ctx, q.Range)
		return err
	}); err != nil {
		return nil, err
	}

	a.Coverage.verdicts = a.Coverage.judgeDays()

	var shared tally
	if q.Detail != DaysDetail {
		a.Slots = shared.withWeek().week
	}
	if q.Detail == FullDetail {
		shared.waits = &waitCounts{}
	}
	if q.NamedBy != nil {
		shared.queues, shared.people = map[string]*Figures{}, map[string]*Figures{}
	}
	all := map[int32]*tally{}
	a.Sites = make([]SiteFigures, len(q.Sites))
	for i, site := range q.Sites {
		own := shared
		own.days = make(map[practice.Date]*Figures, len(a.Coverage.Sites[i].Days))
		if a.Sites[i] = (SiteFigures{Site: site, Days: own.days}); q.Detail == FullDetail {
			own.week = new([7][HalfHours]Figures)
			a.Sites[i].Week = own.week
		}
		all[site.ID] = &own
	}
	sums, err := r.openSums(ctx, q.Open, now, r.RunHeavy)
	if err != nil {
		return nil, err
	}
	if err := sums.add(ctx, q.Stretches(now), func(siteID int32) *tally { return all[siteID] }); err != nil {
		return nil, err
	}
	for i := range a.Sites {
		site := &a.Sites[i]
		for date, f := range site.Days {
			site.Merge(f)
			figuresIn(a.Days, date).Merge(f)
		}
		a.Merge(&site.Figures)
	}
	if q.Detail == FullDetail {
		a.MedianWaitS, _ = shared.waits.percentile(50, a.Timed())
		a.P90WaitS, a.Slowest = shared.waits.percentile(90, a.Timed())
		if err := a.addUsualWeeks(ctx, q, sums); err != nil {
			return nil, err
		}
	}
	if q.NamedBy != nil {
		a.Queues = busiestFirst(shared.queues, q.NamedBy.Names(practice.QueueNames))
		a.People = busiestFirst(shared.people, q.NamedBy.Names(practice.StaffNames))
	}
	if !q.SkipCallers {
		a.DistinctCallers, err = r.CountCallers(ctx, q)
	}
	return a, err
}

// addUsualWeeks works out what follows from each site's own week.
func (a *Analysis) addUsualWeeks(ctx context.Context, q Query, sums sums) error {
	unusual := map[int32]*tally{}
	var unusualTimes []rollup.Stretch
	for i, coverage := range a.Coverage.Sites {
		site := &a.Sites[i]
		usual, left := usualWeek(coverage, q.Open, sums.now)
		site.usual, site.lastTargetS, unusual[site.Site.ID] = usual, site.Site.TargetAt(coverage.span.To.Add(-time.Second)), &tally{}
		for _, p := range left {
			if p = p.Within(q.Period(site.Site, sums.now)); !p.Empty() {
				unusualTimes = append(unusualTimes, rollup.Stretch{Period: p, Site: &site.Site})
			}
		}
	}
	// Rollups do not know of outages, which can be mended later. So the calls of those times are taken out of the averages afterwards.
	if err := sums.add(ctx, unusualTimes, func(siteID int32) *tally { return unusual[siteID].withWeek() }); err != nil {
		return err
	}
	for i := range a.Sites {
		site := &a.Sites[i]
		site.average(unusual[site.Site.ID].week)
		for day := range site.Week {
			for slot := range site.Week[day] {
				a.Slots[day][slot].Merge(&site.Week[day][slot])
			}
		}
	}
	return nil
}

// busiestFirst adds together the ids that share a name.
func busiestFirst(byID map[string]*Figures, names practice.Names) []Named {
	byKey := map[string]*Figures{}
	for id, f := range byID {
		figuresIn(byKey, names.Key(id)).Merge(f)
	}
	names = names.Among(slices.Collect(maps.Keys(byID)))
	var list []Named
	for key, f := range byKey {
		list = append(list, Named{*f, key, names.Label(key)})
	}
	slices.SortFunc(list, func(a, b Named) int {
		return cmp.Or(cmp.Compare(b.Inbound(), a.Inbound()), cmp.Compare(a.Name, b.Name))
	})
	return list
}
