package server_test

import (
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/insight/callback"
	"callvault/internal/server"
	"callvault/internal/sim"
	"callvault/internal/testkit/apptest"
	"callvault/internal/vault"
)

func init() {
	for _, pattern := range []string{"GET /callbacks", "POST /callbacks", "GET /callbacks/ws", "GET /api/v1/callbacks"} {
		leastRoles[pattern] = auth.Staff
	}
	leastRoles["GET /callbacks/closed"], leastRoles["GET /reports/callbacks"] = auth.Manager, auth.Manager
}

type owedCaller struct {
	Number, Site string
	Attempts     int
}

type owedCallers struct {
	Callbacks     []owedCaller
	Next          string
	WithheldToday int `json:"withheld_today"`
}

func TestCallbacksWithoutScripts(t *testing.T) {
	t.Parallel()
	const patient, hostile = "+13125550150", `<img src=x id="planted">`
	c := newClinic(t)
	hangUp := func(serial, line string, ago time.Duration) sim.Call {
		script := sim.Call{
			ID: "CA" + strings.Repeat(serial, 32), Line: line, Patient: patient, Queue: "Reception",
			Start: clinicNoon.Add(-ago), Wait: 20 * time.Second, Outcome: call.Abandoned,
		}
		if err := sim.NewSteps(c.twilio, script).Until(t.Context(), clinicNoon); err != nil {
			t.Fatal(err)
		}
		c.Settle()
		return script
	}
	atNorth, atSouth := hangUp("a", c.northAnswered.Line, 15*time.Minute), hangUp("b", c.southAnswered.Line, 10*time.Minute)
	hangUp("c", atNorth.Line, 5*time.Minute)
	desk := stranger(t, c.App).bearing(c.AddToken("north desk", auth.Staff, c.north))
	manager := stranger(t, c.App).bearing(c.AddToken("north manager", auth.Manager, c.north))

	expectList := func(who client, path string, want ...owedCaller) owedCallers {
		t.Helper()
		got := fetch[owedCallers](who, path)
		if diff := cmp.Diff(append([]owedCaller{}, want...), got.Callbacks); diff != "" {
			t.Errorf("%s: %s", path, diff)
		}
		return got
	}
	// act sends a form, and returns the page that a browser would end on.
	act := func(who client, about sim.Call, form url.Values, status int) string {
		t.Helper()
		form.Set("call", recordID(about))
		r := who.post("/callbacks", form)
		wantStatus(t, form.Encode(), r, status)
		if next, _, _ := strings.Cut(r.header.Get("Location"), "#"); next != "" {
			cookie, _, _ := strings.Cut(r.header.Get("Set-Cookie"), ";")
			shown := who.with("Cookie", cookie).get(next)
			if spent, err := http.ParseSetCookie(shown.header.Get("Set-Cookie")); err != nil || spent.MaxAge >= 0 || strings.Contains(next, "done") {
				t.Errorf("the notice would return on a reload of %s: %v", next, err)
			}
			return shown.body
		}
		return r.body
	}
	expectIn := func(page string, present bool, words ...string) {
		t.Helper()
		for _, word := range words {
			if strings.Contains(page, word) != present {
				t.Errorf("%q is in the page: %v, want %v", word, !present, present)
			}
		}
	}

	imported := "started_at,outcome,site,from\n2026-03-02T10:00:00Z,abandoned,east,+13125550199\n"
	wantStatus(t, "an import", c.admin.do(http.MethodPost, "/api/v1/imports", imported), http.StatusAccepted)
	apptest.Eventually(t, "the imported call", func() bool { return strings.Contains(c.admin.get("/api/v1/calls?site=east").body, "0199") })

	north, south := owedCaller{patient, "north", 2}, owedCaller{patient, "south", 1}
	first := expectList(c.admin, "callbacks?limit=2", owedCaller{c.unassigned.Patient, "", 1}, north)
	if last := expectList(c.admin, "callbacks?limit=2&cursor="+first.Next, south); last.Next != "" || last.WithheldToday != 1 {
		t.Errorf("the last page is %+v", last)
	}
	expectList(c.admin, "callbacks?site=south", south)
	expectList(desk, "callbacks", north)
	desk.wantAPIError("callbacks?site=south", http.StatusForbidden)
	desk.wantAPIError("callbacks?cursor=soon", http.StatusBadRequest)
	wantStatus(t, "page 0", desk.get("/callbacks?page=0"), http.StatusBadRequest)
	expectIn(desk.get("/callbacks?page=9").body, true, "Nobody is on this page")

	page := act(c.admin, atSouth, url.Values{"do": {"record"}, "outcome": {"retry"}, "note": {"a note of the south"}}, http.StatusSeeOther)
	expectIn(page, true, "a note of the south", "Also on the list at Southgate")
	expectIn(act(desk, atSouth, url.Values{"do": {"claim"}}, http.StatusNotFound), false, "a note of the south", "at Southgate")
	expectIn(act(desk, atNorth, url.Values{"do": {"claim"}}, http.StatusSeeOther), true, "Yours until 12:15", `href="tel:`+patient)
	page = act(manager, atNorth, url.Values{"do": {"claim"}}, http.StatusConflict)
	expectIn(page, true, "north desk has already claimed (312) 555-0150")
	expectIn(page, false, "tel:")

	later := url.Values{"do": {"record"}, "outcome": {"retry"}, "clock": {"2026-03-03T11:00"}, "note": {"at the dentist"}}
	expectIn(act(desk, atNorth, later, http.StatusBadRequest), true, "still to come", "at the dentist", `value="2026-03-03T11:00"`)
	later.Set("clock", "2026-03-03T15:00")
	expectIn(act(desk, atNorth, later, http.StatusSeeOther), true, "comes back at 15:00", "Nobody to ring now")
	expectIn(desk.get("/callbacks?show=later").body, true, "Back at 15:00", "Put off until 15:00", "waited 20 s", "Northside · Reception")
	expectIn(desk.get("/callbacks?keep="+recordID(atNorth)+"&keep="+recordID(atSouth)).body, true, "Back at 15:00")
	expectIn(desk.get("/api/v1/callbacks").body, true, `"put_off_until":"2026-03-03T15:00:00Z"`)
	wantStatus(t, "an unknown part", desk.get("/callbacks?show=some"), http.StatusBadRequest)
	expectIn(act(desk, atNorth, url.Values{"do": {"record"}, "outcome": {"handed_over"}, "note": {"to whom"}}, http.StatusBadRequest), true, "choose a colleague", "to whom")

	long := strings.Repeat("n", callback.NoteLimit+1)
	expectIn(act(desk, atNorth, url.Values{"do": {"record"}, "outcome": {"spoke"}, "note": {long}}, http.StatusBadRequest), true, "at most 500", long)
	expectIn(act(desk, atNorth, url.Values{"do": {"record"}, "outcome": {"spoke"}, "note": {hostile}}, http.StatusSeeOther), true, "Undo", "Nobody is on the list")

	hangUp("d", atNorth.Line, 30*time.Minute)
	if _, err := (vault.Replay{}).Queue(t.Context(), c.Pool, clinicNoon); err != nil {
		t.Fatal(err)
	}
	c.Settle()
	expectList(desk, "callbacks")
	act(c.admin, atSouth, url.Values{"do": {"record"}, "outcome": {"spoke"}, "note": {"closed at the south"}}, http.StatusSeeOther)
	page = manager.get("/callbacks/closed").body
	expectIn(page, true, html.EscapeString(hostile), "north desk")
	expectIn(page, false, hostile, "closed at the south")

	expectIn(act(manager, atNorth, url.Values{"do": {"reopen"}}, http.StatusSeeOther), true, "back on the list", "3 attempts", html.EscapeString(hostile))

	links := regexp.MustCompile(`<a [^>]*href="(/reports/callbacks[^"]*)"[^>]*Open (\d+) call-back`).FindAllStringSubmatch(c.admin.get("/reports?view=callers").body, -1)
	if len(links) < 5 {
		t.Errorf("the report's call-back figures have the links %q", links)
	}
	for _, link := range links {
		if rows := strings.Count(c.admin.get(html.UnescapeString(link[1])).body, "data-callback="); strconv.Itoa(rows) != link[2] {
			t.Errorf("%s lists %d rows for a figure of %s", link[1], rows, link[2])
		}
	}
	expectIn(manager.get("/reports/callbacks").body, false, "Southgate")
	wantStatus(t, "an unknown group", manager.get("/reports/callbacks?show=some"), http.StatusBadRequest)
}

func TestNoAnswerFromAPageThatLacksTheLatestAttemptKeepsTheRowInView(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	hangUp := func(serial string, ago time.Duration) sim.Call {
		script := c.northWithheld
		script.ID, script.Patient, script.Start = "CA"+strings.Repeat(serial, 32), "+13125550150", clinicNoon.Add(-ago)
		if err := sim.NewSteps(c.twilio, script).Until(t.Context(), clinicNoon); err != nil {
			t.Fatal(err)
		}
		c.Settle()
		return script
	}
	first := hangUp("a", 15*time.Minute)
	if page := c.admin.get("/callbacks").body; !strings.Contains(page, `name="attempts" value="1"`) {
		t.Errorf("the form does not say how many attempts it showed: %s", page)
	}
	hangUp("b", 5*time.Minute)
	form := url.Values{"call": {recordID(first)}, "do": {"record"}, "outcome": {"no_answer"}, "attempts": {"1"}}
	if notice := c.admin.with(server.NoticeOnlyHeader, "1").post("/callbacks", form).body; !strings.Contains(notice, "has rung again, so they stay on the list") {
		t.Errorf("the notice is %s", notice)
	}
}
