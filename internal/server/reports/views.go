package reports

// This file lists the report's tabs. Each works out only what it shows.

import (
	"context"
	"slices"

	"callvault/internal/insight/report"
	"callvault/internal/server/format"
	"callvault/web/templates"
	pages "callvault/web/templates/reports"
)

// The values of `view`. The summary has none.
const (
	daysView    = "days"
	hoursView   = "hours"
	waitsView   = "waits"
	callersView = "callers"
	peopleView  = "people"
)

type tab struct {
	key, label string
	terms      []string // of report.Definitions
}

var tabs = []tab{
	{"", "Summary", []string{"Inbound", "Offered", "Wait", "Service level", "Abandon rate", "Never got through"}},
	{daysView, "Day by day", []string{"Inbound", "Offered", "Service level", "Abandon rate", "Mean wait"}},
	{hoursView, "Time of day", []string{"Inbound", "Offered", "Service level"}},
	{waitsView, "Outcomes and waits", []string{"Inbound", "Offered", "Wait", "Mean wait", "Median and 90th percentile"}},
	{callersView, "Callers and call-backs", []string{"Callers", "Never got through"}},
	{peopleView, "Queues and people", []string{"Inbound", "Offered", "Service level", "Abandon rate", "Mean wait"}},
}

func viewKeys() (keys []string) {
	for _, t := range tabs[1:] {
		keys = append(keys, t.key)
	}
	return keys
}

// detail is the least from which the view can be drawn. A single day's charts are by half hour.
func (q query) detail() report.Detail {
	switch {
	case q.view == hoursView, q.view == waitsView, q.elapsed().Len() == 1:
		return report.FullDetail
	case q.view == "":
		return report.SlotsDetail
	}
	return report.DaysDetail
}

// plainTerms gives the page's word for a figure, with the one that the API and the files use.
var plainTerms = map[string]string{
	"Inbound": "Calls", "Service level": "Answered in time (service level)", "Abandon rate": hungUp + " (abandon rate)",
	"Mean wait": "Average wait", "Median and 90th percentile": "Half, and 9 in 10",
}

var callbackTime = templates.Definition{
	Term: "Time to call back", Meaning: "From the end of a caller’s first unanswered call until the practice reached them or left a message. Callers who had to ring again have no such time.",
}

func (q query) definitions(in report.Range, terms []string) []templates.Definition {
	list := format.Definitions(in, q.now, terms...)
	for i, d := range list {
		if plain, renamed := plainTerms[d.Term]; renamed {
			list[i].Term = plain
		}
	}
	if q.view == callersView {
		list = append(list, callbackTime)
	}
	return append(list, standingDefinitions...)
}

func (h *Handlers) fill(ctx context.Context, c comparison, view *pages.View) (err error) {
	q := c.query
	for _, t := range tabs {
		view.Tabs = append(view.Tabs, templates.Period{Label: t.label, URL: q.in(t.key).page(), Current: t.key == q.view})
		if t.key == q.view {
			view.Definitions = q.definitions(c.summary.Question.Range, t.terms)
		}
	}
	view.Tabs = append(view.Tabs, templates.Period{Label: "Rota", URL: q.rotaURL()})
	if q.view != "" && c.summary.HasGap() {
		view.Warning = "Calls may be missing from these figures."
	}

	switch q.view {
	case daysView:
		unit, volume, level := c.charts()
		view.Charts = []pages.TitledChart{{Title: "Calls by " + unit, Chart: volume}, {Title: "Answered in time by " + unit, Chart: level}}
		view.Tables, view.DayNotes = []pages.Table{c.byDay()}, c.dayNotesCard()
	case hoursView:
		c.addWeeks()
		view.Heat = new(c.heat())
	case waitsView:
		view.Stats, view.Pair = c.stats(period.waitStats), []pages.Table{c.outcomes(), c.bands()}
	case callersView:
		if err := h.addCallbacks(ctx, &c); err != nil {
			return err
		}
		view.Callbacks = c.callbackView()
		view.Callers, err = h.callersOrLink(ctx, c)
	case peopleView:
		view.Tables = slices.DeleteFunc([]pages.Table{c.byQueue(), c.byPerson()}, func(t pages.Table) bool { return len(t.Rows) == 0 })
	default:
		view.Summary, view.Leagues, view.DayNotes = c.summaryView(), c.leagues(), c.dayNotesCard()
		if view.Summary.Callers, err = h.callersOrLink(ctx, c); err == nil {
			view.Months, err = h.monthsOrLink(ctx, q)
		}
	}
	return err
}
