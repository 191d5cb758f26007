package rota

// This file says what happened in each past half hour, and which of them a forecast may learn from.

import (
	"context"
	"slices"
	"time"

	"callvault/internal/insight/report"
	"callvault/internal/practice"
)

// history is one site's past days. A day of which nothing is known is absent.
type history map[practice.Date]*[report.HalfHours]past

// past is one half hour that is over.
type past struct {
	report.Figures
	people int
	open   time.Duration
	// doubtful means that calls may be missing, or that a clock change made the half hour come twice.
	doubtful bool
}

// demand is the calls that wanted a person, or may have.
func (p *past) demand() int64 { return p.Inbound() - p.Menu }

// speaksFor reports whether the half hour is a fair guide to one that is open for so long.
func (p *past) speaksFor(open time.Duration) bool { return !p.doubtful && open > 0 && p.open >= open }

func (p Planner) readHistory(ctx context.Context, own report.SiteCoverage, days report.Dates, staff practice.Names) (history, error) {
	site := own.Site
	counted, err := p.Reports.HalfHourly(ctx, report.Range{Sites: []practice.Site{site}, From: days.From, To: days.To}, staff)
	if err != nil {
		return nil, err
	}
	h, unknown := history{}, own.Unknown()
	for date := days.From; !date.After(days.To); date = date.AddDays(1) {
		// Before its first call, a site's silence is as likely a phone system that is not yet connected.
		if own.Standing(date) == report.NoData || own.FirstCallDay.IsZero() || own.FirstCallDay.After(date) {
			continue
		}
		whole := date.Whole(site.Zone)
		open, lost, length := openOn(site, date), byHalfHour(whole, unknown, site.Zone), byHalfHour(whole, practice.Periods{whole}, site.Zone)
		day, calls := new([report.HalfHours]past), counted[site.ID][date]
		for i := range day {
			day[i] = past{open: open[i], doubtful: lost[i] > 0 || length[i] > report.HalfHour}
			if calls != nil {
				day[i].Figures, day[i].people = calls[i].Figures, calls[i].People
			}
		}
		h[date] = day
	}
	return h, nil
}

// openOn is how long the site is open in each half hour of a day, closures allowed for.
func openOn(site practice.Site, date practice.Date) [report.HalfHours]time.Duration {
	whole := date.Whole(site.Zone)
	return byHalfHour(whole, slices.Collect(site.Openings(whole.From, whole.To)), site.Zone)
}

// byHalfHour is how much of some periods falls in each half hour of a day's clock.
func byHalfHour(day practice.Period, periods practice.Periods, zone *time.Location) (sums [report.HalfHours]time.Duration) {
	for _, p := range periods {
		if p.Within(day).Empty() {
			continue
		}
		for at := day.From; at.Before(day.To); at = at.Add(report.HalfHour) {
			if part := p.Within(practice.Period{From: at, To: at.Add(report.HalfHour)}); !part.Empty() {
				hour, minute, _ := at.In(zone).Clock()
				sums[hour*2+minute/30] += part.To.Sub(part.From)
			}
		}
	}
	return sums
}

// like returns the half hours, among some days, that are a fair guide to one on a weekday.
func (h history) like(days report.Dates, weekday time.Weekday, halfHour int, open time.Duration) (found []*past) {
	for date := days.From.AddDays(int(weekday-days.From.Weekday()+7) % 7); !date.After(days.To); date = date.AddDays(7) {
		if day := h[date]; day != nil && day[halfHour].speaksFor(min(open, report.HalfHour)) {
			found = append(found, &day[halfHour])
		}
	}
	return found
}
