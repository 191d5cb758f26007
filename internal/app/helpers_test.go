package app_test

import (
	"errors"
	"os"
	"slices"
	"testing"
	"time"

	"callvault/internal/app"
	"callvault/internal/call"
	"callvault/internal/insight/trust"
	"callvault/internal/practice"
	"callvault/internal/sim"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/pgtest"
	"callvault/internal/vault"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

const (
	northLine = "+12025550100"
	southLine = "+12025550101"
)

var morning = time.Date(2026, 3, 3, 9, 0, 0, 0, time.UTC)

// clinic is Callvault with one site, one Twilio source and a clock that stands at morning.
type clinic struct {
	*apptest.App
	t      *testing.T
	clock  *apptest.Clock
	north  practice.Site
	twilio twiliosim.Account
}

func newClinic(t *testing.T, tweaks ...func(*app.Config)) *clinic {
	t.Helper()
	t.Parallel()
	return openClinic(t, apptest.NewClock(morning), tweaks...)
}

// openClinic is newClinic for a test that need not be parallel.
func openClinic(t *testing.T, clock *apptest.Clock, tweaks ...func(*app.Config)) *clinic {
	t.Helper()
	return furnish(t, apptest.Start(t, append([]func(*app.Config){clock.Use}, tweaks...)...), clock)
}

func furnish(t *testing.T, running *apptest.App, clock *apptest.Clock) *clinic {
	t.Helper()
	c := &clinic{App: running, t: t, clock: clock}
	c.north = c.AddSite("north", "Northside", northLine)
	c.twilio = twiliosim.Account{URL: c.AddSource("main", "twilio", "token"), Token: "token"}
	return c
}

func (c *clinic) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func answered(id string, start time.Time, wait time.Duration) sim.Call {
	return sim.Call{
		ID: id, Line: northLine, Patient: "+12025550143", Queue: "Reception", Start: start,
		Menu: 5 * time.Second, Wait: wait, Talk: time.Minute, Outcome: call.Answered, Agent: "Desk 1",
	}
}

func (c *clinic) play(calls ...sim.Call) {
	c.t.Helper()
	_, err := sim.Player{Provider: c.twilio}.Play(c.t.Context(), sim.Timeline(c.twilio, calls))
	c.must(err)
}

// post sends one signed form, and returns 200 for any success.
func (c *clinic) post(body string) int {
	c.t.Helper()
	err := sim.Send(c.t.Context(), c.twilio, sim.Webhook{Body: func() []byte { return []byte(body) }})
	if refused, ok := errors.AsType[*sim.RefusedError](err); ok {
		return refused.Status
	}
	c.must(err)
	return 200
}

func (c *clinic) events() []vault.Entry {
	c.t.Helper()
	entries, _, err := vault.List(c.t.Context(), c.Pool, vault.Listing{Limit: 10_000})
	c.must(err)
	return entries
}

func (c *clinic) raised(code trust.Code) bool {
	return slices.ContainsFunc(c.Trust.Check(c.t.Context()).Reasons, func(r trust.Reason) bool { return r.Code == code })
}

func (c *clinic) await(code trust.Code, raised bool) {
	c.t.Helper()
	apptest.Eventually(c.t, "a change in "+string(code), func() bool { return c.raised(code) == raised })
}
