package server_test

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/access/auth"
	"callvault/internal/practice"
	"callvault/internal/sim"
	"callvault/internal/sim/twiliosim"
)

// wantJSON compares a whole reply, so a renamed field or a lost null fails.
func (c client) wantJSON(path, want string) {
	c.t.Helper()
	var decoded map[string]any
	if err := json.Unmarshal([]byte(want), &decoded); err != nil {
		c.t.Fatal(err)
	}
	if diff := cmp.Diff(decoded, fetch[map[string]any](c, path)); diff != "" {
		c.t.Errorf("%s (-want +got):\n%s", path, diff)
	}
}

// wantCalls follows every page of a search.
func (c client) wantCalls(query string, calls ...sim.Call) {
	c.t.Helper()
	var want, got []string
	for _, scripted := range calls {
		want = append(want, recordID(scripted))
	}
	for cursor := new(""); cursor != nil; {
		page := fetch[struct {
			Calls []struct{ ID string }
			Next  *string
		}](c, "calls?"+query+"&cursor="+*cursor)
		for _, found := range page.Calls {
			got = append(got, found.ID)
		}
		cursor = page.Next
	}
	if diff := cmp.Diff(want, got); diff != "" {
		c.t.Errorf("calls?%s (-want +got):\n%s", query, diff)
	}
}

func TestAPICallFields(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	c.admin.wantJSON("calls?provider_call_id="+c.northAnswered.ID, fmt.Sprintf(`{"next": null, "calls": [{
		"id": %q, "source": "main", "provider_call_id": %q, "site": "north", "queue": "Reception",
		"direction": "inbound", "from": "+13125550142", "to": "+12025550100",
		"state": "ended", "outcome": "answered", "inferred": false, "agent": "Priya", "agent_name": "Priya", "queue_name": "Reception", "patients": [],
		"started_at": "2026-03-03T11:10:00Z", "answered_at": "2026-03-03T11:10:25Z", "ended_at": "2026-03-03T11:11:55Z",
		"wait_s": 20, "talk_s": 90, "total_s": 115, "settled": false, "recovered": false}]}`,
		recordID(c.northAnswered), c.northAnswered.ID))
	c.admin.wantJSON("calls?site=east", `{"calls": [], "next": null}`)

	for id, fields := range map[string][]string{
		recordID(c.northWaiting):  {"outcome", "agent", "answered_at", "ended_at", "talk_s", "total_s"},
		recordID(c.northWithheld): {"from", "answered_at"},
		recordID(c.unassigned):    {"site"},
	} {
		got := fetch[map[string]json.RawMessage](c.admin, "calls/"+id)
		for _, field := range fields {
			if string(got[field]) != "null" {
				t.Errorf("call %s has %s %q, want null", id, field, got[field])
			}
		}
	}
}

func TestAPICallFiltersAndPages(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	for _, limit := range []string{"1", "2", "7", "1000"} {
		c.admin.wantCalls("limit="+limit,
			c.northWaiting, c.southWaiting, c.unassigned, c.southAnswered, c.northWithheld, c.northAnswered, c.northYesterday)
	}
	c.admin.wantCalls("site=south&site=east&site=south", c.southWaiting, c.southAnswered)
	c.admin.wantCalls("to=2026-03-02", c.northYesterday)
	c.admin.wantCalls("from=2026-03-03&to=2026-03-03&outcome=answered&limit=1", c.southAnswered, c.northAnswered)
	c.admin.wantCalls("from=0000-01-01&to=9999-12-31&site=&outcome=abandoned", c.unassigned, c.northWithheld)
	c.admin.wantCalls("number=%2B13125550142", c.northAnswered)
	c.admin.wantCalls("number=+13125550142", c.northAnswered)
	c.admin.wantCalls("number=0171", c.southAnswered)
	c.admin.wantCalls("direction=outbound")
	c.admin.wantCalls("provider_call_id=CAnone")
}

