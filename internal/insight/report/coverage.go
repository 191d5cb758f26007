package report

import (
	"context"
	"slices"
	"time"

	"callvault/internal/call"
	"callvault/internal/practice"
)

// Standing says how far one day's figures can be believed.
type Standing string

// The standings.
const (
	Gap         Standing = "gap"         // calls may be missing, and nothing has fetched them
	Provisional Standing = "provisional" // as webhooks told it; not checked against the provider's record
	Imported    Standing = "imported"    // nothing listened, and a file spans the day
	Reconciled  Standing = "reconciled"  // over, and the provider's record of all of it has been read
	NoData      Standing = "no_data"     // nothing listened and nothing was imported: unknown, not zero
)

// Standings lists them, with the one that speaks for several sites first.
var Standings = []Standing{Gap, Provisional, Imported, Reconciled, NoData}

// Label names a standing on a page.
func (s Standing) Label() string {
	return map[Standing]string{Gap: "Known gap", Provisional: "Provisional", Imported: "Imported", Reconciled: "Reconciled", NoData: "No data"}[s]
}

// Completeness says how complete the calls in a range are.
type Completeness struct {
	Sites     []SiteCoverage // in the range's order
	Incidents []Incident     // oldest first

	verdicts map[practice.Date]dayVerdict // only in an Analysis
}

// SiteCoverage is one site's days, oldest first and none later than its today.
// Where the range has no first day, they begin with the site's first call.
type SiteCoverage struct {
	Site practice.Site
	Days []DayStanding
	// SourceIDs is the sources that served the site on any of those days.
	SourceIDs []int32
	// FirstCallDay is zero if the site has never had a call, in the range or out of it.
	FirstCallDay practice.Date

	span     practice.Period  // the days, as instants
	troubled practice.Periods // by any incident
	missing  practice.Periods // by one that may have cost calls
	gaps     practice.Periods // the part of that which counts against a day
	unheard  practice.Periods // with neither a source nor a file
}

// DayStanding is one day on a site's own clock.
type DayStanding struct {
	Date     practice.Date
	Standing Standing
}

// Standing returns one day's standing, which is NoData outside the range.
func (s SiteCoverage) Standing(day practice.Date) Standing {
	if len(s.Days) == 0 {
		return NoData
	}
	if i := DaysBetween(s.Days[0].Date, day); i >= 0 && i < len(s.Days) {
		return s.Days[i].Standing
	}
	return NoData
}

// Standing returns the worst of one day's standings. Unassigned has no phones of
// its own to lose touch with, so it speaks only when no site can.
func (c Completeness) Standing(day practice.Date) Standing {
	if v, ok := c.verdicts[day]; ok {
		return v.standing
	}
	worst, unassigned := NoData, NoData
	for i := range c.Sites {
		s := &c.Sites[i]
		if standing := s.Standing(day); s.Site.ID == call.Unassigned {
			unassigned = standing
		} else {
			worst = Worse(worst, standing)
		}
	}
	if worst == NoData {
		return unassigned
	}
	return worst
}

// Worse returns the standing that speaks for both.
func Worse(a, b Standing) Standing {
	if a == b {
		return a
	}
	return Standings[min(slices.Index(Standings, a), slices.Index(Standings, b))]
}

// DaysBetween is how many days later `to` is than `from`.
func DaysBetween(from, to practice.Date) int {
	const day = 24 * 60 * 60
	unix := func(d practice.Date) int64 { return time.Date(d.Year, d.Month, d.Day, 0, 0, 0, 0, time.UTC).Unix() }
	return int((unix(to) - unix(from)) / day)
}

// Coverage tells the standing of each site's days in a range, and the incidents in it.
func (r *Reader) Coverage(ctx context.Context, in Range) (Completeness, error) {
	now := r.now()
	sites, outages, err := r.readSiteSources(ctx, in, now)
	if err != nil {
		return Completeness{}, err
	}
	var c Completeness
	for _, w := range sites {
		incidents := w.incidents(outages, now)
		c.Sites = append(c.Sites, w.cover(incidents, now))
		if w.site.ID != call.Unassigned {
			c.Incidents = append(c.Incidents, incidents...)
		}
	}
	c.Incidents = joinSites(c.Incidents)
	return c, nil
}

func (w *siteSources) cover(incidents []Incident, now time.Time) SiteCoverage {
	s := SiteCoverage{Site: w.site, span: w.span}
	if !w.sinceFirstCall.Empty() {
		s.FirstCallDay = w.site.Day(w.sinceFirstCall.From)
	}
	for _, incident := range incidents {
		s.troubled = s.troubled.Plus(incident.Period)
		if incident.Effect == Missing {
			s.missing = s.missing.Plus(incident.Period)
			s.gaps = s.gaps.Plus(incident.countedPeriods(w.site)...)
		}
	}
	if w.span.Empty() {
		return s
	}
	for _, f := range w.feeds {
		if !f.life.Within(w.span).Empty() {
			s.SourceIDs = append(s.SourceIDs, f.sourceID)
		}
	}
	first := w.site.Day(w.span.From)
	s.Days = make([]DayStanding, 0, DaysBetween(first, w.site.Day(w.span.To))+1)
	day := practice.Period{To: first.Start(w.site.Zone)}
	for date := first; day.To.Before(w.span.To); date = date.AddDays(1) {
		day = practice.Period{From: day.To, To: date.AddDays(1).Start(w.site.Zone)}
		unheard, partlyImported := w.unheard(date, day)
		standing := Provisional
		switch {
		case unheard.Covers(day):
			standing = NoData
		case s.gaps.Overlaps(day), partlyImported, slices.ContainsFunc(unheard, w.site.OpensIn):
			standing = Gap
		case !w.listening.Overlaps(day):
			standing = Imported
		case !day.To.After(now) && w.isSwept(day, anySource):
			standing = Reconciled
		}
		s.unheard = s.unheard.Plus(unheard...)
		s.Days = append(s.Days, DayStanding{date, standing})
	}
	return s
}
