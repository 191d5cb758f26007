package server_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/testkit/apptest"
)

func init() {
	leastRoles["GET /sites/{site}"] = auth.Staff
	leastRoles["GET /idle"], leastRoles["POST /idle"] = auth.Staff, auth.Staff
	for _, pattern := range []string{"GET /locked", "GET /locked/ws", "POST /login/unlock", "POST /idle/resume", "GET /wall/{token}", "GET /wall/{token}/ws"} {
		leastRoles[pattern] = public
	}
}

func TestOnlyAPersonPutsOffTheLockAndOnlyThePasswordLiftsIt(t *testing.T) {
	t.Parallel()
	const limit = 10 * time.Minute
	clock := apptest.NewClock(clinicNoon)
	a := apptest.Start(t, clock.Use, func(c *app.Config) { c.IdleLock = limit })
	a.AddUser("it@example.org", auth.Admin)
	user, program := stranger(t, a).signedInAs("it@example.org"), stranger(t, a).bearing(a.AddToken("crm", auth.Admin))

	overHTTP := user.with("Accept", "text/html,*/*")
	navigating := overHTTP.with("Sec-Fetch-Mode", "navigate")
	for _, step := range []struct {
		what string
		do   func() reply
		left string
	}{
		{"asking", func() reply { return user.get("/idle") }, "540000"},
		{"a script's read", func() reply { return user.get("/calls") }, "480000"},
		{"a refresh", func() reply { return navigating.get("/calls") }, "420000"},
		{"a refresh over http", func() reply { return overHTTP.with("Cache-Control", "max-age=0").get("/calls") }, "360000"},
		{"a click", func() reply { return navigating.with("Sec-Fetch-User", "?1").get("/calls") }, "600000"},
		{"a click over http", func() reply { return overHTTP.get("/calls") }, "600000"},
		{"a key", func() reply { return user.post("/idle", nil) }, "600000"},
	} {
		clock.Advance(time.Minute)
		if status, got := step.do().status, user.get("/idle").body; status != http.StatusOK || !strings.Contains(got, ":"+step.left+"}") {
			t.Errorf("%s: status %d, then %s, want %s left", step.what, status, got, step.left)
		}
	}

	clock.Advance(limit)
	for _, pattern := range patterns(a) {
		if leastRole(pattern) == public {
			continue
		}
		got := visitor{client: user}.visit(pattern, target{site: "north"}, nil)
		if got.status != http.StatusUnauthorized && !strings.HasPrefix(got.header.Get("Location"), "/locked") {
			t.Errorf("%s while locked: status %d", pattern, got.status)
		}
	}
	if got := program.get("/api/v1/live").status; got != http.StatusOK {
		t.Errorf("a token got %d", got)
	}
	for _, guess := range []string{"", "guessed"} {
		if user.post("/idle/resume", url.Values{"proof": {guess}}); user.get("/idle").status != http.StatusUnauthorized {
			t.Errorf("the proof %q lifted the lock", guess)
		}
	}
	got := user.post("/login/unlock", url.Values{"password": {apptest.Password}, "next": {"/calls"}})
	cookie, _, _ := strings.Cut(got.header.Get("Set-Cookie"), ";")
	if next := got.header.Get("Location"); next != "/calls" || user.with("Cookie", cookie).get(next).status != http.StatusOK {
		t.Errorf("unlocking: status %d, on to %q", got.status, next)
	}
	if got := user.get("/idle").status; got != http.StatusUnauthorized {
		t.Errorf("the cookie from before the lock gets %d", got)
	}
}
