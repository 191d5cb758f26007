package calls

import (
	"context"
	"strings"
	"unicode"

	"callvault/internal/access/auth"
	"callvault/internal/practice/patient"
	"callvault/internal/server"
)

// nameSearch is what the patient list makes of the history's search box.
type nameSearch struct {
	offered bool     // there is a list
	numbers []string // nil unless a name was typed
}

// takeName reads `number` as a patient's name if it is no number, and then takes it out of the parameters.
// Only the page's sealed search and its form come this way, so a name is never needed in an address.
func (h *Handlers) takeName(ctx context.Context, p server.Params, v auth.Viewer) (s nameSearch, err error) {
	list, err := patient.Current(ctx, h.DB)
	typed := p.Get("number")
	if _, notNumber := numberParam(p); err != nil || !list.Exists() || notNumber == nil || !strings.ContainsFunc(typed, unicode.IsLetter) {
		return nameSearch{offered: list.Exists()}, err
	}
	p.Del("number")
	s.offered = true
	s.numbers, err = patient.Numbers(ctx, h.DB, v.Scope, typed)
	return s, err
}

// nameAdvice is the same whether or not anyone has the name, so that a search tells only of calls.
func (q listQuery) nameAdvice() string {
	if q.TodayOnly {
		return "Only today’s calls were searched. Try just the last name, or their number: they may have rung from one that is not on the patient list."
	}
	return "Try just the last name, or their number: they may have rung from one that is not on the patient list."
}
