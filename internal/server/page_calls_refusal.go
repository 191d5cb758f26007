package server

import (
	"errors"
	"net/http"

	"callvault/internal/access/auth"
	"callvault/internal/practice"
	"callvault/web/templates"
)

// refuseHistory answers filters that give no list with the form, as it was filled in, and what to change.
// It returns any other error as it is.
func (s *Server) refuseHistory(w http.ResponseWriter, r *http.Request, v auth.Viewer, q historyQuery, directory *practice.Directory, refusal error) error {
	p := problemOf(refusal)
	if p.status != http.StatusBadRequest && !errors.Is(refusal, errSearchEnded) {
		return refusal
	}
	form := q.form(directory.InScope(v.Scope))
	form.From, form.To, form.Periods = q.address.get("from"), q.address.get("to"), nil
	advice := templates.Empty{Title: "These filters cannot be used", Advice: p.detail, LinkText: "Clear the filters", LinkURL: "/calls"}
	switch {
	case errors.Is(refusal, errSearchEnded):
		advice = templates.Empty{Title: p.title, Advice: p.detail}
	case errors.Is(refusal, errDatesReversed):
		advice = reversedDatesAdvice(q.From, q.To, q.address.between(q.To, q.From).page())
	case errors.Is(refusal, errWaitsReversed):
		advice = templates.Empty{
			Title: "“Wait from” is more than “Wait up to”", Advice: "No wait can be both. Change one of them under More filters.",
			LinkText: "Swap them", LinkURL: q.address.with("wait_min", form.WaitMax).with("wait_max", form.WaitMin).page(),
		}
	}
	return render(w, r, p.status, templates.Calls(templates.CallsView{
		Frame: s.pageFrame(v, templates.SectionCalls, q.title()), Filter: form, Empty: advice,
	}))
}

func reversedDatesAdvice(from, to practice.Date, swappedURL string) templates.Empty {
	return templates.Empty{
		Title: "From is after To", Advice: "Choose a From date that is on or before the To date.",
		LinkText: "Show " + spellDate(to) + " to " + spellDate(from), LinkURL: swappedURL,
	}
}
