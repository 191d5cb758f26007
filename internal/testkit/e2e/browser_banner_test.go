package e2e

import (
	"slices"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/insight/trust"
	"callvault/internal/sim"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/pgtest"
)

func withoutWorkers(config *app.Config) { config.Workers = 0 }

func TestBrowserBannerRisesForSilenceAndClears(t *testing.T) {
	t.Parallel()
	c := openClinic(t, func(config *app.Config) { config.Limits.SilenceAfter = 10 * time.Minute })
	page := c.signIn(auth.Staff)
	c.ring(c.script(clinicNorthLine, "+12025557341"))
	waitForTile(page, "north", "1", "live")
	c.Settle()

	c.clock.Advance(9 * time.Minute)
	c.ring(c.script(clinicSouthLine, "+12025557342"))
	c.Settle()
	c.clock.Advance(2 * time.Minute)
	waitForBanner(page, "No call data for Northside since 09:00")
	waitForTile(page, "north", "1", "stale")
	waitForTile(page, "south", "1", "live")
	page.WaitFor(`document.title.includes("Not current") && !document.querySelector('[data-site="north"] [data-since]')`)

	c.ring(c.script(clinicNorthLine, "+12025557343"))
	waitForTile(page, "north", "2", "live")
	waitForAllClear(t, page)
}

func TestBrowserBannerRisesForAStalledBacklogAndClears(t *testing.T) {
	t.Parallel()
	c := openClinic(t, withoutWorkers)
	page := c.signIn(auth.Staff)
	c.ring(c.script(clinicNorthLine, "+12025557341"))
	c.clock.Advance(c.Config.Limits.BacklogAfter + time.Second)
	waitForBanner(page, "held up")
	waitForTile(page, "north", "", "stale")

	apptest.Start(t, c.Beside)
	waitForTile(page, "north", "1", "live")
	waitForAllClear(t, page)
}

func TestBrowserYoungBacklogRaisesNoBanner(t *testing.T) {
	t.Parallel()
	c := openClinic(t, withoutWorkers)
	page := c.signIn(auth.Staff)
	var hooks []sim.Webhook
	for len(hooks) < 2000 {
		hooks = append(hooks, c.twilio.Webhooks(c.script(clinicNorthLine, "+12025557341"))...)
	}
	sim.Sort(hooks)
	if _, err := (sim.Player{Provider: c.twilio}).Play(t.Context(), hooks); err != nil {
		t.Fatal(err)
	}
	c.clock.Advance(c.Config.Limits.BacklogAfter - time.Second)
	verdict := soundVerdict(t, c.App)
	if verdict.Backlog.Depth < 2000 || !slices.ContainsFunc(verdict.Reasons, func(r trust.Reason) bool { return r.Code == trust.BacklogDepth }) {
		t.Fatalf("the backlog was not noticed: %+v", verdict)
	}

	// A tile that appears now was drawn from that verdict or a later one.
	c.AddSite("east", "Eastfield")
	waitForTile(page, "east", "", "live")
	waitForAllClear(t, page)
}

func TestBrowserBannerRisesWithoutTheDatabaseAndClears(t *testing.T) {
	t.Parallel()
	for name, outage := range map[string]func(*pgtest.Proxy){"cut": (*pgtest.Proxy).Cut, "frozen": (*pgtest.Proxy).Stall} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			proxy := pgtest.NewProxy(t, pgtest.URL(t))
			c := openClinic(t, func(config *app.Config) { config.DatabaseURL = proxy.URL() })
			page := c.signIn(auth.Staff)
			c.ring(c.script(clinicNorthLine, "+12025557341"))
			waitForTile(page, "north", "1", "live")
			c.Settle()

			// Otherwise a page that has had no heartbeat for long enough would drop the socket that is to say why.
			page.Eval(`for (const clock of [Date, performance]) clock.now = (now => () => now)(clock.now())`)
			outage(proxy)
			waitForBanner(page, "database")
			waitForTile(page, "north", "1", "stale")

			proxy.Restore()
			waitForAllClear(t, page)
			waitForTile(page, "north", "1", "live")
		})
	}
}

func TestBrowserBannerRisesAfterSleepAndClears(t *testing.T) {
	t.Parallel()
	page := openClinic(t).signIn(auth.Staff)
	// On waking, the wall clock has jumped and the page's steady clock may not have.
	warned := page.Eval(`(() => {
		const before = Date.now;
		Date.now = () => before() + 3600e3;
		document.dispatchEvent(new Event("visibilitychange"));
		return document.getElementById("trust-banner").checkVisibility() && !document.querySelector('[data-trust="live"]');
	})()`)
	if warned != "true" {
		t.Error("the page woke showing old figures as live")
	}
	waitForAllClear(t, page)
}
