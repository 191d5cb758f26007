package server_test

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/platform/live"
	"callvault/internal/practice"
	"callvault/internal/testkit/apptest"
)

const itEmail = "it@example.org"

// office is two sites with no calls, and their one admin, signed in.
type office struct {
	*apptest.App
	t            *testing.T
	clock        *apptest.Clock
	north, south practice.Site
	nobody, it   client
}

func newOffice(t *testing.T, tweaks ...func(*app.Config)) *office {
	t.Helper()
	o := &office{t: t, clock: apptest.NewClock(clinicNoon)}
	o.App = apptest.Start(t, append([]func(*app.Config){o.clock.Use}, tweaks...)...)
	o.north, o.south = o.AddSite("north", "Northside"), o.AddSite("south", "Southgate")
	o.AddUser(itEmail, auth.Admin)
	o.nobody = stranger(t, o.App)
	o.it = o.nobody.signedInAs(itEmail)
	return o
}

// pathOf is the settings page of the user or token with that name.
func (o *office) pathOf(name string) string {
	o.t.Helper()
	var path string
	err := o.Pool.QueryRow(o.t.Context(), `SELECT '/settings/people/' || id FROM users WHERE email = $1
		UNION SELECT '/settings/tokens/' || id FROM tokens WHERE name = $1`, name).Scan(&path)
	if err != nil {
		o.t.Fatalf("find %s: %v", name, err)
	}
	return path
}

// handedOver is the secret that a page shows once, as a path if it is a link.
func (o *office) handedOver(r reply) string {
	o.t.Helper()
	match := regexp.MustCompile(`id="handover"[^>]*>([^<]+)`).FindStringSubmatch(r.body)
	if match == nil {
		o.t.Fatalf("no secret in a reply of %d: %s", r.status, visibleWords(r.body))
	}
	return strings.TrimPrefix(match[1], o.Public.String())
}

// holding is the client with the session that a reply has started.
func (c client) holding(r reply) client {
	cookie, _, _ := strings.Cut(r.header.Get("Set-Cookie"), ";")
	return c.with("Cookie", cookie)
}

func (c client) isSignedIn() bool { return c.get("/account").status == http.StatusOK }

func wantWords(t *testing.T, r reply, status int, words string) {
	t.Helper()
	if r.status != status || !strings.Contains(html.UnescapeString(r.body), words) {
		t.Errorf("want %d with %q, got %d: %s", status, words, r.status, visibleWords(r.body))
	}
}

func twice(password string) url.Values {
	return url.Values{"password": {password}, "again": {password}}
}

func TestALinkSetsAPasswordOnceAndOnlyInTime(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	invitation := url.Values{"email": {"Desk@Example.org"}, "role": {"staff"}}
	wantWords(t, o.it.post("/settings/people", invitation), http.StatusBadRequest, `value="Desk@Example.org"`)
	invitation.Set("site", "north")
	link := o.handedOver(o.it.post("/settings/people", invitation))
	wantWords(t, o.it.post("/settings/people", invitation), http.StatusBadRequest, "already exists")
	wantStatus(t, "no password before the link", o.nobody.post("/login", url.Values{"email": {deskEmail}}), http.StatusUnauthorized)

	wantWords(t, o.nobody.get(link), http.StatusOK, deskEmail)
	wantWords(t, o.nobody.post(link, twice("short")), http.StatusBadRequest, "8 to 256")
	wantWords(t, o.nobody.post(link, url.Values{"password": {"one password"}, "again": {"another one"}}), http.StatusBadRequest, "differ")
	desk := o.nobody.holding(o.nobody.post(link, twice(apptest.Password)))
	wantWords(t, desk.get("/account"), http.StatusOK, "Staff · Northside")
	wantStatus(t, "a used link", o.nobody.post(link, twice("someone else's")), http.StatusNotFound)

	reset := func() string { return o.handedOver(o.it.post(o.pathOf(deskEmail)+"/link", nil)) }
	replaced, link := reset(), reset()
	wantStatus(t, "a replaced link", o.nobody.get(replaced), http.StatusNotFound)
	if !desk.isSignedIn() {
		t.Error("a link that nobody has used ended a session")
	}
	if fresh := o.nobody.holding(o.nobody.post(link, twice("a second password"))); !fresh.isSignedIn() || desk.isSignedIn() {
		t.Error("a reset must start one session and end the others")
	}

	link = reset()
	o.clock.Advance(auth.ResetLifetime)
	wantStatus(t, "an expired link", o.nobody.post(link, twice("a third password")), http.StatusNotFound)
}

func TestTheLastAdminStays(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	demotion := url.Values{"role": {"manager"}, "all_sites": {"1"}}
	link := o.handedOver(o.it.post("/settings/people", url.Values{"email": {"second@example.org"}, "role": {"admin"}}))
	wantWords(t, o.it.post(o.pathOf(itEmail), demotion), http.StatusBadRequest, "last admin")
	wantWords(t, o.it.post(o.pathOf(itEmail)+"/remove", nil), http.StatusBadRequest, "last admin")

	// Once there are two, each asks for the other's removal at the same moment.
	o.nobody.post(link, twice(apptest.Password))
	results := make(chan error)
	for _, email := range []string{itEmail, "second@example.org"} {
		go func() { results <- o.Accounts.RemoveUser(t.Context(), email) }()
	}
	if first, second := <-results, <-results; (first == nil) == (second == nil) {
		t.Errorf("exactly one removal must work: %v, %v", first, second)
	}
}

