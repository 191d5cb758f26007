package report

import (
	"context"
	"time"

	"callvault/internal/insight/rollup"
	"callvault/internal/practice"
)

// Figures sums the inbound calls in a range.
func (r *Reader) Figures(ctx context.Context, in Range) (total Figures, err error) {
	now, all := r.now(), &tally{days: map[practice.Date]*Figures{}}
	turn := atOnce
	if in.isHeavy(now) {
		turn = r.RunHeavy
	}
	sums, err := r.openSums(ctx, nil, now, turn)
	if err != nil {
		return total, err
	}
	err = sums.add(ctx, in.Stretches(now), func(int32) *tally { return all })
	for _, day := range all.days {
		total.Merge(day)
	}
	return total, err
}

// Day is one site's present day so far.
type Day struct {
	Figures
	// HalfHours counts inbound calls in each half hour from the day's start until now.
	HalfHours []int64
	// Gaps is the times, oldest first, whose calls an incident may have cost.
	Gaps []practice.Period
}

// Today returns each site's present day, by site id. It is asked when calls have just changed, so it reads no rollup.
func (r *Reader) Today(ctx context.Context, sites []practice.Site) (map[int32]Day, error) {
	now, in := r.now(), Range{Sites: sites, TodayOnly: true}
	coverage, err := r.Coverage(ctx, in)
	if err != nil {
		return nil, err
	}
	counted := make(map[int32]*Day, len(sites))
	for i, site := range sites {
		counted[site.ID] = &Day{HalfHours: make([]int64, now.Sub(site.Day(now).Start(site.Zone))/HalfHour+1), Gaps: coverage.Sites[i].gaps}
	}
	err = eachInbound(ctx, r.q, in.Stretches(now), now, func(c *inboundCall) {
		day := counted[c.site.ID]
		if day.count(c); !c.leftOut {
			// A provider's clock may run a little ahead of ours.
			day.HalfHours[min(int(c.startedAt.Sub(c.day.From)/HalfHour), len(day.HalfHours)-1)]++
		}
	})
	days := make(map[int32]Day, len(sites))
	for id, day := range counted {
		days[id] = *day
	}
	return days, err
}

// DayByHalfHour is one site's day, by the half hour on its own clock. A half hour that a clock change repeats holds both.
type DayByHalfHour [HalfHours]struct {
	Figures
	// People counts the different people who answered, as far as calls say who did.
	People int
}

// HalfHourly returns each site's days that had calls, by site id. Phones that share a name are one person.
func (r *Reader) HalfHourly(ctx context.Context, in Range, staff practice.Names) (map[int32]map[practice.Date]*DayByHalfHour, error) {
	now, days := r.now(), map[int32]map[practice.Date]*DayByHalfHour{}
	sums, err := r.openSums(ctx, nil, now, r.RunHeavy)
	if err != nil {
		return nil, err
	}
	// A site at a time, since a tally for each day is large.
	for _, s := range in.Stretches(now) {
		tallies := map[practice.Date]*tally{}
		err := sums.addByDay(ctx, []rollup.Stretch{s}, tallies)
		if err != nil {
			return nil, err
		}
		days[s.Site.ID] = map[practice.Date]*DayByHalfHour{}
		for date, t := range tallies {
			if len(t.days) > 0 {
				days[s.Site.ID][date] = t.byHalfHour(date.Weekday(), staff)
			}
		}
	}
	return days, nil
}

func (t *tally) byHalfHour(weekday time.Weekday, staff practice.Names) *DayByHalfHour {
	day, byPerson := &DayByHalfHour{}, map[string]halfHourSet{}
	for id, when := range t.answering {
		byPerson[staff.Key(id)] |= when
	}
	for i := range day {
		day[i].Figures = t.week[weekday][i]
		for _, when := range byPerson {
			day[i].People += int(when >> i & 1)
		}
	}
	return day
}
