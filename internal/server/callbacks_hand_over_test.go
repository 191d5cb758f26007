package server_test

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"testing"

	"callvault/internal/access/auth"
)

func TestASiteThatHandsACallerOverLearnsNothingMore(t *testing.T) {
	t.Parallel()
	w := newWalk(t)
	id := recordID(w.own.call)
	sender := stranger(t, w.App).bearing(w.AddToken("sender", auth.Manager, w.north))
	receiver := stranger(t, w.App).bearing(w.AddToken("Fardesk", auth.Manager, w.south))
	record := func(who client, form ...string) {
		t.Helper()
		wantStatus(t, fmt.Sprint(form), who.post("/callbacks", formOf(append(form, "call", id, "do", "record")...)), http.StatusSeeOther)
	}
	farSide := regexp.MustCompile(`Fardesk|Farnote`)
	senderSeesNothing := func() {
		t.Helper()
		for _, path := range []string{
			"/callbacks?keep=" + id, "/callbacks?show=later", "/callbacks/closed", "/reports/callbacks", "/calls/" + id, "/caller?call=" + id,
			"/api/v1/callbacks", "/api/v1/caller?number=" + url.QueryEscape(w.own.call.Patient),
		} {
			if got := sender.get(path); got.status != http.StatusOK || farSide.MatchString(got.body) {
				t.Errorf("%s gives the sender a %d with %q", path, got.status, farSide.FindString(got.body))
			}
		}
	}

	record(sender, "outcome", "handed_over", "to", fmt.Sprint("site:", w.south.ID), "note", "registered with you")
	wantWords(t, receiver.get("/callbacks"), http.StatusOK, "registered with you")
	wantWords(t, sender.post("/callbacks", formOf("call", id, "do", "claim")), http.StatusConflict, "handed to another site")
	record(receiver, "outcome", "no_answer", "note", "Farnote")
	senderSeesNothing()
	record(receiver, "outcome", "spoke", "note", "Farnote")
	senderSeesNothing()
	wantWords(t, receiver.get("/caller?call="+id), http.StatusOK, "Farnote")
}
