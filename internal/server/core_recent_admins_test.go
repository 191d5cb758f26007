package server_test

import (
	"errors"
	"net/http"
	"testing"

	"callvault/internal/access/auth"
	"callvault/internal/practice"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/pgtest"
)

func TestAnOutageLetsNoFormerAdminBackIn(t *testing.T) {
	t.Parallel()
	proxy := pgtest.NewProxy(t, pgtest.URL(t))
	a, nobody := startWithDesk(t, apptest.Through(proxy))
	for _, email := range []string{"stays@example.org", "removed@example.org", "demoted@example.org"} {
		a.AddUser(email, auth.Admin)
	}
	stays := nobody.signedInAs("stays@example.org")
	former := []client{nobody.signedInAs("removed@example.org"), nobody.signedInAs("demoted@example.org"), nobody.bearing(a.AddToken("revoked", auth.Admin))}
	for _, admin := range append([]client{stays}, former...) {
		wantStatus(t, "status before", admin.get("/api/v1/status"), http.StatusOK)
	}
	scraper, narrowed := nobody.bearing(a.AddToken("prometheus", auth.Metrics)), nobody.bearing(a.AddToken("narrowed", auth.Admin))
	wantStatus(t, "metrics before", scraper.get("/metrics"), http.StatusOK)
	wantStatus(t, "status before", narrowed.get("/api/v1/status"), http.StatusOK)
	former = append(former, scraper, narrowed)
	ctx := t.Context()
	err := errors.Join(
		a.Accounts.RemoveUser(ctx, "removed@example.org"), a.Accounts.RemoveToken(ctx, "revoked"),
		a.Accounts.ChangeUser(ctx, "demoted@example.org", "", auth.Grant{Role: auth.Staff, Scope: &practice.Scope{All: true}}),
		a.Accounts.ChangeToken(ctx, "narrowed", auth.Grant{Role: auth.Metrics}),
		a.Pages.ForgetFormerAdmins(ctx))
	if err != nil {
		t.Fatal(err)
	}

	proxy.Cut()
	wantStatus(t, "status for an admin", stays.get("/api/v1/status"), http.StatusOK)
	wantStatus(t, "metrics for a metrics token", scraper.get("/metrics"), http.StatusOK)
	for _, admin := range former {
		admin.wantAPIError("status", http.StatusServiceUnavailable)
	}
	proxy.Restore()
}
