package e2e

import (
	"errors"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/ingest/reconcile"
	"callvault/internal/ingest/source"
	"callvault/internal/insight/trust"
	"callvault/internal/sim"
	"callvault/internal/sim/ringcentralsim"
	"callvault/internal/sim/telnyxsim"
	"callvault/internal/sim/twiliosim"
)

func TestCallsToldUnderSeveralIDsStayWholeThroughProbesAndSweeps(t *testing.T) {
	t.Parallel()
	north, south := carrierSites["north"], carrierSites["south"]
	for name, kind := range map[string]carrierKind{
		"Twilio conference": twilioKind(twiliosim.Options{Shapes: twiliosim.Shapes{Conference: true, DeskPhone: "sip:desk1@north.sip.example.com"}}),
		"Twilio overflow":   twilioKind(twiliosim.Options{Shapes: twiliosim.Shapes{Overflow: map[string]string{north.Line: south.Line}}}),
		"Telnyx conference": telnyxKind(telnyxsim.Options{Account: telnyxsim.Account{Conference: true}}, telnyxsim.ConnectionID),
		"Telnyx unlinked":   telnyxKind(telnyxsim.Options{Account: telnyxsim.Account{Conference: true, Unlinked: true}}, telnyxsim.ConnectionID),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			opens := monday.Add(9 * time.Hour)
			w := openWorld(t, kind, opens)
			var truth []sim.Call
			for i, outcome := range []call.Outcome{call.Answered, call.Abandoned, call.Missed, call.Voicemail, call.Answered} {
				c := sim.Call{
					ID: "call" + string(rune('a'+i)), Line: north.Line, Patient: "+1202555014" + string(rune('0'+i)), Phones: south.Phones[:1], Outbound: i == 4,
					Start: opens.Add(time.Duration(40*i) * time.Second), Menu: 5 * time.Second, Wait: 70 * time.Second, Outcome: outcome,
				}
				if c.After = 20 * time.Second; outcome == call.Answered || outcome == call.Abandoned {
					c.After = 0
				}
				if outcome == call.Answered {
					c.Talk = time.Minute
				}
				truth = append(truth, c)
			}
			w.carrier.Place(truth...)
			w.carrier.SetFaults(sim.Faults{Repeat: 0.1, Delay: 3 * time.Second})
			w.runUntil(opens.Add(7*time.Minute), 15*time.Second, func(v trust.Verdict) {
				if slices.ContainsFunc(v.Reasons, func(r trust.Reason) bool { return r.Code == trust.FeedGap }) {
					t.Fatalf("calls are said to be missing: %+v", v.Reasons)
				}
			})
			w.clock.Advance(30 * time.Minute)
			if did := w.sweepByCommand(opens.Add(-time.Hour)); did.Recovered > 0 || w.checkAgainst(truth) > 0 {
				t.Errorf("the sweep did %+v, and we hold %+v", did, w.Calls())
			}
		})
	}
}

// readingWhile has a carrier's record answered, while wrong is set, by a second carrier with calls of its own.
func (k carrierKind) readingWhile(wrong *atomic.Bool, theirs sim.Call) carrierKind {
	return carrierKind{k.provider, func(now func() time.Time, hookURL, apiURL string) (sim.Carrier, source.Credentials) {
		ours, credentials := k.open(now, hookURL, apiURL)
		other, _ := k.open(now, hookURL, apiURL)
		other.Place(theirs)
		return intercepted{ours, func(w http.ResponseWriter, r *http.Request) bool {
			if !wrong.Load() {
				return false
			}
			other.ServeHTTP(w, r)
			return true
		}}, credentials
	}}
}

func TestARecordOfAnotherAccountIsNotKept(t *testing.T) {
	t.Parallel()
	for _, kind := range []carrierKind{twilioKind(twiliosim.Options{}), telnyxKind(telnyxsim.Options{}, ""), ringCentralKind(ringcentralsim.Options{})} {
		t.Run(kind.provider, func(t *testing.T) {
			t.Parallel()
			opens := monday.Add(9 * time.Hour)
			theirs := sim.Call{ID: "theirs", Line: "+13125550100", Patient: "+13125550143", Queue: "Theirs", Start: opens, Wait: time.Minute, Outcome: call.Abandoned}
			var wrong atomic.Bool
			w := openWorld(t, kind.readingWhile(&wrong, theirs), opens.Add(-time.Minute))
			w.step(time.Minute)
			truth := w.place(opens, opens.Add(5*time.Minute), steady(40))
			w.clock.Advance(40 * time.Minute)
			w.carrier.Deliver(t.Context())
			w.Settle()

			wrong.Store(true)
			if _, err := w.Reconciler().SweepNow(t.Context(), w.source, opens.Add(-time.Hour)); !errors.Is(err, reconcile.ErrOtherAccount) {
				t.Errorf("the sweep ended with %v", err)
			}
			wrong.Store(false)
			w.sweepByCommand(opens.Add(-time.Hour))
			w.checkAgainst(truth)
		})
	}
}

func TestCredentialsThatNameAnotherAccountFailTheirTry(t *testing.T) {
	t.Parallel()
	opens := monday.Add(9 * time.Hour)
	// The simulator's own connection is known to be made up, and proves nothing.
	for connection, want := range map[string]error{"2900000000000000555": reconcile.ErrOtherAccount, telnyxsim.ConnectionID: nil} {
		w := openWorld(t, telnyxKind(telnyxsim.Options{Account: telnyxsim.Account{Connection: connection}}, "2900000000000000999"), opens)
		w.source.Credentials.Secrets = w.source.Credentials.Secrets[:1]
		w.must(w.Reconciler().Try(t.Context(), w.source))
		w.carrier.Place(sim.Call{ID: "first", Line: carrierSites["north"].Line, Start: opens, Outcome: call.Menu})
		w.carrier.Deliver(t.Context())
		if err := w.Reconciler().Try(t.Context(), w.source); !errors.Is(err, want) {
			t.Errorf("with webhooks of %s, the try ended with %v", connection, err)
		}
	}
}
