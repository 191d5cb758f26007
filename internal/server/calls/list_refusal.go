package calls

import (
	"errors"
	"net/http"

	"callvault/internal/access/auth"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/internal/server/format"
	"callvault/web/templates"
	pages "callvault/web/templates/calls"
)

// refuseHistory answers filters that give no list with the form, as it was filled in, and what to change.
// It returns any other error as it is.
func (s *Handlers) refuseHistory(w http.ResponseWriter, r *http.Request, v auth.Viewer, q historyQuery, directory *practice.Directory, refused error) error {
	p := server.ProblemOf(refused)
	if p.Status != http.StatusBadRequest && !errors.Is(refused, errSearchEnded) {
		return refused
	}
	form := q.form(directory.InScope(v.Scope))
	form.From, form.To, form.Periods = q.address.Get("from"), q.address.Get("to"), nil
	advice := templates.Empty{Title: "These filters cannot be used", Advice: p.Detail, LinkText: "Clear the filters", LinkURL: "/calls"}
	switch {
	case errors.Is(refused, errSearchEnded):
		advice = templates.Empty{Title: p.Title, Advice: p.Detail}
	case errors.Is(refused, report.ErrDatesReversed):
		advice = ReversedDatesAdvice(q.From, q.To, q.address.Between(q.To, q.From).page())
	case errors.Is(refused, server.ErrWaitsReversed):
		advice = templates.Empty{
			Title: "“Wait from” is more than “Wait up to”", Advice: "No wait can be both. Change one of them under More filters.",
			LinkText: "Swap them", LinkURL: q.address.With("wait_min", form.WaitMax).With("wait_max", form.WaitMin).page(),
		}
	}
	return server.Render(w, r, p.Status, pages.Calls(pages.CallsView{
		Frame: s.PageFrame(v, templates.SectionCalls, q.title()), Filter: form, Empty: advice,
	}))
}

func ReversedDatesAdvice(from, to practice.Date, swappedURL string) templates.Empty {
	return templates.Empty{
		Title: "From is after To", Advice: "Choose a From date that is on or before the To date.",
		LinkText: "Show " + format.Date(to) + " to " + format.Date(from), LinkURL: swappedURL,
	}
}
