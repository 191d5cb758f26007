package e2e

import (
	"strings"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/sim"
	"callvault/internal/testkit/apptest"
)

func TestBrowserADoubtfulWaitEndsWhenTheCallIsHeardOfAgain(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	hangUp := c.ring(c.script(clinicNorthLine, "+13125550142"))
	c.ring(c.script(clinicSouthLine, "+13125550143"))
	c.Settle()
	c.Stop()
	c.clock.Advance(5 * time.Minute)
	c.App = apptest.Start(t, c.Beside)
	c.twilio.URL = c.Address + "/hooks/twilio/main"
	c.ring(c.script(clinicNorthLine, "+13125550144"))

	page := c.signIn(auth.Admin)
	const north = `document.querySelector('[data-site="north"]')`
	page.WaitFor(north + `.matches('[data-waiting="2"][data-doubtful="1"]')`)
	if text := page.Text(`[data-site="south"][data-trust="live"]`); !strings.Contains(text, "Wait in doubt") || page.Visible(`[data-site="south"] [data-since]`) {
		t.Errorf("the tile ticks, or reads %q", text)
	}
	hangUp()
	page.WaitFor(north + `.matches('[data-waiting="1"]:not([data-doubtful])')`)
}

func TestBrowserAdminSetsDeadEventsAside(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	for _, body := range []string{"not=twilio", "nor=this"} {
		c.send(sim.Webhook{Body: func() []byte { return []byte(body) }})
	}
	apptest.Eventually(t, "both events to be parked", func() bool {
		_, err := c.Pool.Exec(t.Context(), "UPDATE pending SET ready_at = 'epoch' WHERE NOT leased")
		return err == nil && c.Backlog().Dead == 2
	})
	page := c.signIn(auth.Admin)
	page.Go(c.Address + "/vault?state=dead")
	page.Follow("#events tbody th a")
	page.Follow("#set-aside")
	if backlog := c.Backlog(); backlog.Dead != 1 || !strings.Contains(page.Text("#retry"), "was set aside") {
		t.Errorf("after one is set aside the backlog is %+v", backlog)
	}
	page.Go(c.Address + "/vault?state=dead")
	page.Follow("#set-aside-all")
	if text := page.Text(".lede"); !strings.Contains(text, "0 dead. 2 set aside.") {
		t.Errorf("the page reads %q", text)
	}
}
