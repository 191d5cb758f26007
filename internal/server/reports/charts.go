package reports

import (
	"fmt"
	"slices"
	"time"

	"callvault/internal/insight/report"
	"callvault/internal/insight/summary"
	"callvault/internal/server/calls"
	"callvault/web/templates"
)

// trendStep is one column of the charts.
type trendStep struct {
	templates.Column
	now    calls.Set
	before *report.Figures
	blank  bool // nothing is known of it
}

func (c comparison) daySteps() (steps []trendStep, unit string) {
	q := c.query
	spans, unit := q.elapsed().Steps()
	shift := report.DaysBetween(q.From, c.before.query.From)
	for _, d := range spans {
		now := c.Over(d)
		before := c.before.Over(report.Dates{From: d.From.AddDays(shift), To: d.To.AddDays(shift)})
		layout := "2 Jan"
		if unit == "month" {
			layout = "Jan 06"
		} else if len(spans) <= 7 {
			layout = "Mon 2"
		}
		steps = append(steps, trendStep{
			Column: templates.Column{
				Label: d.From.Start(time.UTC).Format(layout), Title: q.short(d) + " (" + standingBadge(now.Standing).Text + ")",
				Shaded: now.Troubled, Note: c.dayNotesOver(d),
			},
			now: q.over(d).set(&now.Figures), before: &before.Figures, blank: now.Standing == report.NoData,
		})
	}
	return steps, unit
}

// halfHourSteps is for a report of one day.
func (c comparison) halfHourSteps() []trendStep {
	weekday := c.query.From.Weekday()
	earlier := c.before.week[c.before.query.From.Weekday()]
	steps := make([]trendStep, report.HalfHours)
	for i := range steps {
		slot := &c.week[weekday][i]
		steps[i] = trendStep{
			Column: templates.Column{Label: summary.ClockTime(i), Title: summary.ClockTime(i), Shaded: slot.Troubled},
			now:    c.query.set(&slot.Figures, "slot", summary.ClockTime(i)), before: &earlier[i].Figures,
			blank: slot.Typical == nil && slot.Inbound() == 0,
		}
	}
	return steps
}

func (c comparison) charts() (unit string, volume, level templates.Chart) {
	steps, unit := c.daySteps()
	if len(steps) == 1 {
		c.addWeeks()
		steps, unit = c.halfHourSteps(), "half hour"
	}
	series := func(label string, tone templates.Tone, stroke templates.Stroke, value func(trendStep) *float64) templates.Series {
		s := templates.Series{Label: label, Tone: tone, Stroke: stroke}
		for _, step := range steps {
			s.Values = append(s.Values, value(step))
		}
		return s
	}
	volume = templates.Chart{
		ID: "volume-chart", Label: "Calls by " + unit + " and outcome. The table below has the figures.",
		Format: func(v float64) string { return templates.Count(int64(v)) },
	}
	for _, outcome := range calls.FilterOutcomes {
		if badge := outcomeBadge(outcome); c.Count(outcome) > 0 {
			volume.Series = append(volume.Series, series(badge.Text, badge.Tone, templates.Bars,
				func(s trendStep) *float64 { return new(float64(s.now.Count(outcome))) }))
		}
	}
	level = templates.Chart{
		ID: "level-chart", Label: "The share of calls answered in time, and of callers who hung up, by " + unit + ". Day by day has the figures.",
		Top: 1, Goal: float64(c.query.goal) / 100, Format: func(v float64) string { return templates.Percent(&v) },
		Series: []templates.Series{
			series("Answered in time", templates.Busy, templates.Line, func(s trendStep) *float64 { return s.now.ServiceLevel() }),
			series(hungUp, templates.Bad, templates.Line, func(s trendStep) *float64 { return s.now.AbandonRate() }),
		},
	}
	if c.before.ServiceLevel() != nil {
		level.Series = slices.Insert(level.Series, 1,
			series("In time, before", templates.Vague, templates.Dashed, func(s trendStep) *float64 { return s.before.ServiceLevel() }))
	}
	for _, step := range steps {
		volume.Columns = append(volume.Columns, step.column(step.now.InboundLink(), "calls"))
		level.Columns = append(level.Columns, step.column(step.now.ServiceLevelLink(), "within target"))
	}
	return unit, volume, level
}

func (s trendStep) column(v templates.Value, words string) templates.Column {
	column := s.Column
	if column.URL = v.URL; v.Text != "" && !s.blank {
		column.Title = fmt.Sprintf("%s: %s %s", s.Title, v.Text, words)
	}
	return column
}
