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
}
