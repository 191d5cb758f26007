package reports

import (
	"errors"
	"net/http"

	"callvault/internal/access/auth"
	"callvault/internal/insight/report"
	"callvault/internal/server"
	"callvault/internal/server/calls"
	"callvault/web/templates"
	pages "callvault/web/templates/reports"
)

// refusePeriod answers dates that give no report with the form, as it was filled in, and what to change.
func (s *Handlers) refusePeriod(w http.ResponseWriter, r *http.Request, v auth.Viewer, q reportQuery, refused error) error {
	advice := templates.Empty{Title: "There is no report for these dates", Advice: server.ProblemOf(refused).Detail}
	if errors.Is(refused, report.ErrDatesReversed) {
		swapped := q
		swapped.From, swapped.To = q.To, q.From
		advice = calls.ReversedDatesAdvice(q.From, q.To, swapped.url("/reports"))
	}
	q.From, q.To = q.today, q.today.AddDays(-1) // so that no period is marked as the present one
	form := q.form()
	form.From, form.To = r.URL.Query().Get("from"), r.URL.Query().Get("to")
	return server.Render(w, r, http.StatusBadRequest, pages.Report(pages.ReportView{
		Frame: s.PageFrame(v, templates.SectionReports, "Report"), Lede: q.where() + " · " + q.hours(), Form: form, Empty: &advice,
	}))
}
