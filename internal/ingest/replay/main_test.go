package replay_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"callvault/internal/app"
	"callvault/internal/call"
	"callvault/internal/ingest/replay"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
	"callvault/internal/provider"
	"callvault/internal/provider/twilio"
	"callvault/internal/sim"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/pgtest"
	"callvault/internal/vault"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

const line = "+12025550100"

var morning = time.Date(2026, 3, 3, 9, 0, 0, 0, time.UTC)

// quirk makes Twilio's reading of an event into that of some other release.
type quirk func(vault.Event, *provider.Parsed) error

type release struct {
	twilio.Provider
	quirk *atomic.Pointer[quirk]
}

func (r release) Parse(e vault.Event) (provider.Parsed, error) {
	parsed, err := r.Provider.Parse(e)
	if q := *r.quirk.Load(); q != nil {
		err = errors.Join(err, q(e, &parsed))
	}
	return parsed, err
}

func about(e vault.Event, word string) bool { return bytes.Contains(e.Body, []byte(word)) }

func unreadable(_ vault.Event, p *provider.Parsed) error {
	p.Facts = nil
	return errors.New("unknown field")
}

// clinic has one site and one source, a parser that the test can swap, and no workers unless it asks.
type clinic struct {
	*apptest.App
	t      *testing.T
	clock  *apptest.Clock
	north  practice.Site
	twilio twiliosim.Account
	quirk  atomic.Pointer[quirk]
	runner *replay.Runner
	filled int
}

func newClinic(t *testing.T, workers int) *clinic {
	t.Helper()
	t.Parallel()
	c := &clinic{t: t, clock: apptest.NewClock(morning)}
	c.install(nil)
	c.start(c.clock.Use, func(config *app.Config) { config.Workers = workers })
	c.north = c.AddSite("north", "Northside", line)
	c.twilio = twiliosim.Account{URL: c.AddSource("main", "twilio", "token"), Token: "token"}
	return c
}

func (c *clinic) start(tweaks ...func(*app.Config)) {
	c.App = apptest.Start(c.t, append(tweaks, func(config *app.Config) {
		config.Providers, config.Limits.BacklogDepth = provider.NewSet(release{quirk: &c.quirk}), 10
	})...)
	c.runner = &replay.Runner{Workers: c.Workers(), Queued: func() {}}
}

func (c *clinic) install(q quirk) { c.quirk.Store(&q) }

func (c *clinic) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *clinic) sql(statement string) {
	c.t.Helper()
	_, err := c.Pool.Exec(c.t.Context(), statement)
	c.must(err)
}

func script(id string, outcome call.Outcome) sim.Call {
	scripted := sim.Call{ID: id, Line: line, Patient: "+12025550143", Queue: "Reception", Start: morning.Add(-10 * time.Minute), Wait: 20 * time.Second, Outcome: outcome}
	if outcome == call.Answered {
		scripted.Talk, scripted.Agent = time.Minute, "Desk 1"
	}
	return scripted
}

func (c *clinic) send(hooks ...sim.Webhook) {
	c.t.Helper()
	for _, hook := range hooks {
		c.must(sim.Send(c.t.Context(), c.twilio, hook))
	}
}

func (c *clinic) play(calls ...sim.Call) {
	c.t.Helper()
	for _, scripted := range calls {
		c.send(c.twilio.Webhooks(scripted)...)
	}
}

// fill stores n webhooks, each a whole call.
func (c *clinic) fill(n int) {
	c.t.Helper()
	events := make([]vault.Event, n)
	for i := range events {
		c.filled++
		body := fmt.Sprintf("CallSid=CAfill%d&CallStatus=completed&CallbackSource=call-progress-events&Direction=inbound&To=%%2B12025550100", c.filled)
		events[i] = vault.Event{Delivery: vault.Delivery{Method: "POST", URL: c.twilio.URL, Body: []byte(body)}, SourceID: 1, Origin: vault.Webhook, ReceivedAt: c.clock.Now()}
	}
	_, err := vault.Hold(c.t.Context(), c.Pool, events)
	c.must(err)
}

// work does what workers would, moving the clock past every backoff.
func (c *clinic) work() {
	c.t.Helper()
	for c.Backlog().Depth > 0 {
		live, err := c.runner.Workers.Step(c.t.Context(), vault.Live)
		c.must(err)
		bulk, err := c.runner.Workers.Step(c.t.Context(), vault.Bulk)
		c.must(err)
		if !live && !bulk {
			c.clock.Advance(10 * time.Second)
		}
	}
}

func (c *clinic) begin(chosen vault.Replay, dryRun bool) replay.Run {
	c.t.Helper()
	run, err := c.runner.Start(c.t.Context(), chosen, dryRun, "admin")
	c.must(err)
	return run
}

func (c *clinic) finish(chosen vault.Replay, dryRun bool) replay.Run {
	c.t.Helper()
	run, err := c.runner.Finish(c.t.Context(), c.begin(chosen, dryRun), func(replay.Run) {})
	c.must(err)
	return run
}

func (c *clinic) step() {
	c.t.Helper()
	_, err := c.runner.StepOldest(c.t.Context())
	c.must(err)
}

func (c *clinic) reread(run replay.Run) replay.Run {
	c.t.Helper()
	run, err := c.runner.Get(c.t.Context(), run.ID)
	c.must(err)
	return run
}

func (c *clinic) callsByID() map[string]report.Record {
	calls := map[string]report.Record{}
	for _, record := range c.Calls() {
		calls[record.ProviderCallID] = record
	}
	return calls
}
