package e2e

import (
	"fmt"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/insight/trust"
	"callvault/internal/sim"
	"callvault/internal/sim/telnyxsim"
)

func TestADeskBridgedFromItsOwnSessionStaysJoinedThroughASweep(t *testing.T) {
	t.Parallel()
	opens := monday.Add(9 * time.Hour)
	options := telnyxsim.Options{Account: telnyxsim.Account{Unlinked: true}, OtherLegIDs: true}
	w := openWorld(t, telnyxKind(options, telnyxsim.ConnectionID), opens)
	var truth []sim.Call
	for i := range 3 {
		truth = append(truth, sim.Call{
			ID: fmt.Sprint("call", i), Line: carrierSites["north"].Line, Patient: fmt.Sprint("+1202555014", i), Queue: "front-desk", Agent: fmt.Sprint("Desk ", i),
			Start: opens.Add(time.Duration(i) * time.Second), Menu: 5 * time.Second, Wait: 20 * time.Second, Talk: time.Minute, Outcome: call.Answered,
		})
	}
	w.carrier.Place(truth...)
	w.carrier.SetFaults(sim.Faults{Repeat: 0.1, Delay: 3 * time.Second})
	w.runUntil(opens.Add(4*time.Minute), 30*time.Second, func(trust.Verdict) {})
	w.clock.Advance(30 * time.Minute)
	if did := w.sweepByCommand(opens.Add(-time.Hour)); did.Recovered > 0 || w.checkAgainst(truth) > 0 {
		t.Errorf("the sweep did %+v, and we hold %+v", did, w.Calls())
	}
	for _, c := range w.Calls() {
		if want := fmt.Sprintf("sip:desk.%s@pbx.example.com", c.From[len(c.From)-1:]); c.Agent != want {
			t.Errorf("%s was answered by %q, want %q", c.From, c.Agent, want)
		}
	}
}
