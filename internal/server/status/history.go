package status

import (
	"context"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"callvault/internal/insight/trust"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/vault"
	"callvault/web/templates"
	pages "callvault/web/templates/status"
)

// period is a length of time that the charts can cover.
type period struct {
	name, label string
	step        time.Duration
	steps       int
	layout      string // of the axis
}

var periods = []period{
	{"1h", "Last hour", time.Minute, 60, "15:04"},
	{"24h", "24 hours", 30 * time.Minute, 48, "15:04"},
	{"7d", "7 days", 3 * time.Hour, 56, "Mon 2"},
	{"30d", "30 days", 12 * time.Hour, 60, "2 Jan"},
}

// query is what the page's address chooses.
type query struct {
	period period
	page   int // of incidents, from 1
}

func readQuery(values url.Values) (query, error) {
	q := query{period: periods[1], page: 1}
	if name := values.Get("period"); name != "" {
		i := slices.IndexFunc(periods, func(p period) bool { return p.name == name })
		if i < 0 {
			return q, refusal.Invalid("period must be 1h, 24h, 7d or 30d.")
		}
		q.period = periods[i]
	}
	if text := values.Get("incidents"); text != "" {
		page, err := strconv.ParseUint(text, 10, 16)
		if err != nil || page == 0 {
			return q, refusal.Invalid("incidents must be a page number from 1 to 65535.")
		}
		q.page = int(page)
	}
	return q, nil
}

func (q query) url(fragment string) string {
	values := url.Values{"period": {q.period.name}}
	if q.page > 1 {
		values.Set("incidents", strconv.Itoa(q.page))
	}
	return (&url.URL{Path: "/status", RawQuery: values.Encode(), Fragment: fragment}).String()
}

// ending is the period's steps up to the one under way, which begin at round times on now's clock.
func (p period) ending(now time.Time) practice.Period {
	_, seconds := now.Zone()
	offset := time.Duration(seconds) * time.Second
	end := now.Add(offset).Truncate(p.step).Add(p.step - offset)
	return practice.Period{From: end.Add(-time.Duration(p.steps) * p.step), To: end}
}

func (h *Handlers) readVaultHistory(ctx context.Context, q query, words wording) (pages.VaultHistoryView, error) {
	span := q.period.ending(words.now)
	steps, err := vault.ReadHistory(ctx, h.DB, span.From, q.period.step, q.period.steps)
	if err != nil {
		return pages.VaultHistoryView{}, err
	}
	incidents, err := trust.IncidentsDuring(ctx, h.DB, span)
	if err != nil {
		return pages.VaultHistoryView{}, err
	}
	past := vaultHistory{words, q.period, steps, incidents}
	view := pages.VaultHistoryView{
		Note:   "Each column is " + templates.Span(q.period.step) + ", for all sources together.",
		Charts: []pages.TitledChart{past.traffic(), past.replies(), past.depth(), past.age()},
		Rows:   past.rows(),
	}
	for _, p := range periods {
		view.Periods = append(view.Periods, templates.Period{Label: p.label, URL: query{p, q.page}.url("history"), Current: p == q.period})
	}
	return view, nil
}

// vaultHistory draws the vault's recent past.
type vaultHistory struct {
	wording
	period    period
	steps     []vault.Step
	incidents []trust.Incident
}

// stepMeasure is one thing that is charted. Its value is nil where there is none.
type stepMeasure struct {
	known func(vault.Step) bool
	value func(vault.Step) *float64
	spell func(float64) string
}

func stepSampled(s vault.Step) bool { return s.Sampled > 0 }

func spellStepCount(v float64) string { return templates.Count(int64(v)) }

func spellStepMillis(v float64) string {
	if v == 0 {
		return "0 ms"
	}
	return strings.Replace(spellLatency(time.Duration(v*float64(time.Millisecond))), ".0 ", " ", 1)
}

func spellStepSeconds(v float64) string {
	if v < 3600 {
		return templates.Span(time.Duration(v) * time.Second)
	}
	return fmt.Sprintf("%.1f h", v/3600)
}

func stepCount(known func(vault.Step) bool, count func(vault.Step) int64) stepMeasure {
	return stepMeasure{known, func(s vault.Step) *float64 { return new(float64(count(s))) }, spellStepCount}
}

var (
	chartDeliveries = stepCount(vault.Step.Counted, vault.Step.Deliveries)
	chartAccepted   = stepCount(vault.Step.Counted, func(s vault.Step) int64 { return s.Accepted })
	chartRepeated   = stepCount(vault.Step.Counted, func(s vault.Step) int64 { return s.Repeated })
	chartRejected   = stepCount(vault.Step.Counted, func(s vault.Step) int64 { return s.Rejected })
	chartRefused    = stepCount(vault.Step.Counted, func(s vault.Step) int64 { return s.Refused })
	chartDepth      = stepCount(stepSampled, func(s vault.Step) int64 { return s.Depth })
	chartLiveDepth  = stepCount(stepSampled, func(s vault.Step) int64 { return s.LiveDepth })

	chartAge = stepMeasure{stepSampled, func(s vault.Step) *float64 { return new(s.Age.Seconds()) }, spellStepSeconds}
	chartP99 = stepMeasure{vault.Step.Counted, func(s vault.Step) *float64 {
		if p99 := s.Replies.Quantile(0.99); p99 > 0 {
			return new(float64(p99) / float64(time.Millisecond))
		}
		return nil
	}, spellStepMillis}
)

