package reports

// This file is the report's call-back figures, and the list that each of them opens.

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"callvault/internal/access/auth"
	"callvault/internal/insight/callback"
	"callvault/internal/server"
	"callvault/internal/server/callbacks"
	"callvault/internal/server/calls"
	"callvault/internal/server/format"
	"callvault/web/templates"
	pages "callvault/web/templates/reports"
)

const callbacksPath = "/reports/callbacks"

// callbackGroup is the rows behind one figure.
type callbackGroup struct {
	key, words string
	has        func(callback.Case) bool
}

func stateGroup(state callback.State, words string) callbackGroup {
	return callbackGroup{string(state), words, func(c callback.Case) bool { return c.State == state }}
}

var (
	owedGroup  = callbackGroup{"owed", "owed a call", callback.Case.Owed}
	timedGroup = callbackGroup{"timed", "with a time to call back", func(c callback.Case) bool {
		_, timed := c.Delay()
		return timed
	}}
	stateGroups = []callbackGroup{
		stateGroup(callback.CalledBack, "rung back"),
		stateGroup(callback.GotThrough, "got through by themselves"),
		stateGroup(callback.Closed, "closed by staff"),
		stateGroup(callback.Waiting, "still waiting"),
		stateGroup(callback.Erased, "erased while waiting"),
		stateGroup(callback.Expired, "never reached"),
	}
)

func (h *Handlers) callbackDelays(ctx context.Context, q query) (*callback.Delays, error) {
	cases, err := h.Callbacks.Reported(ctx, h.Reports, q.question(q.Dates))
	return new(callback.Summarize(cases)), err
}

func (g callbackGroup) opens(q query, text string, n int) templates.Value {
	return templates.Opening(text, n, q.url(callbacksPath, "show", g.key), fmt.Sprintf("Open %s: %s", templates.CountOf(n, "call-back"), g.words))
}

func (p period) callbackStats() []stat {
	d, owed := p.callbacks, ""
	if d.Owed > 0 { // Imported calls owe none, so a zero would be nothing to compare with.
		owed = templates.Count(d.Owed)
	}
	return []stat{
		{Stat: calls.StatOf("owed", "Owed a call", owedGroup.opens(p.query, owed, d.Owed)), count: new(int64(d.Owed))},
		{Stat: calls.StatOf("median_callback", "Median", timedGroup.opens(p.query, spellDelay(d.MedianS), d.Timed)), seconds: asShown(d.MedianS)},
		{Stat: calls.StatOf("p90_callback", "90th percentile", timedGroup.opens(p.query, spellDelay(d.P90S), d.Timed)), seconds: asShown(d.P90S)},
	}
}

func (c comparison) callbackView() pages.CallbackFigures {
	d := c.callbacks
	switch {
	case d == nil:
		return pages.CallbackFigures{
			Note:   "Not worked out, since tracing this many unanswered calls takes a few seconds.",
			AskURL: c.query.url("/reports", "callbacks", "1") + "#report-callbacks",
		}
	case d.Owed == 0:
		return pages.CallbackFigures{Note: "Nobody was owed a call. Imported calls and a provider’s old history do not count here."}
	}
	view := pages.CallbackFigures{Stats: c.stats(period.callbackStats)}
	for _, g := range stateGroups {
		if n := d.Count(callback.State(g.key)); n > 0 || g.key != string(callback.Erased) {
			view.Fates = append(view.Fates, templates.Stat{Key: g.key, Label: g.words, Value: g.opens(c.query, templates.Count(n), n)})
		}
	}
	return view
}

func (h *Handlers) callbacksPage(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	q, err := h.readQuery(r, v)
	if err != nil {
		return err
	}
	list, err := callbacks.ReadQuery(h.Server, r, v)
	if err != nil {
		return err
	}
	groups := append([]callbackGroup{owedGroup, timedGroup}, stateGroups...)
	i := slices.IndexFunc(groups, func(g callbackGroup) bool { return g.key == cmp.Or(list.Get("show"), owedGroup.key) })
	if i < 0 {
		return server.BadParam("show", "give owed, timed, called_back, got_through, closed, waiting, erased or expired")
	}
	group := groups[i]
	cases, err := h.Callbacks.Reported(r.Context(), h.Reports, q.question(q.Dates))
	if err != nil {
		return err
	}
	cases = slices.DeleteFunc(cases, func(c callback.Case) bool { return !group.has(c) })
	slices.SortFunc(cases, callback.Compare)

	rest := cases[min(list.Skip(), len(cases)):]
	view := pages.CallbacksView{
		Frame: h.PageFrame(v, templates.SectionReports, "Call-backs: "+group.words), BackURL: q.url("/reports") + "#report-callbacks",
		Lede:  templates.CountOf(len(cases), "call-back") + " · " + q.String() + " · " + q.where() + " · " + q.hours(),
		Total: len(cases),
		Foot: callbacks.Foot(list.Page, len(rest) > callbacks.PerPage, func(page int) string {
			return q.url(callbacksPath, "show", group.key, "page", strconv.Itoa(page))
		}),
	}
	for _, c := range rest[:min(len(rest), callbacks.PerPage)] {
		site := list.Directory.Site(c.SiteID)
		began := c.Attempts[0].StartedAt.In(site.Zone)
		row := pages.Callback{
			Call: c.ID().String(), Day: format.Day(began, q.now.In(site.Zone)), Time: began.Format("15:04"),
			Number: list.Caller(c), Site: site.Name, Attempts: len(c.Attempts), Fate: cmp.Or(list.WhyLeft(c, q.now), "Still on the list."),
		}
		if delay, timed := c.Delay(); timed {
			row.Delay = spellDelay(new(delay.Seconds()))
		}
		view.Rows = append(view.Rows, row)
	}
	if len(view.Rows) == 0 {
		view.Foot.Empty = templates.Empty{Title: "No call-backs here", Advice: "Choose other dates or sites in the report.", LinkText: "Back to the report", LinkURL: view.BackURL}
	}
	return server.Render(w, r, http.StatusOK, pages.Callbacks(view))
}
