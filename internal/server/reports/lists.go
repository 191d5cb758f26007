package reports

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/insight/callback"
	"callvault/internal/insight/summary"
	"callvault/internal/server"
	"callvault/internal/server/callbacks"
	"callvault/internal/server/format"
	"callvault/web/templates"
	pages "callvault/web/templates/reports"
)

const callersPath = "/reports/callers"

// callerList is the callers behind one figure.
type callerList struct{ unreached, title, which string }

var callerLists = map[summary.Counted]callerList{
	summary.AllCallers: {"", "Different callers", "in all"},
	summary.Unreached:  {"1", "Callers who never got through", "who never got through"},
	summary.RungBack:   {string(summary.RungBack), "Callers who never got through, and were rung back", "who were rung back"},
	summary.StillOwed:  {string(summary.StillOwed), "Callers who never got through, and are still on the list", "who are still on the list"},
}

func (l callerList) filter() []string {
	if l.unreached == "" {
		return nil
	}
	return []string{"unreached", l.unreached}
}

// opensCallers links a figure to the n callers that it counts.
func (q query) opensCallers(text string, n int64, counted summary.Counted) templates.Value {
	l := callerLists[counted]
	return templates.Opening(text, n, q.url(callersPath, l.filter()...), "Open "+templates.CountOf(n, "caller")+" "+l.which)
}

// readListQuery reads the report that a list belongs to, and the page of the list that is wanted.
func (h *Handlers) readListQuery(r *http.Request, v auth.Viewer) (q query, list callbacks.Query, err error) {
	if q, err = h.readQuery(r, v); err == nil {
		list, err = callbacks.ReadQuery(h.Server, r, v)
	}
	return q, list, err
}

// callersPage lists the callers behind a report's "Different callers" or "Never got through".
func (h *Handlers) callersPage(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	q, list, err := h.readListQuery(r, v)
	if err != nil {
		return err
	}
	unreached, err := server.Choice(list.Params, "unreached", []string{"1", string(summary.RungBack), string(summary.StillOwed)})
	if err != nil {
		return err
	}
	which, kept := summary.AllCallers, []string(nil)
	for counted, l := range callerLists {
		if l.unreached == unreached {
			which, kept = counted, l.filter()
		}
	}
	filter, err := h.summaries().Filter(r.Context(), q.question(q.Dates), which)
	if err != nil {
		return err
	}
	page, err := h.Reports.Callers(r.Context(), filter, list.Skip(), callbacks.PerPage)
	if err != nil {
		return err
	}

	title, calls := callerLists[which].title, templates.Value{Text: templates.CountOf(page.TotalCalls, "call")}
	if which == summary.Unreached {
		calls = q.set(nil).Opens(calls.Text, page.TotalCalls, "from these callers", kept...)
	}
	view := pages.CallersView{
		Frame: h.PageFrame(v, templates.SectionReports, title), BackURL: q.page(),
		Lede:  q.String() + " · " + q.where() + " · " + q.hours(),
		Total: page.Total, Count: templates.CountOf(page.Total, "caller"), Calls: calls, ShowAnswered: which == summary.AllCallers,
		Foot: callbacks.Foot(list.Page, int64(list.Skip()+len(page.Callers)) < page.Total, func(page int) string {
			return q.url(callersPath, append(kept, "page", strconv.Itoa(page))...)
		}),
	}
	for _, c := range page.Callers {
		site := list.Directory.Site(c.LastSiteID)
		last := c.LastAt.In(site.Zone)
		view.Rows = append(view.Rows, pages.Caller{
			URL: "/calls/" + c.LastID.String(), Number: format.Number(c.Number, format.PracticeLine(call.Call{SiteID: site.ID}, list.Directory)),
			Calls: c.Calls, Answered: c.Answered, Day: format.Day(last, q.now.In(site.Zone)), Time: last.Format("15:04"), Site: site.Name,
		})
	}
	if len(view.Rows) == 0 {
		view.Foot.Empty = templates.Empty{Title: "No callers here", Advice: "Choose other dates or sites in the report.", LinkText: "Back to the report", LinkURL: view.BackURL}
	}
	return server.Render(w, r, http.StatusOK, pages.Callers(view))
}

func (h *Handlers) callbacksPage(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	q, list, err := h.readListQuery(r, v)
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
		Frame: h.PageFrame(v, templates.SectionReports, "Call-backs: "+group.words), BackURL: q.in(callersView).page(),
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
		if v.Scope.Allows(c.Attempts[0].SiteID) {
			row.URL = "/calls/" + row.Call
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
