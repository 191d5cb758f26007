package server_test

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/access/sso"
	"callvault/internal/insight/trust"
	"callvault/internal/practice"
	"callvault/internal/testkit/apptest"
)

func (d desk) makeToken(name string) client {
	d.o.t.Helper()
	page := d.post("/settings/tokens", "name", name, "role", "manager", "all_sites", "1").body
	_, rest, _ := strings.Cut(page, `id="handover"`)
	_, rest, _ = strings.Cut(rest, ">")
	token, _, _ := strings.Cut(rest, "<")
	return stranger(d.o.t, d.o.App).bearing(token)
}

func TestSomeoneDisabledAtTheProviderLosesSessionsAndTokens(t *testing.T) {
	t.Parallel()
	o := newSSOOffice(t, sso.Entra)
	pat := o.connected("pat", auth.Admin)
	program := pat.makeToken("pat's script")
	for range 7 {
		o.pass(sso.CheckEvery)
	}
	if !pat.isIn() || program.get("/api/v1/live").status != http.StatusOK {
		t.Fatal("someone whom the provider still confirms was signed out")
	}
	o.disable("pat")
	if o.pass(sso.CheckEvery); pat.isIn() || !o.it.isIn() {
		t.Fatal("the disabled person, and nobody else, should be signed out")
	}
	program.wantAPIError("live", http.StatusUnauthorized)
	o.wantAudited("pat@example.org", "sso.ended", "done", "Microsoft no longer confirms")
	if page := o.it.get("/settings/people").body; !strings.Contains(page, "Microsoft, not confirmed") {
		t.Errorf("the list of people does not tell: %s", page)
	}

	// The provider answers the same after a change of password, so they can come back, though not in the old session.
	o.employ("pat")
	again := o.newDesk()
	if again.wantIn(again.signOn("/login/sso", "pat", nil)); pat.isIn() || program.get("/api/v1/live").status != http.StatusOK {
		t.Error("signing in again should bring back the token, and not the old session")
	}

	// Turning single sign-on off gives nothing back to a leaver.
	o.disable("pat")
	o.pass(sso.CheckEvery)
	o.require("true")
	link := o.it.post("/settings/sso/off", "confirm", "yes").header.Get("Location")
	o.it.wantIn(o.it.post(link, "password", apptest.Password, "again", apptest.Password))
	if program.wantAPIError("live", http.StatusUnauthorized); again.isIn() || !strings.Contains(o.it.get("/settings/people").body, "Needs a new link") {
		t.Error("the leaver should be signed out, with no way in")
	}
}

func TestAProviderThatIsDownEndsAccessWithinTheHourAndNoSooner(t *testing.T) {
	t.Parallel()
	o := newSSOOffice(t, sso.Entra)
	pat, wall := o.connected("pat", auth.Staff), o.AddToken("lobby", auth.Display)
	failFor := func(d time.Duration, words string) {
		t.Helper()
		o.idp.set(func() { o.idp.failed = 0 })
		o.clock.Advance(d)
		apptest.Eventually(t, "both people's checks fail", func() (both bool) {
			_ = o.SSO.CheckDue(t.Context()) // It fails, unless the server's own job was first.
			o.idp.set(func() { both = o.idp.failed == 2 })
			return both && o.count("sso_providers WHERE strpos(trouble, $1) > 0", words) == 1
		})
	}
	o.idp.set(func() { o.idp.down = true })
	raised := func() bool {
		return slices.ContainsFunc(o.Trust.Check(t.Context()).Reasons, func(r trust.Reason) bool { return r.Code == trust.SingleSignOn })
	}
	if failFor(sso.CheckEvery, "cannot reach Microsoft"); raised() {
		t.Error("one failed check raised an alert")
	}
	failFor(30*time.Minute, "cannot reach Microsoft")
	apptest.Eventually(t, "the alert is raised", raised)
	o.idp.set(func() { o.idp.down = false })
	if o.pass(3 * time.Minute); !pat.isIn() {
		t.Fatal("a short outage signed someone out")
	}
	apptest.Eventually(t, "the alert ends", func() bool { return !raised() })

	o.idp.set(func() {
		o.idp.tokenError = [2]string{"invalid_client", "AADSTS7000222: The client secret keys are expired."}
	})
	failFor(sso.ConfirmationLasts-time.Second, "client secret has expired")
	if !strings.Contains(o.it.get("/settings/sso").body, "client secret has expired") || !pat.isIn() {
		t.Error("an expired secret should be shown, and is no reason to sign anyone out early")
	}
	if o.clock.Advance(time.Second); pat.isIn() || sso.ConfirmationLasts >= time.Hour || stranger(t, o.App).get("/wall/"+wall).status != http.StatusOK {
		t.Fatal("access should end within the hour, wallboards aside")
	}

	o.idp.set(func() { o.idp.tokenError = [2]string{} })
	if o.pass(3 * time.Minute); pat.isIn() {
		t.Error("a screen that had signed out opened again by itself")
	}
	pat.wantIn(pat.signOn("/login/sso", "pat", nil))
}