func TestAPIScope(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	staff := c.admin.bearing(c.AddToken("staff", auth.Staff, c.north))
	manager := c.admin.bearing(c.AddToken("manager", auth.Manager, c.north))

	manager.wantCalls("", c.northWaiting, c.northWithheld, c.northAnswered, c.northYesterday)
	staff.wantCalls("from=2026-01-01", c.northWaiting, c.northWithheld, c.northAnswered)
	staff.wantCalls("to=2026-03-02")
	staff.wantAPIError("calls/"+recordID(c.northYesterday), http.StatusForbidden)
	manager.wantAPIError("calls/"+recordID(c.southAnswered), http.StatusForbidden)
	manager.wantAPIError("calls/"+recordID(c.unassigned), http.StatusForbidden)
	if got := fetch[struct{ Inbound int }](manager, "report").Inbound; got != 4 {
		t.Errorf("north's manager has a report of %d calls, want 4", got)
	}
	for _, route := range []string{"calls", "report", "live"} {
		manager.wantAPIError(route+"?site=south", http.StatusForbidden)
		c.admin.wantAPIError(route+"?site=nowhere", http.StatusBadRequest)
		if real, madeUp := manager.get("/api/v1/"+route+"?site=south"), manager.get("/api/v1/"+route+"?site=nowhere"); real.body != madeUp.body {
			t.Errorf("%s tells which sites exist: %s and %s", route, real.body, madeUp.body)
		}
	}
}

func TestAPILiveAndReport(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	c.admin.wantJSON("live", `{"sites": [
		{"site": "east", "trust": "live", "polled": false, "waiting": null, "doubtful": null, "talking": null, "longest_wait_s": null, "free": null, "away": null},
		{"site": "north", "trust": "live", "polled": false, "waiting": 1, "doubtful": 0, "talking": 0, "longest_wait_s": 55, "free": null, "away": null},
		{"site": "south", "trust": "live", "polled": false, "waiting": 1, "doubtful": 0, "talking": 0, "longest_wait_s": 115, "free": null, "away": null}]}`)
	c.admin.wantJSON("report?site=north", `{"inbound": 4, "left_out": 0, "in_progress": 1, "answered": 2, "abandoned": 1,
		"voicemail": 0, "missed": 0, "menu": 0, "unknown": 0, "wait_unknown": 0, "answered_wait_unknown": 0,
		"service_level": 0.3333333333333333, "abandon_rate": 0.3333333333333333, "mean_wait_s": 50, "mean_talk_s": 90,
		"answered_bands": [1, 1, 0, 0], "abandoned_bands": [0, 0, 1, 0]}`)
	c.admin.wantJSON("report?to=2026-03-01", `{"inbound": 0, "left_out": 0, "in_progress": 0, "answered": 0, "abandoned": 0,
		"voicemail": 0, "missed": 0, "menu": 0, "unknown": 0, "wait_unknown": 0, "answered_wait_unknown": 0,
		"service_level": null, "abandon_rate": null, "mean_wait_s": null, "mean_talk_s": null,
		"answered_bands": [0, 0, 0, 0], "abandoned_bands": [0, 0, 0, 0]}`)
}

func TestAPIStatusTellsOfSilence(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	held := len(fetch[struct{ Events []struct{} }](c.admin, "events?limit=1000").Events)
	c.admin.wantJSON("status", fmt.Sprintf(`{"trust": "live", "reasons": [],
		"vault": {"events": %d, "depth": 0, "oldest_age_s": 0, "dead": 0, "spooled": 0}}`, held))

	c.clock.Advance(2 * time.Hour)
	status := fetch[struct {
		Trust   string
		Reasons []struct {
			Code, Site, Message string
			Since               time.Time
		}
	}](c.admin, "status")
	if status.Trust != "stale" || len(status.Reasons) != 3 {
		t.Fatalf("got %+v, want three silent sites", status)
	}
	if r := status.Reasons[0]; r.Code != "silence" || r.Site == "" || r.Message == "" || r.Since.IsZero() {
		t.Errorf("incomplete reason %+v", r)
	}
	c.admin.wantJSON("live?site=north", `{"sites": [{"site": "north", "trust": "stale", "polled": false, "waiting": 0, "doubtful": 0, "talking": 0, "longest_wait_s": 0, "free": null, "away": null}]}`)
}

