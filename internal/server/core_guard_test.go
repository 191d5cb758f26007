package server_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/pgtest"
)

const deskEmail = "desk@example.org"

func startWithDesk(t *testing.T, tweaks ...func(*app.Config)) (*apptest.App, client) {
	t.Helper()
	a := apptest.Start(t, tweaks...)
	a.AddUser(deskEmail, auth.Staff)
	return a, stranger(t, a)
}

func wantStatus(t *testing.T, what string, r reply, status int) {
	t.Helper()
	if r.status != status {
		t.Errorf("%s: status %d, want %d", what, r.status, status)
	}
}

func TestSignInReturnsToThePageAndSignOutHolds(t *testing.T) {
	t.Parallel()
	_, nobody := startWithDesk(t)
	login, err := url.Parse(nobody.get("/calls?outcome=missed").header.Get("Location"))
	if err != nil || login.Path != "/login" {
		t.Fatalf("sent to %v, %v", login, err)
	}
	form := url.Values{"email": {deskEmail}, "password": {apptest.Password}, "next": login.Query()["next"]}
	if got := nobody.post("/login", form).header.Get("Location"); got != "/calls?outcome=missed" {
		t.Errorf("sent on to %q", got)
	}

	desk := nobody.signedInAs(deskEmail)
	wantStatus(t, "sign-out by a link", desk.get("/logout"), http.StatusMethodNotAllowed)
	wantStatus(t, "the board", desk.get("/"), http.StatusOK)
	wantStatus(t, "sign-out", desk.post("/logout", nil), http.StatusSeeOther)
	wantStatus(t, "the board with the old cookie", desk.get("/"), http.StatusSeeOther)
}

func TestFailedSignIns(t *testing.T) {
	t.Parallel()
	_, nobody := startWithDesk(t, apptest.NewClock(clinicNoon).Use)
	wantStatus(t, "bytes that are not text", nobody.do(http.MethodPost, "/login", "email=%00%ff&password=%00"), http.StatusUnauthorized)
	wantStatus(t, "a broken form", nobody.do(http.MethodPost, "/login", "email=%zz"), http.StatusBadRequest)
	wantStatus(t, "a huge form", nobody.post("/login", url.Values{"password": {strings.Repeat("x", 70_000)}}), http.StatusRequestEntityTooLarge)

	wrong := url.Values{"email": {deskEmail}, "password": {"not the password"}}
	for range 10 {
		wantStatus(t, "a wrong password", nobody.post("/login", wrong), http.StatusUnauthorized)
	}
	if r := nobody.post("/login", wrong); r.status != http.StatusTooManyRequests || r.header.Get("Retry-After") != "60" {
		t.Errorf("one too many got %d, to retry after %q", r.status, r.header.Get("Retry-After"))
	}
}

func TestFormsFromOtherOriginsAreRefused(t *testing.T) {
	t.Parallel()
	// The public URL is only a name here: requests go to loopback, as from a proxy that rewrites Host.
	_, nobody := startWithDesk(t, func(c *app.Config) { c.PublicURL = "https://calls.example.org" })
	desk := nobody.with("Origin", "https://calls.example.org").signedInAs(deskEmail)
	if cookie := desk.header.Get("Cookie"); !strings.HasPrefix(cookie, "__Host-") {
		t.Errorf("cookie %q is not held to https", cookie)
	}
	foreign := desk.with("Origin", "https://other.example")
	wantStatus(t, "by Origin", foreign.post("/logout", nil), http.StatusForbidden)
	wantStatus(t, "by Sec-Fetch-Site", foreign.with("Sec-Fetch-Site", "same-site").post("/login", nil), http.StatusForbidden)
	wantStatus(t, "the board afterwards", desk.get("/"), http.StatusOK)
}

func TestPagesCarryTheSecurityHeaders(t *testing.T) {
	t.Parallel()
	a, nobody := startWithDesk(t)
	desk := nobody.signedInAs(deskEmail)
	for _, path := range []string{"/", "/login", "/status", "/no-such-page", "/api/v1/live"} {
		header := desk.get(path).header
		policy := header.Get("Content-Security-Policy")
		if !strings.Contains(policy, "default-src 'none'") || !strings.Contains(policy, "ws://"+a.Public.Host) || strings.Contains(policy, "unsafe") {
			t.Errorf("%s has the policy %q", path, policy)
		}
		if header.Get("Cache-Control") != "no-store" || header.Get("X-Content-Type-Options") != "nosniff" {
			t.Errorf("%s has the headers %v", path, header)
		}
	}
}

func TestWebhooksAreNeverRedirected(t *testing.T) {
	t.Parallel()
	_, nobody := startWithDesk(t)
	for _, path := range []string{"/hooks/twilio/none", "/hooks//twilio/none", "/hooks/twilio/../none"} {
		r := nobody.with("Origin", "https://other.example").post(path, nil)
		if r.status != http.StatusNotFound || r.header.Get("X-Frame-Options") != "" {
			t.Errorf("%s: got %d with %v, want the endpoint's own 404", path, r.status, r.header)
		}
	}
}

func TestAnOutageIsNotASignOut(t *testing.T) {
	t.Parallel()
	proxy := pgtest.NewProxy(t, pgtest.URL(t))
	a, nobody := startWithDesk(t, apptest.Through(proxy))
	desk, program := nobody.signedInAs(deskEmail), nobody.bearing(a.AddToken("crm", auth.Admin))
	wantStatus(t, "ready before", nobody.get("/readyz"), http.StatusOK)

	stranger := nobody.bearing(a.AddToken("unused", auth.Admin))
	wantStatus(t, "status before", program.get("/api/v1/status"), http.StatusOK)

	proxy.Cut()
	wantStatus(t, "the board", desk.get("/"), http.StatusServiceUnavailable)
	wantStatus(t, "sign-in", nobody.post("/login", url.Values{"email": {deskEmail}}), http.StatusServiceUnavailable)
	program.wantAPIError("live", http.StatusServiceUnavailable)
	wantStatus(t, "ready, with its spool", nobody.get("/readyz"), http.StatusOK)
	wantStatus(t, "status for a recent admin", program.get("/api/v1/status"), http.StatusOK)
	wantStatus(t, "the status page for a recent admin", program.get("/status"), http.StatusOK)
	program.wantAPIError("events", http.StatusServiceUnavailable)
	stranger.wantAPIError("status", http.StatusServiceUnavailable)
	wantStatus(t, "alive", nobody.get("/healthz"), http.StatusOK)

	proxy.Restore()
	apptest.Eventually(t, "the same session to work", func() bool { return desk.get("/").status == http.StatusOK })
}
