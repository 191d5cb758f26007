package reports

import (
	"context"
	"math"
	"net/http"

	"callvault/internal/access/auth"
	"callvault/internal/insight/callback"
	"callvault/internal/insight/report"
	"callvault/internal/insight/summary"
	"callvault/internal/practice/daynote"
	"callvault/internal/server/calls"
	"callvault/web/templates"
)

// period is one period's figures, and the query whose links open them.
type period struct {
	report.Period
	query     query
	week      *report.Week    // only after addWeeks
	callbacks callback.Delays // only after addCallbacks
	reach     summary.Reach   // only after readWhole
}

func (p period) all() calls.Set { return p.query.set(&p.Figures) }

// comparison is a report: the period asked for, and the earlier one.
type comparison struct {
	period
	before   period
	summary  *summary.Summary
	dayNotes []daynote.Note
}

func (h *Handlers) summaries() summary.Reader {
	return summary.Reader{Reports: h.Reports, Callbacks: h.Callbacks}
}

func (q query) summaryQuestion() summary.Question {
	return summary.Question{Query: q.question(q.Dates), Goal: q.goal, LastYear: q.kept.Get("against") == lastYear, Now: q.now, Today: q.today}
}

// compare reads what every view needs. With `named`, it counts queues and people too.
func (h *Handlers) compare(ctx context.Context, q query, detail report.Detail, named bool) (c comparison, err error) {
	question := q.summaryQuestion()
	if question.Detail = detail; named {
		question.NamedBy = q.directory
	}
	if c.summary, err = h.summaries().ReadQuick(ctx, question); err != nil {
		return c, err
	}
	c.period = period{Period: c.summary.Period, query: q}
	c.before = period{Period: c.summary.Before, query: q.over(c.summary.Before.Dates)}
	c.dayNotes, err = daynote.Between(ctx, h.DB, q.sites, q.From, q.To)
	return c, err
}

func (c *comparison) addWeeks() {
	goal := float64(c.query.goal) / 100
	c.week, c.before.week = c.Week(goal), c.before.Week(goal)
}

func (h *Handlers) addCallbacks(ctx context.Context, c *comparison) error {
	for _, p := range []*period{&c.period, &c.before} {
		fates, err := h.Callbacks.FatesIn(ctx, h.Reports, p.query.question(p.Dates))
		if err != nil {
			return err
		}
		p.callbacks = fates.Delays()
	}
	return nil
}

// readWhole reads all that a file of figures holds.
func (h *Handlers) readWhole(r *http.Request, v auth.Viewer) (c comparison, err error) {
	q, err := h.readQuery(r, v)
	if err != nil {
		return c, err
	}
	ctx := r.Context()
	if c, err = h.compare(ctx, q, report.FullDetail, true); err != nil {
		return c, err
	}
	c.addWeeks()
	for _, p := range []*period{&c.period, &c.before} {
		if p.reach, err = h.summaries().Reach(ctx, q.question(p.Dates)); err != nil {
			return c, err
		}
	}
	c.summary.Reach = new(c.reach)
	err = h.addCallbacks(ctx, &c)
	return c, err
}

// stat is a figure, and the number that its change is worked out from: one of the three.
type stat struct {
	templates.Stat
	count   *int64
	rate    *float64
	seconds *float64
	way     better // of a rate
}

// stats sets a period's figures against those of the period before.
func (c comparison) stats(of func(period) []stat) []templates.Stat {
	var list []templates.Stat
	earlier, known, alike := of(c.before), c.before.HasData(), c.summary.CountsComparable()
	for i, s := range of(c.period) {
		switch before := earlier[i]; {
		case !known:
		case s.count != nil && !alike:
			s.Before = before.Value
		case s.count != nil:
			s.Before, s.Change = before.Value, change(report.CountChange(*s.count, *before.count), asPercent, neitherBetter)
		case s.rate != nil:
			s.Before, s.Change = before.Value, change(report.RateChange(s.rate, before.rate), asPoints, s.way)
		default:
			s.Before, s.Change = before.Value, change(report.WaitChange(s.seconds, before.seconds), asSpan, lowerBetter)
		}
		list = append(list, s.Stat)
	}
	return list
}

// asShown drops the seconds that spellDelay does, so that a change is that between the figures on the page.
func asShown(seconds *float64) *float64 {
	if seconds == nil || *seconds < 600 {
		return seconds
	}
	return new(math.Floor(*seconds/60) * 60)
}

// spellDelay writes a time that may run to days, or nothing when it is unknown.
func spellDelay(seconds *float64) string {
	if seconds == nil {
		return ""
	}
	return asSpan(*seconds)
}