func TestAPIEventsGiveBackTheBytes(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	second := twiliosim.Account{URL: c.AddSource("second", "twilio", "another token") + "?tag=1", Token: "another token"}
	hooks := second.Webhooks(c.northAnswered)
	for _, hook := range append(hooks, hooks...) {
		if err := sim.Send(t.Context(), second, hook); err != nil {
			t.Fatal(err)
		}
	}
	c.Settle()
	// Its events must still be found once it is gone.
	c.Change(func(e *practice.Editor) error {
		src, err := c.Sources.Find(t.Context(), e.Tx(), "second")
		return errors.Join(err, c.Sources.Remove(t.Context(), e, src.ID, clinicNoon))
	})

	left := len(hooks)
	for cursor := new(""); cursor != nil; {
		page := fetch[struct {
			Events []map[string]json.RawMessage
			Next   *string
		}](c.admin, "events?source=second&limit=2&cursor="+*cursor)
		for _, e := range page.Events {
			left--
			if got := fmt.Sprintf("%s %s %s %s", e["deliveries"], e["state"], e["attempts"], e["last_error"]); got != `2 "done" 1 null` || len(e["event_id"]) < 3 {
				t.Errorf("event %s, keyed %s: %s", e["id"], e["event_id"], got)
			}
			path := fmt.Sprintf("/api/v1/events/%s/raw", e["id"])
			raw := c.admin.get(path)
			if want := string(hooks[left].Body()); raw.body != want {
				t.Errorf("%s is %q, want %q", path, raw.body, want)
			}
			if !strings.HasPrefix(raw.header.Get("Content-Type"), "text/plain") || raw.header.Get("X-Content-Type-Options") != "nosniff" ||
				!strings.Contains(raw.header.Get("Content-Security-Policy"), "sandbox") {
				t.Errorf("a browser might run %s: %v", path, raw.header)
			}
			if query := c.admin.get(path + "?part=query").body; query != "tag=1" {
				t.Errorf("%s has the query %q", path, query)
			}
		}
		cursor = page.Next
	}
	if left != 0 {
		t.Errorf("%d events were not listed", left)
	}
}

func TestAPIRefusals(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	farFuture := base64.RawURLEncoding.EncodeToString([]byte(strings.Repeat("\x7f", 24)))
	for route, names := range map[string][]string{
		"calls":  {"site", "from", "to", "outcome", "direction", "number", "limit", "cursor"},
		"report": {"site", "from", "to"},
		"live":   {"site"},
		"events": {"source", "limit", "cursor"},
	} {
		for _, name := range names {
			for _, value := range []string{"%00", "%ff", "%zz", "a;b", "-1", "0", "1e3", strings.Repeat("9", 30), strings.Repeat("x", 5000), farFuture, url.QueryEscape("' OR 1=1")} {
				c.admin.wantAPIError(route+"?"+name+"="+value, http.StatusBadRequest)
			}
		}
	}
	for _, path := range []string{
		"calls?provider_call_id=%00", "calls?provider_call_id=%ff", "calls?limit=1001", "calls?direction=inbound&direction=outbound",
		"report?from=2026-02-30", "report?from=2026-03-03&to=2026-03-02", "calls/%00", "calls/1",
		"events/x/raw", "events/" + strings.Repeat("9", 30) + "/raw", "events/1/raw?part=head",
		"calls?stie=south", "live?limit=1", "report?outcome=missed", "status?site=north", "events?site=north", "events/1/raw?raw",
		"calls/" + recordID(c.northAnswered) + "?site=north",
	} {
		c.admin.wantAPIError(path, http.StatusBadRequest)
	}
	for _, path := range []string{"", "nothing", "calls/" + recordID(sim.Call{ID: "CAnone"}), "events/999999/raw"} {
		c.admin.wantAPIError(path, http.StatusNotFound)
	}
	for _, authorization := range []string{"", "Bearer", "Bearer wrong", "Basic d3Jvbmc="} {
		c.admin.with("Authorization", authorization).wantAPIError("live", http.StatusUnauthorized)
	}
	if r := c.admin.post("/api/v1/calls", nil); r.status != http.StatusMethodNotAllowed || r.header.Get("Allow") != http.MethodGet {
		t.Errorf("POST got %d, allowing %q", r.status, r.header.Get("Allow"))
	}
}
