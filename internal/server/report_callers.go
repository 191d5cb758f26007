package server

import (
	"net/http"
	"strconv"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/web/templates"
)

const callersPath = "/reports/callers"

// opensCallers links a figure to the n callers that it counts.
func (q reportQuery) opensCallers(text string, n int64, which string, filter ...string) templates.Value {
	v := templates.Value{Text: text}
	if n > 0 {
		v.URL, v.Opens = q.url(callersPath, filter...), "Open "+countOf(n, "caller", "callers")+" "+which
	}
	return v
}

// callersPage lists the callers behind a report's "Different callers" or "Never got through".
func (s *Server) callersPage(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	q, err := s.readReportQuery(r, v)
	if err != nil {
		return err
	}
	list, err := s.readCallbackQuery(r, v)
	if err != nil {
		return err
	}
	unreached, err := apiChoice(list.apiParams, "unreached", []string{"1"})
	if err != nil {
		return err
	}
	filter := report.Filter{Range: q.question(q.Dates).Range, Open: q.open, Unreached: unreached != ""}
	page, err := s.Reports.Callers(r.Context(), filter, list.skip(), callbacksPerPage)
	if err != nil {
		return err
	}

	title, calls := "Different callers", templates.Value{Text: countOf(page.TotalCalls, "call", "calls")}
	var kept []string
	if filter.Unreached {
		title, kept = "Callers who never got through", []string{"unreached", "1"}
		calls = q.set(nil).opens(calls.Text, page.TotalCalls, "from these callers", kept...)
	}
	view := templates.ReportCallersView{
		Frame: s.pageFrame(v, templates.SectionReports, title), BackURL: q.url("/reports") + "#report-callers",
		Lede:  q.String() + " · " + q.where() + " · " + q.hours(),
		Total: page.Total, Count: countOf(page.Total, "caller", "callers"), Calls: calls, ShowAnswered: !filter.Unreached,
		Foot: callbackFoot(list.page, int64(list.skip()+len(page.Callers)) < page.Total, func(page int) string {
			return q.url(callersPath, append(kept, "page", strconv.Itoa(page))...)
		}),
	}
	for _, c := range page.Callers {
		site := list.directory.Site(c.LastSiteID)
		last := c.LastAt.In(site.Zone)
		view.Rows = append(view.Rows, templates.ReportCaller{
			URL: "/calls/" + c.LastID.String(), Number: spellNumber(c.Number, practiceLine(call.Call{SiteID: site.ID}, list.directory)),
			Calls: c.Calls, Answered: c.Answered, Day: spellDay(last, q.now.In(site.Zone)), Time: last.Format("15:04"), Site: site.Name,
		})
	}
	if len(view.Rows) == 0 {
		view.Foot.Empty = templates.Empty{Title: "No callers here", Advice: "Choose other dates or sites in the report.", LinkText: "Back to the report", LinkURL: view.BackURL}
	}
	return render(w, r, http.StatusOK, templates.ReportCallers(view))
}
