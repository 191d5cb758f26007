package reports

// This file holds the named periods, and the one form that chooses a report.

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"callvault/internal/insight/report"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/reports"
)

// How many of each kind of period the form offers.
const (
	monthsOffered   = 24
	quartersOffered = 8
	yearsOffered    = 3
)

const monthLayout = "2006-01"

// namedPeriod is a value of `period`.
type namedPeriod struct {
	name, label string
	dates       report.Dates
}

func recentPeriods(today practice.Date) []namedPeriod {
	yesterday, monday := today.AddDays(-1), today.AddDays(-int(today.Weekday()+6)%7)
	return []namedPeriod{
		{"today", "Today", report.Dates{From: today, To: today}},
		{"yesterday", "Yesterday", report.Dates{From: yesterday, To: yesterday}},
		{"7-days", "Last 7 days", report.Dates{From: today.AddDays(-6), To: today}},
		{"last-week", "Last week", report.Dates{From: monday.AddDays(-7), To: monday.AddDays(-1)}},
		{"last-month", "Last month", report.MonthOf(report.MonthOf(today).From.AddDays(-1))},
	}
}

func monthAt(day practice.Date) namedPeriod {
	month := report.MonthOf(day)
	return namedPeriod{day.Start(time.UTC).Format(monthLayout), month.String(), month}
}

func quarterAt(day practice.Date) namedPeriod {
	d := report.QuarterOf(day)
	return namedPeriod{fmt.Sprintf("%d-Q%d", day.Year, d.To.Month/3), fmt.Sprintf("%.3s to %.3s %d", d.From.Month, d.To.Month, day.Year), d}
}

func yearAt(day practice.Date) namedPeriod {
	return namedPeriod{strconv.Itoa(day.Year), strconv.Itoa(day.Year), report.YearOf(day)}
}

func readPeriod(name string, today practice.Date) (report.Dates, error) {
	known := recentPeriods(today)
	digits, _, _ := strings.Cut(name, "-")
	if january, err := time.Parse("2006", digits); err == nil {
		for _, month := range report.YearOf(practice.DateOf(january)).Months() {
			known = append(known, monthAt(month.From), quarterAt(month.From), yearAt(month.From))
		}
	}
	i := slices.IndexFunc(known, func(p namedPeriod) bool { return p.name == name })
	if i < 0 {
		return report.Dates{}, server.BadParam("period", "give a month, quarter or year such as 2026-02, 2026-Q1 or 2026, or today, yesterday, 7-days, last-week or last-month")
	}
	return known[i].dates, known[i].dates.Check(today)
}

// latest lists the newest n periods of one kind, and the report's own however old it is.
func (q query) latest(n int, at func(practice.Date) namedPeriod) (all []namedPeriod) {
	for p := at(q.today); len(all) < n; p = at(p.dates.From.AddDays(-1)) {
		all = append(all, p)
	}
	if own := at(q.From); !slices.Contains(all, own) {
		all = append(all, own)
	}
	return all
}

func (q query) form() pages.Form {
	f := pages.Form{
		From: q.From.String(), To: q.To.String(), SitesLabel: "All sites", Region: q.region,
		Hours: templates.Choice{Chosen: q.kept.Get("hours"), Options: hoursOptions},
		Goal:  templates.Choice{Chosen: strconv.Itoa(q.goal), Options: templates.Options(goals, func(goal string) string { return goal + "% in time" })},
		Against: templates.Choice{Chosen: q.kept.Get("against"), Options: []templates.Option{
			{Label: "Period before"}, {Value: lastYear, Label: "A year earlier"},
		}},
	}
	var ticked []string
	for _, site := range q.inScope {
		tick := templates.SiteTick{Slug: site.SlugOrUnassigned(), Name: site.Name}
		if tick.Ticked = slices.Contains(q.kept["site"], tick.Slug); tick.Ticked {
			ticked = append(ticked, site.Name)
			f.SitesLabel = strings.Join(ticked, ", ")
		}
		f.Sites = append(f.Sites, tick)
	}
	f.Kept = slices.DeleteFunc([]templates.Option{{Label: "view", Value: q.view}, {Label: "sort", Value: q.order}}, func(o templates.Option) bool { return o.Value == "" })

	offer := func(label string, periods []namedPeriod) {
		group := pages.PeriodGroup{Label: label}
		for _, p := range periods {
			group.Options = append(group.Options, templates.Option{Value: p.name, Label: p.label})
			if p.dates == q.Dates && f.Period == "" {
				f.Period = p.name
			}
		}
		f.Periods = append(f.Periods, group)
	}
	offer("Recent", recentPeriods(q.today))
	offer("Quarters", q.latest(quartersOffered, quarterAt))
	offer("Years", q.latest(yearsOffered, yearAt))
	offer("Months", q.latest(monthsOffered, monthAt))
	return f
}
