package server_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"callvault/internal/access/auth"
	"callvault/internal/practice"
	"callvault/internal/sim"
	"callvault/internal/vault"
)

// leadsTo sends a search, and returns the address of its result.
func (c client) leadsTo(path, field, typed string) string {
	c.t.Helper()
	r := c.post(path, formOf(field, typed))
	if r.status != http.StatusSeeOther {
		c.t.Fatalf("%s for %q: %d %s", path, typed, r.status, visibleWords(r.body))
	}
	return r.header.Get("Location")
}

func TestEveryIDThatIsShownFindsItsThingInEverySearch(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	id := recordID(c.northAnswered)
	const leg = "CA77770000000000000000000000001234"
	body := "CallbackSource=call-progress-events&CallStatus=no-answer&Direction=outbound-dial&CallSid=" + leg + "&ParentCallSid=" + c.northAnswered.ID
	if err := sim.Send(t.Context(), c.twilio, sim.Webhook{Body: func() []byte { return []byte(body) }}); err != nil {
		t.Fatal(err)
	}
	c.Settle()
	var event int64
	var key string
	if err := c.Pool.QueryRow(t.Context(), "SELECT id, event_key FROM events WHERE strpos(event_key, $1) > 0", leg).Scan(&event, &key); err != nil {
		t.Fatal(err)
	}
	callPage, eventPage := "/calls/"+id, fmt.Sprint("/vault/", event)
	c.admin.get(callPage)
	c.admin.get(eventPage)
	c.admin.get("/calls/" + recordID(c.southAnswered))
	c.AddUser("south@example.org", auth.Manager, c.south)
	outsider := stranger(t, c.App).signedInAs("south@example.org")

	for typed, line := range map[string]string{
		id: "call " + id, strings.ToUpper(id): "call " + id, c.Address + callPage: "call " + id, " " + c.northAnswered.ID + " ": "call " + id, leg: "call " + id,
		key: fmt.Sprint("event ", event), fmt.Sprint(event): fmt.Sprint("event ", event), fmt.Sprint("Event ", event): fmt.Sprint("event ", event),
	} {
		if got := c.admin.leadsTo("/calls", "id", typed); got != callPage {
			t.Errorf("the history takes %q to %s", typed, got)
		}
		wantWords(t, outsider.post("/calls", formOf("id", typed)), http.StatusNotFound, "None of the calls that you may see has that id")
		wantVaultPage(t, c.admin.get(c.admin.leadsTo("/vault", "call", typed)), http.StatusOK, `href="`+eventPage+`"`)
		lines := c.admin.get(c.admin.leadsTo("/settings/audit", "text", typed)).body
		if _, rows, _ := strings.Cut(lines, "<tbody"); !strings.Contains(rows, line) || typed != fmt.Sprint(event) && strings.Contains(rows, recordID(c.southAnswered)) {
			t.Errorf("the audit log, for %q: %s", typed, visibleWords(rows))
		}
	}
	if got := c.admin.leadsTo("/calls", "number", leg); got != callPage {
		t.Errorf("an id in the box for a number leads to %s", got)
	}
	wantWords(t, c.admin.post("/calls", formOf("id", "CA404404404404")), http.StatusNotFound, "None of the calls that you may see has that id")
	if got := c.admin.leadsTo("/settings/audit", "text", "3125550142"); strings.Contains(got, "555") {
		t.Errorf("a caller's number got into %s", got)
	}
}

func TestASourceThatWasAddedAgainKeepsItsEvents(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	type list struct{ Events []struct{ ID int64 } }
	count := func(query string) int { return len(fetch[list](c.admin, "events?limit=1000&source=main"+query).Events) }
	all, ofCall := count(""), count("&call="+c.northAnswered.ID)
	c.Change(func(e *practice.Editor) error { return c.Sources.Remove(t.Context(), e, 1, c.clock.Now()) })
	c.AddSource("other", "twilio", "token")
	c.AddSource("main", "twilio", "token")
	if got, gotOfCall := count(""), count("&call="+c.northAnswered.ID); got != all || gotOfCall != ofCall || ofCall == 0 {
		t.Errorf("%d of %d events are found, and %d of a call's %d", got, all, gotOfCall, ofCall)
	}
	for name, want := range map[string]int{"main": all, "other": 0} {
		src, err := c.Sources.Find(t.Context(), c.Pool, name)
		if err != nil {
			t.Fatal(err)
		}
		batch, err := vault.Replay{SourceID: src.ID}.Next(t.Context(), c.Pool, vault.IDRange{UpToID: 10_000})
		if err != nil || len(batch.IDs) != want {
			t.Errorf("a replay of %s takes %d events, want %d (%v)", name, len(batch.IDs), want, err)
		}
	}
}
