package server_test

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"callvault/internal/access/audit"
	"callvault/internal/testkit/apptest"
	"callvault/internal/vault"
	"callvault/internal/vault/vaultdb"
)

// holdRaw stores an event as a provider might have sent it, and returns its id.
func (c *clinic) holdRaw(t *testing.T, d vault.Delivery) int64 {
	t.Helper()
	_, err := vault.Hold(t.Context(), c.Pool, []vault.Event{{Delivery: d, SourceID: 1, Origin: vault.Webhook, ReceivedAt: c.clock.Now()}})
	if err != nil {
		t.Fatal(err)
	}
	id, err := vaultdb.New(c.Pool).EventNewestID(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return id
}

func wantVaultPage(t *testing.T, r reply, status int, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(r.body, word) {
			t.Errorf("the page lacks %q", word)
		}
	}
	if r.status != status {
		t.Errorf("status %d, want %d", r.status, status)
	}
}

var eventLink = regexp.MustCompile(`<a href="/vault/(\d+)">`)

func TestVaultShowsAnOutsidersBytesAsTextAndRecordsTheView(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	const markup = `</code><script>alert(1)</script>`
	const body = markup + "\x00\xff\r\n\u202e é"
	id := c.holdRaw(t, vault.Delivery{Method: "POST", URL: "http://h/hooks?x=%3Cscript%3E", Header: http.Header{"X-Odd": {markup}}, Body: []byte(body)})
	path, raw := fmt.Sprint("/vault/", id), fmt.Sprintf("/api/v1/events/%d/raw", id)

	page := c.admin.get(path)
	wantVaultPage(t, page, http.StatusOK, "X-Odd",
		"<span>"+html.EscapeString(markup)+`</span><mark>\x00\xff\x0d</mark><span>`+"\n"+`</span><mark>\xe2\x80\xae</mark><span> é</span>`)
	if strings.Contains(page.body, "<script>") {
		t.Error("the event's markup reached the page")
	}
	if file := c.admin.get(raw + "?download=1"); file.body != body || !strings.HasPrefix(file.header.Get("Content-Disposition"), "attachment") {
		t.Errorf("downloaded %q with %v", file.body, file.header)
	}
	apptest.Eventually(t, "both views in the audit log", func() bool {
		lines, _, err := audit.Search(t.Context(), c.Pool, audit.Filter{Action: "event.view", Actor: "clinic admin", Words: fmt.Sprint(id), Outcome: audit.Done}, 10)
		return err == nil && len(lines) == 2
	})

	large := c.holdRaw(t, vault.Delivery{Method: "POST", URL: "/", Header: http.Header{"Callvault-Erased": {"2026-03-03T12:00:00Z"}}, Body: []byte(strings.Repeat("[", 1<<20))})
	page = c.admin.get(fmt.Sprint("/vault/", large))
	if wantVaultPage(t, page, http.StatusOK, "Only the first 65,536", "no longer as they were received"); len(page.body) > 100<<10 {
		t.Errorf("a page of %d bytes", len(page.body))
	}
	for _, path := range []string{"/vault/0", "/vault/x", "/vault/" + strings.Repeat("9", 30), "/vault/replay/7", "/vault/replay/x/changes"} {
		wantVaultPage(t, c.admin.get(path), http.StatusNotFound)
	}
}

func TestVaultSaysThatAnEventWasPruned(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	if _, err := c.Pool.Exec(t.Context(), "UPDATE events SET head = '', body = '' WHERE id = 1"); err != nil {
		t.Fatal(err)
	}
	wantVaultPage(t, c.admin.get("/vault/1"), http.StatusOK, "Retention has pruned", "/calls/"+recordID(c.northYesterday))
	c.admin.wantAPIError("events/1/raw", http.StatusGone)
}

