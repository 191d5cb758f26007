package app_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"callvault/internal/call"
	"callvault/internal/provider"
	"callvault/internal/vault"
)

// ringing is an Event Streams event for one phone of a call.
func ringing(callID string, leg int) string {
	return fmt.Sprintf(`{"type":"com.twilio.voice.status-callback.call.ringing","data":{"request":{"parameters":`+
		`{"ParentCallSid":%q,"CallSid":"L%d","CallStatus":"ringing"}}}}`, callID, leg)
}

func batchOf(n int, event func(int) string) string {
	events := make([]string, n)
	for i := range events {
		events[i] = event(i)
	}
	return "[" + strings.Join(events, ",") + "]"
}

// holdBatches stores Event Streams batches as the endpoint does.
func (c *clinic) holdBatches(bodies ...string) {
	c.t.Helper()
	for _, body := range bodies {
		key := vault.HashKey([]byte(body))
		_, err := vault.Hold(c.t.Context(), c.Pool, []vault.Event{{
			Delivery: vault.Delivery{Method: "POST", URL: "/hooks/twilio/main?bodySHA256=" + url.QueryEscape(key), Body: []byte(body)},
			SourceID: 1, Key: key, Origin: vault.Webhook, ReceivedAt: morning,
		}})
		c.must(err)
	}
}

// wantEvents works through the vault, and takes "" for an event that is done and otherwise part of a parked one's error.
func (c *clinic) wantEvents(want ...string) {
	c.t.Helper()
	c.workUntil(c.Workers(), "every event to be done or parked", func() bool { return c.Backlog().Depth == 0 })
	events := c.events() // newest first
	if len(events) != len(want) {
		c.t.Fatalf("%d events, want %d", len(events), len(want))
	}
	for i, cause := range want {
		if e := events[len(events)-1-i]; (e.State == vault.Dead) != (cause != "") || cause != "" && !strings.Contains(e.LastError, cause) {
			c.t.Errorf("event %d is %s with %q, want %q", i, e.State, e.LastError, cause)
		}
	}
}

func TestAnEventPastALimitIsParkedAtItsFirstAttempt(t *testing.T) {
	c := newClinic(t, noWorkers)
	c.holdBatches(
		batchOf(call.MaxLegs+1, func(n int) string { return ringing("CAbig", n) }),
		batchOf(provider.MaxCalls+1, func(n int) string { return ringing(fmt.Sprint("CA", n), 1) }),
		strings.Repeat("[", 101)+strings.Repeat("]", 101),
		batchOf(100_001, func(int) string { return "{}" }),
		ringing("CAsmall", 1),
	)
	c.wantEvents("5,000 legs", "2,000 calls", "100 deep", "100,000 items", "")
	if first := c.events()[4]; first.Attempts != 1 || len(c.Calls()) != 1 {
		t.Errorf("%d attempts, %d calls", first.Attempts, len(c.Calls()))
	}
}

func TestLegsThatArriveOneAtATimeStopAtTheLimit(t *testing.T) {
	c := newClinic(t, noWorkers)
	w := c.Workers()
	step := func(bodies ...string) {
		c.holdBatches(bodies...)
		_, err := w.Step(t.Context(), vault.Live)
		c.must(err)
	}
	step(batchOf(call.MaxLegs-1, func(n int) string { return ringing("CAbig", n) }))
	step(ringing("CAbig", -1), ringing("CAbig", -2), ringing("CAnext", 1))
	step(ringing("CAbig", -3))
	// By now the call is known to be full. It still takes news of a leg that it has, and other calls lose nothing.
	step("["+ringing("CAbig", -4)+","+ringing("CAbeside", 1)+"]", ringing("CAbig", 7))
	want := []string{"", "", "5,000 legs", "", "5,000 legs", "5,000 legs", ""}
	c.wantEvents(want...)

	c.replay(vault.Replay{})
	c.wantEvents(want...)
	if calls := c.Calls(); len(calls) != 3 {
		t.Errorf("got %+v", calls)
	}
}
