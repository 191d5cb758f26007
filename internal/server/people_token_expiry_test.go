package server_test

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/insight/trust"
	"callvault/internal/outbound/alert"
	"callvault/internal/outbound/mail"
	"callvault/internal/testkit/alerttest"
	"callvault/internal/testkit/apptest"
)

func (o *office) makeToken(name, role, term string) string {
	o.t.Helper()
	return o.handedOver(o.it.post("/settings/tokens", url.Values{"name": {name}, "role": {role}, "all_sites": {"1"}, "term": {term}}))
}

// passDays signs the admin in again afterwards.
func (o *office) passDays(days int) {
	o.clock.Advance(time.Duration(days) * 24 * time.Hour)
	o.it = o.nobody.signedInAs(itEmail)
}

func TestOnlyNewAPITokensExpireByDefault(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	api, metrics := o.nobody.bearing(o.makeToken("excel", "manager", "")), o.nobody.bearing(o.makeToken("prometheus", "metrics", ""))
	wall, loan := o.makeToken("lobby", "display", ""), o.makeToken("open day", "display", "30d")
	wantWords(t, o.it.post("/settings/tokens", url.Values{"name": {"odd"}, "role": {"admin"}, "term": {"0d"}}), http.StatusBadRequest, "1d to 3650d")
	promoted := o.nobody.bearing(o.makeToken("grafana", "metrics", ""))
	if err := o.Accounts.ChangeToken(t.Context(), "grafana", auth.Grant{Role: auth.Manager}); err != nil {
		t.Fatal(err)
	}
	// With only the columns that the first release wrote.
	if _, err := o.Pool.Exec(t.Context(), `INSERT INTO tokens (name, secret_hash, role, all_sites, created_at) VALUES ('old', sha256('cv_OLD'), 'manager', true, '2020-01-01')`); err != nil {
		t.Fatal(err)
	}

	o.passDays(364)
	socket := api.watch("/ws")
	wantWords(t, o.nobody.get(loan), http.StatusNotFound, "has expired")
	o.passDays(1)
	wantWords(t, api.get("/api/v1/live"), http.StatusUnauthorized, "has expired")
	wantWords(t, promoted.get("/api/v1/live"), http.StatusUnauthorized, "has expired")
	apptest.Eventually(t, "its socket to close", func() bool { return socket.closed() != 0 })
	wantStatus(t, "a display link", o.nobody.get(wall), http.StatusOK)
	wantStatus(t, "a metrics token", metrics.get("/metrics"), http.StatusOK)
	wantStatus(t, "a token from before", o.nobody.bearing("cv_OLD").get("/api/v1/live"), http.StatusOK)

	o.it.post(o.pathOf("excel")+"/renew", url.Values{"term": {"90d"}})
	wantStatus(t, "a renewed token", api.get("/api/v1/live"), http.StatusOK)
	o.wantLine("token.renew", "excel, until "+o.clock.Now().In(o.north.Zone).AddDate(0, 0, 90).Format("2 January 2006"))
}

func TestEachExpiringTokenIsWarnedOfOnTheStatusPageAndByAlert(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	mailbox := alerttest.NewMailbox(t, mail.NoTLS, "")
	if err := o.Alerts.Change(t.Context(), func(s *alert.Settings) error { s.Mail = mailbox.Settings; return nil }); err != nil {
		t.Fatal(err)
	}
	warned := func() bool {
		return slices.ContainsFunc(o.Trust.Check(t.Context()).Reasons, func(r trust.Reason) bool { return r.Code == trust.TokenExpiry })
	}
	awaitAlert := func(words string) {
		t.Helper()
		apptest.Eventually(t, "an alert with "+words, func() bool {
			o.clock.Advance(10 * time.Second)
			return slices.ContainsFunc(mailbox.Letters(), func(l alerttest.Letter) bool { return strings.Contains(l.Body, words) })
		})
	}
	o.makeToken("excel", "manager", "30d")
	o.makeToken("lobby", "display", "35d")

	if o.passDays(15); warned() {
		t.Error("a warning came 15 days before")
	}
	if o.passDays(1); !warned() {
		t.Fatal("no warning came 14 days before")
	}
	wantWords(t, o.it.get("/status"), http.StatusOK, "The token “excel” stops working on")
	awaitAlert("“excel” stops")
	o.passDays(5)
	awaitAlert("“lobby” stops") // although the first one's warning still stands
	o.passDays(9)
	awaitAlert("“excel” stopped")

	o.it.post(o.pathOf("excel")+"/remove", nil)
	if o.it.post(o.pathOf("lobby")+"/renew", url.Values{"term": {"never"}}); warned() {
		t.Error("the warning outlasted a revoking and a renewal")
	}
}

func TestATokensUseIsWrittenOnceAnHour(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	api, wall := o.nobody.bearing(o.AddToken("excel", auth.Admin)), "/wall/"+o.AddToken("lobby", auth.Display)
	wantUse := func(want time.Time) {
		t.Helper()
		tokens, err := o.Accounts.Tokens(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		for _, token := range tokens {
			if got := token.UsedAt; (got == nil) != want.IsZero() || got != nil && !got.Equal(want) {
				t.Errorf("%s was last used at %v, want %v", token.Name, got, want)
			}
		}
	}
	useAfter := func(d time.Duration) {
		o.clock.Advance(d)
		api.get("/api/v1/live")
		o.nobody.get(wall)
	}
	wantUse(time.Time{})
	useAfter(0)
	useAfter(59 * time.Minute)
	wantUse(clinicNoon)

	o.clock.Advance(time.Minute)
	if err := o.Pages.ForgetFormerAdmins(t.Context()); err != nil { // The server's own look at a token is no use of it.
		t.Fatal(err)
	}
	wantUse(clinicNoon)
	useAfter(0)
	wantUse(clinicNoon.Add(time.Hour))
	wantWords(t, o.it.get("/settings/tokens"), http.StatusOK, o.clock.Now().In(o.north.Zone).Format("2 Jan, 15:04"))
}