func (m stepMeasure) at(s vault.Step) *float64 {
	if !m.known(s) {
		return nil
	}
	return m.value(s)
}

// text is empty for unknown.
func (m stepMeasure) text(s vault.Step) string {
	if v := m.at(s); v != nil {
		return m.spell(*v)
	}
	return ""
}

func (h vaultHistory) series(m stepMeasure, label string, tone templates.Tone, stroke templates.Stroke) templates.Series {
	s := templates.Series{Label: label, Tone: tone, Stroke: stroke}
	for _, step := range h.steps {
		s.Values = append(s.Values, m.at(step))
	}
	return s
}

func (h vaultHistory) worst(m stepMeasure) (highest float64, found bool) {
	for _, step := range h.steps {
		if v := m.at(step); v != nil {
			highest, found = max(highest, *v), true
		}
	}
	return highest, found
}

func (h vaultHistory) chart(id, title string, m stepMeasure, series ...templates.Series) pages.TitledChart {
	c := pages.TitledChart{Title: title, Summary: "Nothing measured", Chart: templates.Chart{ID: id, Format: m.spell, Series: series}}
	if highest, found := h.worst(m); found {
		c.Summary = "At most " + m.spell(highest)
	}
	c.Label = title + ". " + c.Summary + ". The table below has the figures."
	for _, step := range h.steps {
		column := templates.Column{
			Label: step.From.In(h.now.Location()).Format(h.period.layout), Title: h.minute(step.From) + ": ", Unknown: !m.known(step), Shaded: h.troubled(step),
		}
		switch text := m.text(step); {
		case column.Unknown:
			column.Title += "not known"
		case text == "":
			column.Title += "no replies"
		default:
			column.Title += text + h.partly(step)
		}
		c.Columns = append(c.Columns, column)
	}
	return c
}

// partly says so when a step was measured for only some of its time. The minute under way may not be yet.
func (h vaultHistory) partly(s vault.Step) string {
	if minutes := int(min(h.period.step, h.now.Sub(s.From)) / time.Minute); s.Sampled < minutes {
		return fmt.Sprintf(" (backlog seen in %d of %d minutes)", s.Sampled, minutes)
	}
	return ""
}

func (h vaultHistory) troubled(s vault.Step) bool {
	return slices.ContainsFunc(h.incidents, func(i trust.Incident) bool {
		return i.Code.BannerAt(i.SiteID) && i.StartedAt.Before(s.From.Add(h.period.step)) && (i.EndedAt.IsZero() || i.EndedAt.After(s.From))
	})
}

func (h vaultHistory) traffic() pages.TitledChart {
	return h.chart("traffic-chart", "Deliveries", chartDeliveries,
		h.series(chartAccepted, "Accepted", templates.Busy, templates.Bars), h.series(chartRepeated, "Repeated", templates.Held, templates.Bars),
		h.series(chartRejected, "Rejected", templates.Warn, templates.Bars), h.series(chartRefused, "Answered 503", templates.Bad, templates.Bars))
}

func (h vaultHistory) replies() pages.TitledChart {
	return h.chart("reply-chart", "Reply p99", chartP99, h.series(chartP99, "99 replies in 100 were faster", templates.Busy, templates.Line))
}

func (h vaultHistory) depth() pages.TitledChart {
	return h.chart("depth-chart", "Backlog depth", chartDepth,
		h.series(chartDepth, "All waiting events", templates.Vague, templates.Dashed), h.series(chartLiveDepth, "Live events", templates.Busy, templates.Line))
}

func (h vaultHistory) age() pages.TitledChart {
	c := h.chart("age-chart", "Backlog age", chartAge, h.series(chartAge, "Longest wait for a worker", templates.Busy, templates.Line))
	// The scale has four steps, each a whole number of minutes or hours once seconds would not fit beside it.
	highest, _ := h.worst(chartAge)
	for _, unit := range []float64{60, 3600} {
		if highest > 2*unit/3 {
			c.Top = 4 * unit * math.Ceil(highest/unit/4)
		}
	}
	return c
}

// rows is the charts as a table, newest first, without the steps of which nothing is known.
func (h vaultHistory) rows() (rows []pages.VaultHistoryRow) {
	for _, step := range slices.Backward(h.steps) {
		if !step.Counted() {
			continue
		}
		row := pages.VaultHistoryRow{From: h.minute(step.From), Note: h.partly(step)}
		for _, m := range []stepMeasure{chartAccepted, chartRepeated, chartRejected, chartRefused, chartP99, chartDepth, chartLiveDepth, chartAge} {
			row.Figures = append(row.Figures, m.text(step))
		}
		rows = append(rows, row)
	}
	return rows
}
