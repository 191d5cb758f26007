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
}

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

	shared := tally{waits: &waitCounts{}}
	if q.NamedBy != nil {
		shared.queues, shared.people = map[string]*Figures{}, map[string]*Figures{}
	}
	all, unusual := map[int32]*tally{}, map[int32]*tally{}
	var unusualTimes []rollup.Stretch
	for i, coverage := range a.Coverage.Sites {
		site, own := &q.Sites[i], shared
		own.days, own.week = map[practice.Date]*Figures{}, new([7][HalfHours]Figures)
		all[site.ID], unusual[site.ID] = &own, &tally{}
		usual, left := usualWeek(coverage, q.Open, now)
		for _, p := range left {
			if p = p.Within(q.Period(*site, now)); !p.Empty() {
				unusualTimes = append(unusualTimes, rollup.Stretch{Period: p, Site: site})
			}
		}
		a.Sites = append(a.Sites, SiteFigures{
			Site: *site, Days: own.days, Week: own.week, usual: usual, lastTargetS: site.TargetAt(coverage.span.To.Add(-time.Second)),
		})
	}
	sums, err := r.openSums(ctx, q.Open, now, r.RunHeavy)
	if err != nil {
		return nil, err
	}
	if err := sums.add(ctx, q.Stretches(now), func(siteID int32) *tally { return all[siteID] }); err != nil {
		return nil, err
	}
	// Rollups do not know of outages, which can be mended later. So the calls of those times are taken out of the averages afterwards.
	if err := sums.add(ctx, unusualTimes, func(siteID int32) *tally { return unusual[siteID].withWeek() }); err != nil {
		return nil, err
	}

	for i := range a.Sites {
		site := &a.Sites[i]
		site.average(unusual[site.Site.ID].week)
		for date, f := range site.Days {
			site.Merge(f)
			figuresIn(a.Days, date).Merge(f)
		}
		a.Merge(&site.Figures)
	}
	a.MedianWaitS, _ = shared.waits.percentile(50, a.Timed())
	a.P90WaitS, a.Slowest = shared.waits.percentile(90, a.Timed())
	if q.NamedBy != nil {
		a.Queues = busiestFirst(shared.queues, q.NamedBy.Names(practice.QueueNames))
		a.People = busiestFirst(shared.people, q.NamedBy.Names(practice.StaffNames))
	}
	if !q.SkipCallers {
		a.DistinctCallers, err = r.CountCallers(ctx, q)
	}
	return a, err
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
