package summary

import (
	"cmp"
	"context"
	"slices"

	"callvault/internal/insight/report"
	"callvault/internal/practice"
)

// A table by month has the period's own months, with earlier ones to make up the least.
const monthsLeast, monthsMost = 6, 12

// MonthTable is each site's whole months, up to the one in which a period ends.
type MonthTable struct {
	Months []report.Dates // oldest first, from the first that had a call
	Sites  []SiteMonths   // the most improved first
	// Judged is how many of the months a trend goes by. One that is not over counts only where
	// no trend could be given without it, or a day or two would decide who is improving.
	Judged int
}

// SiteMonths is one site's row. A month is Troubled if it has a known gap.
type SiteMonths struct {
	Site   practice.Site
	Months []report.Tally
	// Trend is the change in points from the first judged month with a service level to the last. It is nil without two.
	Trend *float64
}

func trendOf(months []report.Tally) *float64 {
	var levels []*float64
	for i := range months {
		if level := months[i].ServiceLevel(); level != nil {
			levels = append(levels, level)
		}
	}
	if len(levels) < 2 {
		return nil
	}
	return report.RateChange(levels[len(levels)-1], levels[0])
}

// ByMonth shows who is improving.
func (r Reader) ByMonth(ctx context.Context, q Question) (t MonthTable, err error) {
	months := q.Dates().UpTo(q.Today).Months()
	for len(months) < monthsLeast {
		months = slices.Insert(months, 0, report.MonthOf(months[0].From.AddDays(-1)))
	}
	months = months[max(len(months)-monthsMost, 0):]
	q.From, q.To, q.NamedBy, q.SkipCallers, q.Detail = months[0].From, months[len(months)-1].To, nil, true, report.DaysDetail
	a, err := r.Reports.Analyse(ctx, q.Query)
	if err != nil || a.Inbound() == 0 {
		return t, err
	}
	t.Months = months[slices.IndexFunc(months, func(month report.Dates) bool { return a.Over(month).Inbound() > 0 }):]
	if t.Judged = len(t.Months); t.Judged > 2 && !q.Today.After(q.To) {
		t.Judged--
	}
	for i := range a.Sites {
		site := &a.Sites[i]
		if site.Inbound() == 0 {
			continue
		}
		row := SiteMonths{Site: site.Site}
		for _, month := range t.Months {
			standing := report.NoData
			for day := month.From; !day.After(month.To); day = day.AddDays(1) {
				standing = report.Worse(standing, a.Coverage.Sites[i].Standing(day))
			}
			row.Months = append(row.Months, report.Tally{Figures: site.Over(month), Standing: standing, Troubled: standing == report.Gap})
		}
		row.Trend = trendOf(row.Months[:t.Judged])
		t.Sites = append(t.Sites, row)
	}
	none := new(-101.0)
	slices.SortStableFunc(t.Sites, func(a, b SiteMonths) int { return cmp.Compare(*cmp.Or(b.Trend, none), *cmp.Or(a.Trend, none)) })
	return t, nil
}
