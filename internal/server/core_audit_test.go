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
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/access/audit"
	"callvault/internal/access/auth"
	"callvault/internal/testkit/apptest"
)

// auditLines is the whole log, oldest first.
func auditLines(t *testing.T, a *apptest.App) []string {
	t.Helper()
	entries, _, err := audit.Search(t.Context(), a.Pool, audit.Filter{}, 10_000)
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, e := range slices.Backward(entries) {
		lines = append(lines, fmt.Sprintf("%s|%s|%s|%s|%s", e.Actor, e.Via, e.Action, e.Detail, e.Outcome))
	}
	return lines
}

func TestTheAuditLogSaysWhoDidWhat(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	c.AddUser(deskEmail, auth.Staff, c.north)
	nobody, own, foreign := stranger(t, c.App), recordID(c.northAnswered), recordID(c.southAnswered)

	nobody.post("/login", url.Values{"email": {deskEmail}, "password": {"not the password"}})
	nobody.post("/login", url.Values{"email": {"unknown@example.org"}})
	desk := nobody.signedInAs(deskEmail)
	desk.get(desk.post("/calls", url.Values{"number": {c.northAnswered.Patient}}).header.Get("Location"))
	desk.get("/calls/" + own)
	desk.get("/calls/" + foreign)
	desk.get("/calls.csv")
	desk.get("/")
	desk.post("/logout", nil)
	c.admin.get("/api/v1/calls.csv?site=north&from=2026-03-02&outcome=answered")
	c.admin.get("/api/v1/events/1/raw")
	c.admin.post("/settings/people/1", url.Values{"role": {"manager"}, "site": {"south"}})

	want := []string{
		"desk@example.org|browser|session.signin|wrong password|refused",
		"|browser|session.signin|wrong password|refused",
		"desk@example.org|browser|session.signin||done",
		"desk@example.org|browser|call.search|one caller’s last seven days|done",
		"desk@example.org|browser|call.view|call " + own + "|done",
		"desk@example.org|browser|call.view|call " + foreign + "|refused",
		"desk@example.org|browser|call.export||refused",
		"desk@example.org|browser|session.signout||done",
		"clinic admin|token|call.export|site north, from 2026-03-02, by outcome|done",
		"clinic admin|token|event.view|/api/v1/events/1/raw|done",
		"clinic admin|token|user.change|desk@example.org, manager (Southgate); was staff (Northside)|done",
	}
	if diff := cmp.Diff(want, auditLines(t, c.App)); diff != "" {
		t.Error(diff)
	}
}

func TestNoNumberTypedAnywhereReachesTheAuditLog(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	const digits = "3125550142"
	named := stranger(t, c.App).bearing(c.AddToken("for "+digits, auth.Admin))
	for _, typed := range []string{"+1" + digits, "(312) 555-0142", digits + "@example.org"} {
		fields := url.Values{"role": {"staff"}, "all_sites": {"1"}}
		for _, name := range []string{"email", "password", "code", "name", "number", "provider_call_id", "call", "note", "text", "person", "site", "source", "queue", "reason"} {
			fields.Set(name, typed)
		}
		fields.Set("name", strings.TrimSuffix(typed, "@example.org")) // A person's name cannot be an address.
		for _, pattern := range append(c.routes("GET"), c.routes("POST")...) {
			method, path, _ := strings.Cut(pattern, " ")
			path = regexp.MustCompile(`\{.*?\}`).ReplaceAllLiteralString(path, url.PathEscape(typed))
			if r := named.do(method, path+"?"+fields.Encode(), fields.Encode()); pattern == "POST /settings/audit" && strings.Contains(r.header.Get("Location"), "0142") {
				t.Errorf("the search put the number into %s", r.header.Get("Location"))
			}
		}
		named.get("/api/v1/calls?number=" + url.QueryEscape(typed))
	}
	log := strings.Join(auditLines(t, c.App), "\n")
	if leak := regexp.MustCompile(`.*555.?0142.*`).FindString(log); leak != "" {
		t.Errorf("the log has %s", leak)
	}
	for _, line := range []string{`user\.add\|\[number\]@example\.org.*done`, `token\.add\|\[number\].*done`, `call\.search\|by number\|done`} {
		if !regexp.MustCompile(line).MatchString(log) {
			t.Errorf("no line like %s, so the number never came near the log", line)
		}
	}
}

func TestNothingIsShownOrChangedUnrecorded(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	if _, err := o.Pool.Exec(t.Context(), "ALTER TABLE audit_log ADD CHECK (false) NOT VALID"); err != nil {
		t.Fatal(err)
	}
	wantWords(t, o.it.get("/calls"), http.StatusServiceUnavailable, "cannot write its audit log")
	wantStatus(t, "a new token", o.it.post("/settings/tokens", url.Values{"name": {"crm"}, "role": {"admin"}}), http.StatusServiceUnavailable)
	if tokens, err := o.Accounts.Tokens(t.Context()); err != nil || len(tokens) != 0 {
		t.Errorf("tokens: %v, %v", tokens, err)
	}
	wantStatus(t, "the board", o.it.get("/"), http.StatusOK)
}

func TestStrangersCannotFillTheAuditLog(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	for range 70 {
		o.nobody.giveCode("123456")
	}
	o.nobody.post("/login", url.Values{"email": {itEmail}, "password": {"not the password"}})
	if lines := auditLines(t, o.App); len(lines) != 62 || !strings.HasPrefix(lines[61], itEmail) {
		t.Errorf("want a sign-in, 60 strangers and the wrong password; got %d lines, ending %q", len(lines), lines[len(lines)-1])
	}
}

func TestSearchingTheAuditLog(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	for i := range 60 {
		line := audit.Entry{
			At: clinicNoon.Add(-time.Duration(i) * time.Hour), Actor: deskEmail, Via: audit.Browser, Address: fmt.Sprint("192.168.100.", 100+i),
			Action: "call.view", Detail: "<b>planted", Outcome: audit.Done,
		}
		if i%10 == 0 {
			line.Actor, line.Action, line.Outcome = "crm", "call.export", audit.Refused
		}
		if _, err := audit.Write(t.Context(), o.Pool, line); err != nil {
			t.Fatal(err)
		}
	}
	found := func(path string) int { return strings.Count(o.it.get(path).body, "&lt;b&gt;planted") }
	for search, want := range map[string]int{
		"person=crm": 6, "action=call.export": 6, "result=refused": 6, "person=crm&result=done": 0, "text=PLANTED&to=2026-03-01": 23,
		"from=2026-03-02&to=2026-03-02": 24, "text=192.168.100.107": 1, "text=%25": 0,
	} {
		if got := found(o.it.do(http.MethodPost, "/settings/audit", search).header.Get("Location")); got != want {
			t.Errorf("%s: %d lines, want %d", search, got, want)
		}
	}
	const first = "/settings/audit?action=call.view"
	older := regexp.MustCompile(`rel="next" href="([^"]*)"`).FindStringSubmatch(o.it.get(first).body)
	if older == nil || found(first) != 50 || found(html.UnescapeString(older[1])) != 4 {
		t.Errorf("54 lines must take two pages; the link to the second is %q", older)
	}
	for _, query := range []string{"from=soon", "before=x", "result=lost", "person=%00"} {
		wantStatus(t, query, o.it.get("/settings/audit?"+query), http.StatusBadRequest)
	}
}
