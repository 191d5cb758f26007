package server

import (
	"errors"
	"net/http"

	"callvault/internal/access/auth"
	"callvault/web/templates"
)

// periodError refuses a report's dates, when the rest of its query is sound.
type periodError struct{ error }

func (e periodError) Unwrap() error { return e.error }

// refusePeriod answers dates that give no report with the form, as it was filled in, and what to change.
func (s *Server) refusePeriod(w http.ResponseWriter, r *http.Request, v auth.Viewer, q reportQuery, refusal periodError) error {
	advice := templates.Empty{Title: "There is no report for these dates", Advice: problemOf(refusal).detail}
	if errors.Is(refusal, errDatesReversed) {
		swapped := q
		swapped.From, swapped.To = q.To, q.From
		advice = reversedDatesAdvice(q.From, q.To, swapped.url("/reports"))
	}
	q.From, q.To = q.today, q.today.AddDays(-1) // so that no period is marked as the present one
	form := q.form()
	form.From, form.To = r.URL.Query().Get("from"), r.URL.Query().Get("to")
	return render(w, r, http.StatusBadRequest, templates.Report(templates.ReportView{
		Frame: s.pageFrame(v, templates.SectionReports, "Report"), Lede: q.where() + " · " + q.hours(), Form: form, Empty: &advice,
	}))
}
