package reports

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/insight/callback"
	"callvault/internal/insight/report"
	"callvault/internal/practice/daynote"
	"callvault/internal/server"
	"callvault/internal/server/calls"
	"callvault/internal/server/format"
	"callvault/web/templates"
	pages "callvault/web/templates/reports"
)

// period is one period's figures, and the query whose links open them.
type period struct {
	report.Period
	query     query
	week      *report.Week
	callbacks callback.Delays
}

func (p period) all() calls.Set { return p.query.set(&p.Figures) }

// comparison is a report: the period asked for, and the one before.
type comparison struct {
	period
	before   period
	dayNotes []daynote.Note
	// callersLater means that the different callers have not been counted.
	callersLater bool
}

func (c comparison) periods() report.Comparison {
	return report.Comparison{Period: c.Period, Before: c.before.Period}
}

// callersAtOnceMost is how many calls a page may read for its different callers before it is sent. With more, those figures follow it.
const callersAtOnceMost = 40_000

func (h *Handlers) compare(ctx context.Context, q query) (c comparison, err error) {
	question := q.question(q.Dates)
	question.NamedBy, question.SkipCallers = q.directory, true
	var both report.Comparison
	var callbacks [2]callback.Delays
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		both, err = h.Reports.Compare(groupCtx, question, q.today)
		return err
	})
	group.Go(func() error {
		for i, days := range []report.Dates{q.Dates, q.Before(q.today)} {
			fates, err := h.Callbacks.FatesIn(groupCtx, h.Reports, q.question(days))
			if err != nil {
				return err
			}
			callbacks[i] = fates.Delays()
		}
		return nil
	})
	if err := group.Wait(); err != nil {
		return c, err
	}
	periodOf := func(p report.Period, callbacks callback.Delays) period {
		return period{Period: p, query: q.over(p.Dates), week: p.Week(float64(q.goal) / 100), callbacks: callbacks}
	}
	c = comparison{period: periodOf(both.Period, callbacks[0]), before: periodOf(both.Before, callbacks[1])}
	if c.dayNotes, err = daynote.Between(ctx, h.DB, q.sites, q.From, q.To); err != nil {
		return c, err
	}
	if c.callersLater = !q.allCallers && c.Inbound()+c.before.Inbound() > callersAtOnceMost; c.callersLater {
		return c, nil
	}
	if c.DistinctCallers, err = h.Reports.CountCallers(ctx, question); err != nil {
		return c, err
	}
	c.before.DistinctCallers, err = h.Reports.CountCallers(ctx, q.question(c.before.Dates))
	return c, err
}

func (h *Handlers) page(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	q, err := h.readQuery(r, v)
	if err != nil && !q.today.IsZero() {
		return h.refusePeriod(w, r, v, q, err)
	}
	if err != nil {
		return err
	}
	c, err := h.compare(r.Context(), q)
	if err != nil {
		return err
	}
	now := q.now.In(server.HomeSite(h.Practice.Current(), q.sites).Zone)
	view := pages.View{
		Frame: h.PageFrame(v, templates.SectionReports, "Report for "+q.String()),
		Lede:  q.where() + " · " + q.hours() + " · As at " + now.Format("15:04:05 MST, 2 Jan 2006"), Form: q.form(), Trust: c.trust(),
		FiguresURL: q.url("/reports.csv"), CallsURL: q.calls().At("/calls.csv"),
		LeftOut: c.leftOut(), DayNotes: c.dayNotesCard(),
	}
	if c.Inbound() > 0 {
		c.fill(&view)
	} else if c.LeftOut > 0 {
		view.Empty = &templates.Empty{Title: "Every call in this period is left out", Advice: "They are all from numbers that are marked as not a patient. Open them above, or choose other dates."}
	} else if view.Empty, err = h.emptyAdvice(r.Context(), q); err != nil {
		return err
	}
	return server.Render(w, r, http.StatusOK, pages.Report(view))
}

