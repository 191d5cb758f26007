package report

import (
	"math"
	"slices"
	"time"

	"callvault/internal/call"
	"callvault/internal/insight/insightdb"
	"callvault/internal/practice"
)

const (
	// HalfHours is how many half hours a wall clock shows in a day.
	HalfHours = 48
	// HalfHour is the step of the week's grid.
	HalfHour = 30 * time.Minute

	halfHourS = int64(HalfHour / time.Second)
	dayS      = HalfHours * halfHourS
)

// siteSlot is one half hour of one site's week, such as Mondays at 08:30.
type siteSlot struct {
	Figures
	// times counts how often it came round with nothing missing, and the next two
	// the calls of those times only. An average over an outage would be too calm.
	times, inbound, demand int64
	troubled, missing      bool
}

// siteCounter places one site's calls on its own clock.
type siteCounter struct {
	SiteFigures
	clock    wallClock
	targets  []Target
	open     *bool
	openings practice.Periods
	from     int64  // when its days begin
	averaged []bool // whether each half hour since then counts towards averages
}

func newSiteCounter(coverage SiteCoverage, open *bool, now time.Time) *siteCounter {
	site, span := coverage.Site, coverage.span
	s := &siteCounter{
		SiteFigures: SiteFigures{Site: site, week: new([7][HalfHours]siteSlot)},
		clock:       wallClock{zone: site.Zone}, targets: targetsOf(site), open: open, from: span.From.Unix(),
	}
	s.lastTargetS = s.targetAt(span.To.Unix() - 1).TargetS
	if open != nil {
		// A day more, since a provider's clock may be ahead of ours.
		s.openings = s.openings.Plus(slices.Collect(site.Openings(span.From, span.To.AddDate(0, 0, 1)))...)
	}
	// Real half hours, so a 25-hour day has one of them twice and a 23-hour day lacks one.
	for from := span.From; from.Before(practice.Earlier(span.To, now)); from = from.Add(HalfHour) {
		p := practice.Period{From: from, To: from.Add(HalfHour)}
		averaged := false
		if open == nil || *open && s.openings.Overlaps(p) || !*open && !s.openings.Covers(p) {
			slot, missing := s.slot(s.clock.read(from.Unix())), coverage.missing.Overlaps(p)
			slot.troubled, slot.missing = slot.troubled || coverage.troubled.Overlaps(p), slot.missing || missing
			if averaged = !missing && !coverage.unheard.Overlaps(p) && !p.To.After(now); averaged {
				slot.times++
			}
		}
		s.averaged = append(s.averaged, averaged)
	}
	return s
}

func (s *siteCounter) slot(at wallTime) *siteSlot { return &s.week[at.weekday()][at.halfHour()] }

func (s *siteCounter) targetAt(unix int64) *Target {
	i := len(s.targets) - 1
	for i > 0 && unix < s.targets[i].Since.Unix() {
		i--
	}
	return &s.targets[i]
}

func (s *siteCounter) wants(start int64) bool {
	return s.open == nil || *s.open == s.openings.Overlaps(practice.Period{From: time.Unix(start, 0), To: time.Unix(start, 1)})
}

func (s *siteCounter) count(start int64, at wallTime, one *insightdb.CallsTallyRow) {
	slot := s.slot(at)
	slot.add(one)
	if i := (start - s.from) / halfHourS; i < int64(len(s.averaged)) && s.averaged[i] && one.Outcome != string(ignored) {
		if slot.inbound++; one.Outcome != string(call.Menu) {
			slot.demand++
		}
	}
}

func (s *siteCounter) total() SiteFigures {
	for day := range s.week {
		for i := range s.week[day] {
			s.Merge(&s.week[day][i].Figures)
		}
	}
	return s.SiteFigures
}

// wallClock reads a zone's clock. It keeps the offset until that changes, since
// looking one up for each call would cost more than counting the call.
type wallClock struct {
	zone             *time.Location
	from, to, offset int64
}

// wallTime is the seconds since a wall clock read midnight on 1 January of the year 1, a Monday.
type wallTime int64

func (c *wallClock) read(unix int64) wallTime {
	if unix < c.from || unix >= c.to {
		t := time.Unix(unix, 0).In(c.zone)
		_, offset := t.Zone()
		from, to := t.ZoneBounds()
		if c.from, c.to, c.offset = from.Unix(), to.Unix(), int64(offset)-earliest.Unix(); to.IsZero() {
			c.to = math.MaxInt64
		}
	}
	return wallTime(unix + c.offset)
}

func (t wallTime) day() int64            { return int64(t) / dayS }
func (t wallTime) halfHour() int64       { return int64(t) % dayS / halfHourS }
func (t wallTime) weekday() time.Weekday { return time.Weekday((t.day() + 1) % 7) }

func (t wallTime) date() practice.Date {
	return practice.DateOf(time.Unix(int64(t)+earliest.Unix(), 0).UTC())
}