func TestVaultSearchPagesAndKeepsNumbersOutOfAddresses(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	hooks := len(c.twilio.Webhooks(c.northAnswered))
	for _, typed := range []string{c.northAnswered.ID, " " + recordID(c.northAnswered), c.Address + "/calls/" + recordID(c.northAnswered)} {
		next := c.admin.post("/vault", url.Values{"call": {typed}, "state": {"done"}, "source": {""}}).header.Get("Location")
		if want := "/vault?call=" + recordID(c.northAnswered) + "&state=done"; next != want {
			t.Fatalf("%q leads to %q, want %q", typed, next, want)
		}
		if found := len(eventLink.FindAllString(c.admin.get(next).body, -1)); found != hooks {
			t.Errorf("%d events, want %d", found, hooks)
		}
	}
	if api := fetch[struct{ Events []struct{} }](c.admin, "events?from=2026-03-03&until=2026-03-04&call="+c.northAnswered.ID); len(api.Events) != hooks {
		t.Errorf("the API lists %d events, want %d", len(api.Events), hooks)
	}

	number := c.northAnswered.Patient[1:]
	refused := c.admin.post("/vault", url.Values{"call": {number}, "from": {"2026-03-01T08:00"}})
	if wantVaultPage(t, refused, http.StatusBadRequest, "find the call under Calls", `value="`+number, `value="2026-03-01T08:00"`); strings.Count(refused.body, number) != 1 {
		t.Error("the number is in more than its field")
	}
	if lines, _, err := audit.Search(t.Context(), c.Pool, audit.Filter{Words: number[4:]}, 10); err != nil || len(lines) != 0 {
		t.Errorf("the audit log has %+v, %v", lines, err)
	}
	for _, query := range []string{"state=lost", "source=none", "from=yesterday", "from=2026-03-02&until=2026-03-01", "cursor=x", "origin=fax"} {
		wantVaultPage(t, c.admin.get("/vault?"+query), http.StatusBadRequest, `class="form-result failed"`)
	}
	wantVaultPage(t, c.admin.get("/vault?until=2026-03-03T12:00"), http.StatusOK, "No events match")

	var newest int64
	for n := range 40 {
		newest = c.holdRaw(t, vault.Delivery{Method: "POST", URL: "/", Body: fmt.Append(nil, n)})
	}
	var listed []string
	pages, older := 0, regexp.MustCompile(`rel="next" href="([^"]+)"`)
	for next := []string{"", "/vault?source=main&from=2026-03-03T12:00"}; next != nil; pages++ {
		body := c.admin.get(html.UnescapeString(next[1])).body
		listed, next = append(listed, eventLink.FindAllString(body, -1)...), older.FindStringSubmatch(body)
	}
	if int64(len(listed)) != newest || len(slices.Compact(listed)) != int(newest) || pages != 2 {
		t.Errorf("%d pages list %d events of %d", pages, len(listed), newest)
	}
}

func TestVaultRetriesOnlyTheDead(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	if _, err := c.Pool.Exec(t.Context(), `INSERT INTO pending (event_id, lane, queued_at, ready_at, size, attempts, last_error)
		SELECT n, 2, now(), now(), 1, 5, 'it was <odd>' FROM generate_series(1, 3) n`); err != nil {
		t.Fatal(err)
	}
	wantVaultPage(t, c.admin.get("/vault?state=dead"), http.StatusOK, "3 events failed", "it was &lt;odd&gt;")
	wantVaultPage(t, c.admin.post("/vault/retry", url.Values{"id": {""}}), http.StatusNotFound)
	for _, step := range []struct {
		form url.Values
		next string
		dead int64
	}{
		{url.Values{"id": {"4"}}, "/vault/4?retried=0", 3},
		{url.Values{"id": {"2"}}, "/vault/2?retried=1", 2},
		{nil, "/vault?state=dead&retried=2", 0},
	} {
		next := c.admin.post("/vault/retry", step.form).header.Get("Location")
		if c.Settle(); next != step.next || c.Backlog().Dead != step.dead {
			t.Errorf("%v leads to %q and leaves %d dead", step.form, next, c.Backlog().Dead)
		}
	}
	wantVaultPage(t, c.admin.post("/vault/replay", url.Values{"from": {"2026-03-02T10:00"}, "until": {"2026-03-01T10:00"}}),
		http.StatusBadRequest, "later than", `value="2026-03-02T10:00"`, "No recent replays")
}