func TestInstancesNeverSpendOneRefreshTokenTwice(t *testing.T) {
	t.Parallel()
	const rounds = 8
	o := newSSOOffice(t, sso.Other)
	desks := []desk{o.it, o.connected("pat", auth.Staff), o.connected("sam", auth.Staff), o.connected("lee", auth.Staff)}
	second := apptest.Start(t, o.Beside, o.useIdP)
	o.idp.set(func() { o.idp.spent = 0 })
	for range rounds {
		o.clock.Advance(sso.CheckEvery)
		var all sync.WaitGroup
		for _, instance := range []*apptest.App{o.App, second, o.App, second} {
			all.Go(func() {
				if err := instance.SSO.CheckDue(t.Context()); err != nil {
					t.Error(err)
				}
			})
		}
		all.Wait()
		o.pass(0)
	}
	o.idp.set(func() {
		if o.idp.replayed > 0 || o.idp.spent != rounds*len(desks) {
			t.Errorf("%d tokens were spent, %d of them again", o.idp.spent, o.idp.replayed)
		}
	})
	for i, d := range desks {
		if !d.isIn() {
			t.Errorf("person %d was signed out", i)
		}
	}
}

func TestARescueLinkSignsAnAdminInOnceWhileTheProviderIsDown(t *testing.T) {
	t.Parallel()
	o := newSSOOffice(t, sso.Entra)
	o.require("true")
	o.idp.set(func() { o.idp.down = true })
	newLink := func() string {
		secret, err := o.Accounts.NewRescueLink(t.Context(), "it@example.org")
		if err != nil {
			t.Fatal(err)
		}
		return auth.RescuePath + secret
	}
	d, expired := o.newDesk(), newLink()
	o.clock.Advance(2 * time.Hour)
	d.wantOut(d.get("/login/sso"), "cannot reach Microsoft")
	d.wantOut(d.post(expired), "no longer works")

	link := newLink()
	if d.wantStatus(d.get(link), http.StatusOK); d.isIn() {
		t.Fatal("merely opening the link signed them in")
	}
	d.wantIn(d.post(link))
	d.wantStatus(d.post("/settings/sso/require", "required", "false"), http.StatusSeeOther)
	o.wantAudited("it@example.org", "session.rescue", "done", "")
	other := o.newDesk()
	other.wantOut(other.post(link), "no longer works")
	if o.clock.Advance(auth.RescueSessionLifetime); d.isIn() {
		t.Error("the session outlasted its hour")
	}
}

func TestALeaverCannotComeBackByALink(t *testing.T) {
	t.Parallel()
	o := newSSOOffice(t, sso.Entra)
	o.connected("pat", auth.Admin)
	pat := o.account("pat")
	pat.UserID = pat.ID
	byPat, err := o.Accounts.As(pat.Viewer).Invite(t.Context(), "pat@home.example", "", auth.Admin, practice.Scope{All: true})
	if err != nil {
		t.Fatal(err)
	}
	unrelated := o.invite("lee", auth.Staff)
	o.clock.Advance(auth.SessionLifetime) // The invitation outlasts its maker's session.
	o.connected("kim", auth.Staff)
	forKim, err := o.Accounts.NewLink(t.Context(), "kim@example.org")
	if err != nil {
		t.Fatal(err)
	}
	o.disable("pat")
	o.disable("kim")
	o.clock.Advance(sso.CheckEvery)
	apptest.Eventually(t, "both are turned down", func() bool {
		_ = o.SSO.CheckDue(t.Context())
		return o.count("sso_identities WHERE refresh_sealed IS NULL") == 2
	})
	for _, link := range []string{byPat.Path(), forKim.Path()} {
		d := o.newDesk()
		d.wantOut(d.post(link, "password", apptest.Password, "again", apptest.Password), "no longer works")
	}
	d := o.newDesk()
	d.wantIn(d.post(unrelated, "password", apptest.Password, "again", apptest.Password))
}

func TestTheSecretForSSOIsWarnedOfThirtyDaysBeforeItExpires(t *testing.T) {
	t.Parallel()
	o := newSSOOffice(t, sso.Entra)
	enter := func(day string) reply {
		return o.it.post("/settings/sso/provider/entra", "organisation", idpTenant, "client_id", idpClient, "secret_expires", day)
	}
	o.it.wantStatus(enter("31/01/2027"), http.StatusBadRequest)
	for _, days := range []int{32, 29} {
		o.it.wantStatus(enter(o.clock.Now().AddDate(0, 0, days).Format(time.DateOnly)), http.StatusSeeOther)
		o.it.wantIn(o.it.signOn("/settings/sso/try", "it", nil))
		apptest.Eventually(t, "a warning within 30 days, and none before", func() bool {
			return slices.ContainsFunc(o.Trust.Check(t.Context()).Reasons, func(r trust.Reason) bool { return r.Code == trust.SignOnSecret }) == (days < 30)
		})
	}
}