// emptyAdvice leads from a period with no calls to one that has some, as after an import of old ones.
func (h *Handlers) emptyAdvice(ctx context.Context, q query) (*templates.Empty, error) {
	filter := report.Filter{Range: report.Range{Sites: q.sites, To: q.today}, Direction: call.Inbound, Ignored: new(false)}
	page, err := h.Reports.Calls(ctx, filter, report.Cursor{}, 1)
	if err != nil || len(page.Calls) == 0 {
		return &templates.Empty{Title: "No calls yet", Advice: "A report appears here with the first call to these sites, or once their past calls are imported."}, err
	}
	newest := page.Calls[0]
	month := report.MonthOf(h.Practice.Current().Site(newest.SiteID).Day(newest.StartedAt))
	advice := &templates.Empty{Title: "No calls are on record for this period", Advice: "Choose other dates, sites or hours."}
	if month != q.Dates {
		advice.LinkText, advice.LinkURL = "Show "+month.String()+", which has the latest call", q.over(month).url("/reports")
	}
	return advice, nil
}

func (c comparison) fill(view *pages.View) {
	view.Before, view.Caution = c.before.query.String(), strings.Join(c.cautions(), " ")
	if view.Headlines = c.stats(period.headlines); c.callersLater {
		view.CallersURL = c.query.url("/reports", "callers", "1") + "#report-callers"
	} else {
		view.Callers = c.stats(period.callerStats)
	}
	view.Outcomes, view.Bands, view.Callbacks = c.outcomes(), c.bands(), c.callbackView()
	view.TrendUnit, view.Volume, view.Level = c.charts()
	view.Heat, view.Tables = c.heat(), c.tables()
	view.Definitions = slices.Concat(format.Definitions(c.query.question(c.query.Dates).Range, c.query.now,
		"Inbound", "Offered", "Wait", "Service level", "Abandon rate", "Mean wait", "Median and 90th percentile", "Callers", "Never got through",
	), []templates.Definition{
		{Term: "Time to call back", Meaning: "From the end of a caller’s first unanswered call until the practice reached them or left a message. Callers who had to ring again have no such time."},
	}, standingDefinitions)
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
	earlier, known, alike := of(c.before), c.before.HasData(), c.periods().CountsComparable()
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

// lackNote is empty unless the period's totals leave out some site's days.
func (p period) lackNote(other period) string {
	var sites []string
	for _, s := range p.SitesLackingDays(other.Period) {
		sites = append(sites, s.Site.Name+" ("+templates.CountOf(s.UnheardDays(), "open day")+")")
	}
	if len(sites) == 0 || !p.HasData() {
		return ""
	}
	return "The totals leave out days with no data at " + strings.Join(format.FirstFew(sites, calls.GapSitesShown, "and %d more"), ", ") + "."
}

func (c comparison) cautions() []string {
	var notes []string
	switch {
	case !c.before.HasData():
		notes = append(notes, "There is no data for the period before, so nothing is compared.")
	case c.periods().LacksDays():
		notes = append(notes, "Some days in these two periods have no data, so only rates and waits are compared.")
	case c.Unfinished():
		notes = append(notes, "Today is not over, so only rates and waits are compared.")
	case c.query.Len() != c.before.query.Len():
		notes = append(notes, fmt.Sprintf("This period has %d days, and the one before has %d.", c.query.Len(), c.before.query.Len()))
	}
	if note := c.lackNote(c.before); note != "" {
		notes = append(notes, note)
	}
	if c.Standing() == report.Gap {
		notes = append(notes, "This period has a known gap, so its counts may be too low.")
	}
	if c.before.Standing() == report.Gap {
		notes = append(notes, "The period before has a known gap, so its counts may be too low.")
	}
	return append(notes, c.figureNotes()...)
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

// refusePeriod answers dates that give no report with the form, as it was filled in, and what to change.
func (h *Handlers) refusePeriod(w http.ResponseWriter, r *http.Request, v auth.Viewer, q query, refused error) error {
	advice := templates.Empty{Title: "There is no report for these dates", Advice: server.ProblemOf(refused).Detail}
	if errors.Is(refused, report.ErrDatesReversed) {
		swapped := q
		swapped.From, swapped.To = q.To, q.From
		advice = calls.ReversedDatesAdvice(q.From, q.To, swapped.url("/reports"))
	}
	q.From, q.To = q.today, q.today.AddDays(-1) // so that no period is marked as the present one
	form := q.form()
	form.From, form.To = r.URL.Query().Get("from"), r.URL.Query().Get("to")
	return server.Render(w, r, http.StatusBadRequest, pages.Report(pages.View{
		Frame: h.PageFrame(v, templates.SectionReports, "Report"), Lede: q.where() + " · " + q.hours(), Form: form, Empty: &advice,
	}))
}
