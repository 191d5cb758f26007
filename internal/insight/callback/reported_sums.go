package callback

// This file gives a report its call-back figures: from rollups where there are any, and by the fold elsewhere.

import (
	"context"
	"time"

	"callvault/internal/insight/report"
	"callvault/internal/insight/rollup"
	"callvault/internal/practice"
)

// countedStates is the states in which a report may find a case, in the order in which rollups store them.
var countedStates = [...]State{Waiting, CalledBack, GotThrough, Closed, Expired, Erased, Withheld}

// Fates is what became of some cases. Unlike Delays it adds up, so that sites can be joined into regions.
type Fates struct {
	cases  [len(countedStates)]int
	delays []time.Duration
}

func (f *Fates) count(c Case) {
	for i, state := range countedStates {
		if c.State == state {
			f.cases[i]++
		}
	}
	if delay, ok := c.Delay(); ok {
		f.delays = append(f.delays, delay)
	}
}

func (f *Fates) encode() (e rollup.Encoder) {
	for _, n := range f.cases {
		e.Int(int64(n))
	}
	e.Int(int64(len(f.delays)))
	for _, delay := range f.delays {
		e.Int(delay.Microseconds())
	}
	return e
}

func (f *Fates) decode(d *rollup.Decoder) {
	for i := range f.cases {
		f.cases[i] += int(d.Int())
	}
	for range d.Len() {
		f.delays = append(f.delays, time.Duration(d.Int())*time.Microsecond)
	}
}

// SiteFates has an entry for each site of a report, by its id.
type SiteFates map[int32]*Fates

// FatesIn counts the cases that Reported lists, at a cost that does not grow with them.
func (s *Service) FatesIn(ctx context.Context, reports *report.Reader, q report.Query) (SiteFates, error) {
	r, all := s.reader(), SiteFates{}
	for _, site := range q.Sites {
		all[site.ID] = &Fates{}
	}
	view, err := rollup.Open(ctx, r.q, Rollups(), r.now)
	if err != nil {
		return nil, err
	}
	rest, err := view.Read(ctx, q.Stretches(r.now), func(of rollup.Stretch, d *rollup.Decoder) {
		d.Part(report.Keeps(q.Open, true), all[of.Site.ID].decode)
		d.Part(report.Keeps(q.Open, false), all[of.Site.ID].decode)
	})
	if err != nil {
		return nil, err
	}
	return all, r.eachCase(ctx, reports, rest, q.Open, func(c Case) { all[c.SiteID].count(c) })
}

// eachCase visits the cases that began in some stretches of whole days, in the reports' own turn.
func (r reader) eachCase(ctx context.Context, reports *report.Reader, wanted []rollup.Stretch, open *bool, visit func(Case)) error {
	// A fold reads its callers over the span of all its periods, so only those of the same days go together.
	alike := map[report.Dates][]rollup.Stretch{}
	for _, s := range wanted {
		days := report.Dates{From: s.Site.Day(s.From), To: s.Site.Day(s.To)}
		alike[days] = append(alike[days], s)
	}
	for _, stretches := range alike {
		for step := range report.Steps(stretches, r.now) {
			chosen := beginnings(step, open)
			if err := reports.RunHeavy(ctx, func() error { return r.rowsAround(ctx, chosen.periods, chosen.only(visit)) }); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c Case) inHours(site *practice.Site) bool { return site.OpenAt(c.Attempts[0].StartedAt) }
