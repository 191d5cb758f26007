package main

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/access/audit"
	"callvault/internal/access/auth"
)

func TestCommandsAreAuditedWithoutSecretsOrNumbers(t *testing.T) {
	i := newInstall(t)
	d := i.open()
	i.run("site", "add", "north", "--number", "+12025550100")
	i.run("site", "list")
	i.run("source", "add", "main", "--provider", "twilio", "--secret", "an auth token")
	i.run("user", "add", "desk@example.org", "--role", "staff", "--site", "north", "--password", "a first password")
	i.refuses(map[string][]string{"user list": {"user", "remove", "3125550142@example.org"}})
	i.run("export", "--from", "2026-03-02")
	i.run("retention")
	i.run("retention", "90")
	i.run("erase", "--dry-run", "+13125550142")
	i.run("erase", "+13125550142")

	entries, _, err := audit.Search(t.Context(), d.Pool, audit.Filter{}, 100)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, e := range slices.Backward(entries) {
		got = append(got, fmt.Sprintf("%s|%s|%s|%s", e.Via, e.Action, e.Detail, e.Outcome))
	}
	want := []string{
		"command|site.add|north --number|done",
		"command|source.add|main --provider --secret|done",
		"command|user.add|desk@example.org --role staff --site north --password|done",
		"command|user.remove||failed",
		"command|call.export|--from 2026-03-02|done",
		"command|retention.change|for 90 days|done",
		"command|caller.find|--dry-run|done",
		"command|caller.erase||done",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestALockedOutAdminRecoversByCommand(t *testing.T) {
	const email, password = "it@example.org", "a new password"
	i := newInstall(t)
	d := i.open()
	i.run("user", "add", email, "--role", "admin", "--password", "a forgotten password")
	if _, err := d.Pool.Exec(t.Context(), "UPDATE users SET totp_sealed = 'on a phone that is lost'"); err != nil {
		t.Fatal(err)
	}
	// These sessions stand for a running server's, whose counts of failures are in its memory.
	sessions, r := auth.NewSessions(d.Accounts, false), httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/login", nil)
	signIn := func() error { return sessions.SignIn(httptest.NewRecorder(), r, email, password) }
	var err error
	for range 11 {
		err = signIn()
	}
	if _, limited := errors.AsType[*auth.ThrottledError](err); !limited {
		t.Fatalf("after ten wrong passwords: %v", err)
	}
	recoverWith := func(flags ...string) error {
		out := i.run(append([]string{"user", "recover", email}, flags...)...)
		link := regexp.MustCompile(`http://` + i.listen + `/password/(\w+)`).FindStringSubmatch(out)
		if link == nil {
			t.Fatalf("no link in %q", out)
		}
		return sessions.UseLink(httptest.NewRecorder(), r, link[1], password)
	}

	if err := recoverWith(); !errors.Is(err, auth.ErrCodeNeeded) {
		t.Errorf("without --reset-totp the link gave %v", err)
	}
	if err := errors.Join(recoverWith("--reset-totp"), signIn()); err != nil {
		t.Errorf("still locked out: %v", err)
	}
	i.refuses(map[string][]string{
		"user list":      {"user", "recover", "other@example.org"},
		"last admin":     {"user", "remove", email},
		"an admin first": {"user", "change", email, "--role", "staff"},
	})
}
