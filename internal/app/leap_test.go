package app_test

import (
	"testing"
	"time"

	"callvault/internal/app"
	"callvault/internal/insight/trust"
	"callvault/internal/testkit/apptest"
	"callvault/internal/vault"
	"callvault/internal/vault/instance"
)

const year = 365 * 24 * time.Hour

func TestALeapRaisesTheBannerAndPrunesNothing(t *testing.T) {
	t.Parallel()
	for name, leap := range map[string]func(*clinic, *apptest.Machine){
		"while running":    func(_ *clinic, m *apptest.Machine) { m.Leap(2 * year) },
		"across a restart": func(c *clinic, m *apptest.Machine) { c.restartOn(m, func() { m.Leap(2 * year) }) },
		"across a reboot":  func(c *clinic, m *apptest.Machine) { c.restartOn(m, func() { m.Leap(2 * year); m.Boot = "next" }) },
	} {
		t.Run(name, func(t *testing.T) {
			c, machine := newClinicOn(t)
			c.post(finished(1))
			c.Settle()
			leap(c, machine)
			c.stale(trust.Unproven, "730 days ahead")

			// An event that is old by any clock shows when pruning has run.
			c.exec(`INSERT INTO events (source_id, event_key, origin, received_at, deliveries, head, body)
				VALUES (1, 'old', 'webhook', $1, 1, 'POST /', 'FaxSid=1')`, morning.Add(-year))
			c.must(vault.SetRetention(t.Context(), c.Pool, vault.LeastRetention))
			apptest.Eventually(t, "the server to prune", func() bool { return c.unpruned() < 2 })
			if c.unpruned() != 1 {
				t.Error("today's event was pruned")
			}

			apptest.Eventually(t, "the leap to be reported", func() bool { return instance.ConfirmClock(t.Context(), c.Pool, c.id()) == nil })
			c.await(trust.Unproven, false)
		})
	}
}

func (c *clinic) restartOn(m *apptest.Machine, between func()) {
	c.Stop()
	between()
	was := c.Config
	c.App = apptest.Start(c.t, c.clock.Use, m.Use, func(config *app.Config) { config.DatabaseURL, config.DataDir = was.DatabaseURL, was.DataDir })
}

func TestALeapForwardAndBackLeavesSilenceWorking(t *testing.T) {
	c, machine := newClinicOn(t)
	machine.Leap(year)
	c.post(finished(1)) // stamped a year ahead
	c.Settle()
	c.stale(trust.Unproven, "jumped")
	machine.Leap(-year)
	c.awaitLive()

	c.clock.Advance(2 * time.Hour)
	if !c.raised(trust.Silence) {
		t.Error("a time in the future counts as having heard from the site")
	}
	n := 1
	apptest.Eventually(t, "a true webhook to count again", func() bool {
		n++
		c.post(finished(n))
		c.Settle()
		return !c.raised(trust.Silence)
	})
	var ahead int
	c.must(c.Pool.QueryRow(t.Context(), "SELECT count(*) FROM incidents WHERE greatest(started_at, ended_at) > $1", c.clock.Now()).Scan(&ahead))
	if ahead != 0 {
		t.Errorf("%d incidents lie in the future", ahead)
	}
}
