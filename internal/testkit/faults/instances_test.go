//go:build linux

package faults

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/call"
	"callvault/internal/ingest/source"
	"callvault/internal/provider"
	"callvault/internal/provider/rest"
	"callvault/internal/provider/twilio"
	"callvault/internal/sim"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/testkit/apptest"
)

func TestAWebhookAtOneInstanceReachesASocketAtAnother(t *testing.T) {
	t.Parallel()
	for name, workers := range map[string][2]int{"TheReceiverFolds": {1, 0}, "TheWatchedOneFolds": {0, 1}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const line = "+12025550100"
			receiver := apptest.Start(t, func(c *app.Config) { c.Workers = workers[0] })
			receiver.AddSite("north", "Northside", line, "+12025550111")
			account := twiliosim.Account{URL: receiver.AddSource("main", "twilio", "token"), Token: "token"}
			watched := apptest.Start(t, receiver.Beside, func(c *app.Config) { c.Workers = workers[1] })

			header := http.Header{"Authorization": {"Bearer " + receiver.AddToken("board", auth.Staff)}}
			socket, res, err := websocket.DefaultDialer.DialContext(t.Context(), "ws"+strings.TrimPrefix(watched.Address, "http")+"/ws", header)
			must(t, err)
			defer func() { _, _ = res.Body.Close(), socket.Close() }()
			must(t, socket.SetReadDeadline(time.Now().Add(2*time.Minute)))
			readUntil := func(text string) {
				t.Helper()
				for message := []byte{}; !strings.Contains(string(message), text); {
					_, message, err = socket.ReadMessage()
					must(t, err)
				}
			}
			readUntil(`data-site="north"`)

			c := sim.Call{
				ID: "CA1", Line: line, Patient: "+12035550142", Phones: []string{"+12025550111"},
				Start: time.Now().Add(-time.Minute).Truncate(time.Second), Wait: 20 * time.Second, Outcome: call.Abandoned,
			}
			steps := sim.NewSteps(account, c)
			must(t, steps.Until(t.Context(), c.WaitEnd().Add(-time.Second)))
			readUntil(`data-waiting="1"`)
			must(t, steps.Finish(t.Context()))
			readUntil(`data-waiting="0"`)
		})
	}
}

// counted is a provider with an empty record, which counts how often one instance reads it.
type counted struct {
	twilio.Provider
	reads *atomic.Int64
}

func (c counted) Connect(provider.API, rest.Env) (provider.Account, error) { return c, nil }

func (counted) Pace() provider.Pace { return provider.Pace{Probe: time.Second, Poll: time.Second} }

func (c counted) Sweep(context.Context, provider.Window, func([]provider.Record) error) error {
	c.reads.Add(1)
	return nil
}

func (c counted) Recent(context.Context, time.Time) ([]provider.Record, error) {
	c.reads.Add(1)
	return nil, nil
}

func (c counted) Poll(context.Context, []call.Call) ([]provider.Record, error) {
	c.reads.Add(1)
	return nil, nil
}

func TestOneInstanceReconcilesUntilItFallsSilent(t *testing.T) {
	t.Parallel()
	clock := apptest.NewClock(time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC))
	var firstReads, secondReads atomic.Int64
	counting := func(reads *atomic.Int64) func(*app.Config) {
		return func(c *app.Config) {
			c.Providers, c.ReconcileByHand = provider.NewSet(counted{reads: reads}), true
			c.ProbeEvery, c.ReconcileEvery = time.Second, time.Second
		}
	}
	first := apptest.Start(t, clock.Use, counting(&firstReads))
	first.AddSourceWith("main", "twilio", source.Credentials{Secrets: []string{"token"}, API: provider.API{Account: "AC1", Secret: "token"}})
	second := apptest.Start(t, first.Beside, counting(&secondReads))

	run := func(wantFirst, wantSecond bool, instances ...*apptest.App) {
		t.Helper()
		firstReads.Store(0)
		secondReads.Store(0)
		for range 20 {
			for _, a := range instances {
				a.Reconciling.Tick(t.Context())
				apptest.Eventually(t, "the tasks to finish", func() bool { return a.Reconciling.Busy() == 0 })
			}
			clock.Advance(time.Second)
		}
		if firstReads.Load() > 0 != wantFirst || secondReads.Load() > 0 != wantSecond {
			t.Fatalf("the first instance read the record %d times and the second %d", firstReads.Load(), secondReads.Load())
		}
	}
	run(true, false, first, second)
	run(false, true, second)
	run(false, true, first, second) // The first comes back, and must not take the duty again.
}