func TestChangingOnesOwnPassword(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	elsewhere := o.nobody.signedInAs(itEmail)
	form := twice("a second password")
	wantWords(t, o.it.post("/account", form), http.StatusBadRequest, "not your current password")
	form.Set("current", apptest.Password)
	if here := o.it.holding(o.it.post("/account", form)); !here.isSignedIn() || elsewhere.isSignedIn() {
		t.Error("a new password must keep this browser signed in, and no other")
	}
	for password, status := range map[string]int{apptest.Password: http.StatusUnauthorized, "a second password": http.StatusSeeOther} {
		wantStatus(t, password, o.nobody.post("/login", url.Values{"email": {itEmail}, "password": {password}}), status)
	}
	namesake := o.nobody.bearing(o.AddToken(itEmail, auth.Staff))
	wantStatus(t, "a token named like a user", namesake.get("/account"), http.StatusBadRequest)
}

func TestTokensAreShownOnceAndRevoked(t *testing.T) {
	t.Parallel()
	const hostile = `<img src=x id="planted">`
	o := newOffice(t)
	wall := o.handedOver(o.it.post("/settings/tokens", url.Values{"name": {hostile}, "role": {"display"}, "site": {"south"}}))
	token := o.handedOver(o.it.post("/settings/tokens", url.Values{"name": {"crm"}, "role": {"manager"}, "site": {"north"}}))
	program := o.nobody.bearing(token)
	wantWords(t, o.nobody.get(wall), http.StatusOK, "Southgate")
	wantStatus(t, "its own site", program.get("/api/v1/report?site=north"), http.StatusOK)
	wantStatus(t, "another site", program.get("/api/v1/report?site=south"), http.StatusForbidden)
	wantWords(t, o.it.post("/settings/tokens", url.Values{"name": {"x"}, "role": {"owner"}, "all_sites": {"1"}}), http.StatusBadRequest, "not a role")

	list := o.it.get("/settings/tokens").body
	if strings.Contains(list, token) || strings.Contains(list, strings.TrimPrefix(wall, "/wall/")) || strings.Contains(list, hostile) {
		t.Errorf("the list shows a secret or runs a name: %s", list)
	}
	wantWords(t, o.it.get(o.pathOf("crm")+"/remove"), http.StatusOK, "Revoke “crm”?")
	wantStatus(t, "after only being asked", program.get("/api/v1/live"), http.StatusOK)
	for _, name := range []string{hostile, "crm"} {
		wantStatus(t, "revoking", o.it.post(o.pathOf(name)+"/remove", nil), http.StatusSeeOther)
	}
	wantStatus(t, "a revoked link", o.nobody.get(wall), http.StatusNotFound)
	program.wantAPIError("live", http.StatusUnauthorized)
}

func TestLosingAccessClosesSocketsOnEveryInstance(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.AddSource("main", "twilio", "an auth token") // which makes the key that instances share
	second := apptest.Start(t, o.clock.Use, o.Beside)
	screens := map[string][]*screen{}
	open := func(name string, who client, paths ...string) {
		for _, who.base = range []string{o.Address, second.Address} {
			for _, path := range paths {
				s := who.watch(path)
				if s == nil {
					t.Fatalf("%s cannot open %s", name, path)
				}
				screens[name] = append(screens[name], s)
			}
		}
	}
	for _, name := range []string{"removed", "narrowed", "demoted", "kept"} {
		o.AddUser(name+"@example.org", auth.Manager, o.north, o.south)
		open(name, o.nobody.signedInAs(name+"@example.org"), "/ws", "/ws?site=south", "/callbacks/ws", "/callbacks/ws?site=south")
	}
	open("wall", o.nobody, fmt.Sprintf("/wall/%s/ws", o.AddToken("wall", auth.Display)))

	for path, form := range map[string]url.Values{
		o.pathOf("removed@example.org") + "/remove": nil,
		o.pathOf("narrowed@example.org"):            {"role": {"manager"}, "site": {"north"}},
		o.pathOf("demoted@example.org"):             {"role": {"staff"}, "site": {"north", "south"}},
		o.pathOf("kept@example.org"):                {"role": {"manager"}, "site": {"north", "south"}},
		o.pathOf("wall") + "/remove":                nil,
	} {
		wantStatus(t, path, o.it.post(path, form), http.StatusSeeOther)
	}
	changed := time.Now()
	for name, code := range map[string]int{
		"removed": live.CloseSignedOut, "narrowed": live.CloseAccessChanged, "demoted": live.CloseSignedOut, "wall": live.CloseSignedOut,
	} {
		for i, s := range screens[name] {
			apptest.Eventually(t, name+"'s socket to close", func() bool { return s.closed() != 0 })
			if s.closed() != code {
				t.Errorf("%s's socket %d closed with %d, want %d", name, i, s.closed(), code)
			}
		}
	}
	t.Logf("the last socket closed %v after the change", time.Since(changed))
	for i, s := range screens["kept"] {
		if s.closed() != 0 {
			t.Errorf("socket %d of someone whose access is the same closed with %d", i, s.closed())
		}
	}
}
