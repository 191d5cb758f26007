package report

import (
	"context"
	"math"
	"slices"

	"callvault/internal/practice"
)

// Period is the analysis of some days, of which the last may not have ended.
type Period struct {
	*Analysis
	Dates Dates
	today practice.Date

	standing   Standing
	unfinished bool
}

// Comparison is a period beside the one before it.
type Comparison struct {
	Period
	Before Period
}

// CompareWith analyses the question's days, and some earlier ones.
func (r *Reader) CompareWith(ctx context.Context, q Query, before Dates, today practice.Date) (c Comparison, err error) {
	c.Period = Period{Dates: Dates{q.From, q.To}, today: today}
	c.unfinished = slices.ContainsFunc(q.Sites, func(site practice.Site) bool { return !site.Day(r.now()).After(q.To) })
	c.Before = Period{Dates: before, today: today}
	if c.Analysis, err = r.Analyse(ctx, q); err != nil {
		return c, err
	}
	q.From, q.To, q.NamedBy = c.Before.Dates.From, c.Before.Dates.To, nil
	if q.Detail == SlotsDetail { // The earlier period's half hours are only of use beside each site's usual week.
		q.Detail = DaysDetail
	}
	c.Before.Analysis, err = r.Analyse(ctx, q)
	if err != nil {
		return c, err
	}
	c.standing, c.Before.standing = c.Over(c.Elapsed()).Standing, c.Before.Over(c.Before.Elapsed()).Standing
	return c, nil
}

// Elapsed is the days that have begun.
func (p Period) Elapsed() Dates { return p.Dates.UpTo(p.today) }

// Standing is the worst of those days'.
func (p Period) Standing() Standing { return p.standing }

// HasData reports whether anything is known of any of them.
func (p Period) HasData() bool { return p.Standing() != NoData }

// Unfinished reports whether the last day is not over at some site.
func (p Period) Unfinished() bool { return p.unfinished }

// StandingRuns returns, for each standing, the runs of days that have it.
func (p Period) StandingRuns() map[Standing][]Dates {
	runs, days := map[Standing][]Dates{}, p.Elapsed()
	for day := days.From; !day.After(days.To); day = day.AddDays(1) {
		standing := p.Coverage.Standing(day)
		if own := runs[standing]; len(own) > 0 && own[len(own)-1].To.AddDays(1) == day {
			own[len(own)-1].To = day
		} else {
			runs[standing] = append(own, Dates{day, day})
		}
	}
	return runs
}

// SitesLackingDays returns the sites that have no data for some open days. One with none in either period is not in use.
func (p Period) SitesLackingDays(other Period) (sites []SiteCoverage) {
	for i, s := range p.Coverage.Sites {
		if (s.HasData() || other.Coverage.Sites[i].HasData()) && s.UnheardDays() > 0 {
			sites = append(sites, s)
		}
	}
	return sites
}

// LacksDays reports whether either period lacks days of all sites, or of one that has data on others.
func (c Comparison) LacksDays() bool {
	lacks := func(p, other Period) bool {
		return p.Coverage.Unheard(p.Elapsed()) || len(p.SitesLackingDays(other)) > 0
	}
	return lacks(c.Period, c.Before) || lacks(c.Before, c.Period)
}

// CountsComparable reports whether the two periods' counts can fairly be compared. Rates and waits always can.
func (c Comparison) CountsComparable() bool { return !c.Unfinished() && !c.LacksDays() }

// CountChange is how far a count has moved, as a share of what it was. It is nil if that was 0.
func CountChange(now, before int64) *float64 { return Ratio(now-before, before) }

// RateChange is in percentage points. It and WaitChange round first, so that the change
// is that between the figures as they are shown, and are nil if either is not known.
func RateChange(now, before *float64) *float64 { return roundedChange(now, before, 100) }

// WaitChange is in seconds.
func WaitChange(now, before *float64) *float64 { return roundedChange(now, before, 1) }

func roundedChange(now, before *float64, scale float64) *float64 {
	if now == nil || before == nil {
		return nil
	}
	return new(math.Round(*now*scale) - math.Round(*before*scale))
}
