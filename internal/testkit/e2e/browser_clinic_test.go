package e2e

import (
	"fmt"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/call"
	"callvault/internal/practice"
	"callvault/internal/sim"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/browsertest"
	"callvault/internal/testkit/pgtest"
)

const (
	clinicNorthLine = "+12025550100"
	clinicSouthLine = "+12025550200"
)

// show has a tab talk to the server, as it does whenever it is shown, which spares the wait for its timer.
const show = `document.dispatchEvent(new Event("visibilitychange"))`

// clinic is a two-site practice on Twilio, whose clock the test moves.
type clinic struct {
	*apptest.App
	clock        *apptest.Clock
	twilio       twiliosim.Account
	north, south practice.Site

	t     *testing.T
	calls int
}

func openClinic(t *testing.T, tweaks ...func(*app.Config)) *clinic {
	t.Helper()
	c := &clinic{t: t, clock: apptest.NewClock(time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC))}
	c.App = apptest.Start(t, append([]func(*app.Config){c.clock.Use, onHeldPort(t)}, tweaks...)...)
	c.north = c.AddSite("north", "Northside", clinicNorthLine)
	c.south = c.AddSite("south", "Southgate", clinicSouthLine)
	c.twilio = twiliosim.Account{Token: "an auth token"}
	c.twilio.URL = c.AddSource("main", "twilio", c.twilio.Token)
	return c
}

// onHeldPort is a tweak for a server that stops while a page still asks for it, or that starts again at its address.
func onHeldPort(t *testing.T) func(*app.Config) {
	return func(config *app.Config) { config.Listen = apptest.ReserveAddress(t) }
}

// patientURL is for a proxy that is cut but never stalled. A cut is noticed at once, so
// the usual short limit on connecting could only take a busy machine for another outage.
func patientURL(proxy *pgtest.Proxy) string { return proxy.URL() + "&connect_timeout=120" }

// signIn opens a browser on the board, and returns once its socket is delivering.
func (c *clinic) signIn(role auth.Role, sites ...practice.Site) *browsertest.Page {
	c.t.Helper()
	email := string(role) + "@clinic.example"
	c.AddUser(email, role, sites...)
	return openBoard(c.t, c.Address, email)
}

func openBoard(t *testing.T, address, email string) *browsertest.Page {
	t.Helper()
	page := browsertest.New(t)
	page.SignIn(address, email, apptest.Password)
	page.WaitFor(`document.body.dataset.connection === "live"`)
	page.Eval(`window.sameDocument = true`)
	return page
}

// script is a call that joins a queue now, and hangs up after 20 seconds.
func (c *clinic) script(line, patient string) sim.Call {
	c.calls++
	return sim.Call{
		ID: fmt.Sprintf("CA%032d", c.calls), Line: line, Patient: patient, Queue: "Appointments",
		Start: c.Config.Now().Truncate(time.Second), Wait: 20 * time.Second, Outcome: call.Abandoned,
	}
}

// ring sends what Twilio says up to the start of the wait. Its result sends the rest.
func (c *clinic) ring(script sim.Call) (finish func()) {
	c.t.Helper()
	var later []sim.Webhook
	for _, hook := range c.twilio.Webhooks(script) {
		if hook.At.After(script.WaitStart()) {
			later = append(later, hook)
		} else {
			c.send(hook)
		}
	}
	return func() {
		c.t.Helper()
		c.send(later...)
	}
}

func (c *clinic) send(hooks ...sim.Webhook) {
	c.t.Helper()
	for _, hook := range hooks {
		if err := sim.Send(c.t.Context(), c.twilio, hook); err != nil {
			c.t.Fatal(err)
		}
	}
}

func waitForTile(page *browsertest.Page, site, waiting, trust string) {
	page.WaitFor(fmt.Sprintf(`document.querySelector('[data-site=%q][data-waiting=%q][data-trust=%q]')`, site, waiting, trust))
}

func waitForBanner(page *browsertest.Page, words string) {
	page.WaitFor(fmt.Sprintf(`(b => b.checkVisibility() && b.innerText.includes(%q))(document.getElementById("trust-banner"))`, words))
}

// waitForAllClear also proves that the page was not loaded again on the way.
func waitForAllClear(t *testing.T, page *browsertest.Page) {
	t.Helper()
	page.WaitFor(`!document.getElementById("trust-banner").checkVisibility() && !document.querySelector('[data-trust="stale"]')`)
	if page.Eval(`window.sameDocument`) != "true" {
		t.Error("the banner cleared only by a reload")
	}
}
