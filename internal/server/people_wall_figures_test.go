package server_test

import (
	"net/http"
	"net/url"
	"testing"
)

func TestADisplayLinkShowsOnlyTheFiguresChosen(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	form := func(show ...string) url.Values {
		return url.Values{"name": {"lobby"}, "role": {"display"}, "all_sites": {"1"}, "figures_offered": {"1"}, "show": show}
	}
	wantWords(t, o.it.post("/settings/tokens", form()), http.StatusBadRequest, "at least one figure")
	wantWords(t, o.it.post("/settings/tokens", form("weather")), http.StatusBadRequest, "not a figure")

	wall := o.handedOver(o.it.post("/settings/tokens", form("longest-wait", "owed")))
	o.it.wantPage("/settings/tokens", true, "Shows longest wait; owed a call")
	o.it.wantPage("/settings/audit", true, "showing longest-wait,owed")
	o.nobody.wantPage(wall, true, "Longest wait", "Owed a call")
	o.nobody.wantPage(wall, false, "Callers waiting", "On a call", "Answered", "Hung up")

	// The column's default is what a link from before the choice is given.
	if _, err := o.Pool.Exec(t.Context(), "UPDATE tokens SET figures = DEFAULT"); err != nil {
		t.Fatal(err)
	}
	o.nobody.wantPage(wall, true, "Callers waiting", "Longest wait", "who is free", "On a call", "Answered within", "Hung up")
	o.nobody.wantPage(wall, false, "Owed a call")
}
