package e2e

import (
	"strings"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/access/sso"
	"callvault/internal/app"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/browsertest"
)

func TestBrowserFromEmptyInstallToRequiredSSOAndALeaversBoardCloses(t *testing.T) {
	t.Parallel()
	const boardIsLive = `document.body.dataset.connection === "live" && document.querySelector('[data-site="north"]')`
	clock := apptest.NewClock(time.Now()) // The provider has the real one.
	a := apptest.Start(t, clock.Use, func(c *app.Config) { c.IdleLock = auth.IdleLockDefault })
	wantText := func(page *browsertest.Page, selector, want string) {
		t.Helper()
		if got := page.Text(selector); !strings.Contains(got, want) {
			t.Fatalf("want %q in %q", want, got)
		}
	}

	welcome := make(chan string, 1)
	a.OfferWelcome(func(link string) { welcome <- link })
	admin := browsertest.New(t)
	admin.Go(<-welcome)
	admin.Type(`[name="email"]`, "it@clinic.example")
	admin.Type(`[name="password"]`, apptest.Password)
	admin.Type(`[name="again"]`, apptest.Password)
	admin.Follow(`[type="submit"]`)
	a.AddSite("north", "Northside", clinicNorthLine)
	a.AddUser("early@clinic.example", auth.Staff)
	early := openBoard(t, a.Address, "early@clinic.example")
	wall := browsertest.New(t)
	wall.Go(a.Address + "/wall/" + a.AddToken("lobby", auth.Display))

	admin.Follow(`a[href="/settings/sso"]`)
	admin.Follow(`a[href$="/provider/other"]`)
	provider := startOpenIDProvider(t, admin.Text("#return-url"), "it", "desk", "early", "stranger")
	admin.Type(`[name="name"]`, "Practice ID")
	admin.Type(`[name="issuer"]`, provider.issuer)
	admin.Type(`[name="client_id"]`, openIDClient)
	admin.Type(`[name="client_secret"]`, openIDSecret)
	admin.Follow(`main [type="submit"]`)
	provider.signIn(admin, "it")
	wantText(admin, "main", "That worked.")
	admin.Follow(`#require [type="submit"]`)
	wantText(admin, ".call-title", "Required")

	// Someone with a password is signed out, and gives it once more to connect.
	early.WaitFor(`location.pathname === "/login" && document.getElementById("sign-on") && !document.querySelector('[type="password"]')`)
	early.Follow(`a[href="/login/connect"]`)
	early.Type(`[name="email"]`, "early@clinic.example")
	early.Type(`[name="password"]`, apptest.Password)
	early.Follow(`[type="submit"]`)
	provider.signIn(early, "early")
	early.WaitFor(boardIsLive)

	admin.Follow(`a[href="/settings/people"]`)
	admin.Type(`[name="email"]`, "desk@clinic.example")
	admin.Click(`[name="site"][value="north"]`)
	admin.Follow(`.form-card [type="submit"]`)
	desk := browsertest.New(t)
	desk.Go(a.Address)
	provider.signIn(desk, "stranger")
	wantText(desk, "#login-error", "has no access")
	desk.Go(admin.Text("#handover"))
	provider.signIn(desk, "desk")
	desk.WaitFor(boardIsLive)

	// The idle lock opens with a fresh sign-in, and only with her own.
	clock.Advance(auth.IdleLockDefault)
	desk.WaitFor(`location.pathname === "/locked" && document.getElementById("sign-on")`)
	apptest.Eventually(t, "the provider has confirmed everyone again", func() bool {
		var confirmed int
		err := a.Pool.QueryRow(t.Context(), "SELECT count(*) FROM sso_identities WHERE confirmed_until > $1", clock.Now().Add(sso.ConfirmationLasts-time.Minute)).Scan(&confirmed)
		return err == nil && confirmed == 3
	})
	provider.signIn(desk, "early")
	wantText(desk, "#unlock-error", "whose screen this is")
	provider.signIn(desk, "desk")
	desk.WaitFor(boardIsLive)
	early.WaitFor(`location.pathname === "/locked" && document.getElementById("sign-on")`)
	provider.signIn(early, "early")

	// Nobody touches her browser from here on, and its idle time is not up.
	provider.disable(t, "desk")
	clock.Advance(sso.CheckEvery)
	desk.WaitFor(`location.pathname === "/login" && !document.body.innerText.includes("Northside")`)
	wall.WaitFor(boardIsLive)
	early.Go(a.Address)
	early.WaitFor(`location.pathname === "/" && ` + boardIsLive)
}
