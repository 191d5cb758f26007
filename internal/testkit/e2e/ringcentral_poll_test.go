package e2e

import (
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/ingest/source"
	"callvault/internal/sim"
	"callvault/internal/sim/ringcentralsim"
)

func TestRingCentralIsPolledWithoutWebhooks(t *testing.T) {
	eachRingCentral(t, func(t *testing.T, o ringcentralsim.Options) {
		kind := ringCentralKind(o)
		withSecret := kind.open
		kind.open = func(now func() time.Time, hookURL, apiURL string) (sim.Carrier, source.Credentials) {
			carrier, credentials := withSecret(now, hookURL, apiURL)
			credentials.Secrets = nil
			return carrier, credentials
		}
		opens := monday.Add(9 * time.Hour)
		w := openWorld(t, kind, opens)
		c := sim.Call{
			ID: "s-polled", Line: carrierSites["north"].Line, Patient: "+13015550142", Queue: "North reception", Agent: "North desk 2",
			Start: opens.Add(3 * time.Minute), Menu: 8 * time.Second, Wait: 90 * time.Second, Talk: 2 * time.Minute, Outcome: call.Answered,
		}
		w.carrier.Place(c)

		for _, stage := range []struct {
			since time.Time
			state call.State
		}{{c.WaitStart(), call.StateWaiting}, {c.WaitEnd(), call.StateTalking}, {c.End(), call.StateEnded}} {
			w.runUntil(stage.since.Add(time.Minute), 15*time.Second, nil)
			if got := w.callsByID()[c.ID]; got.State != stage.state || got.Queue != c.Queue {
				t.Fatalf("want %s in %s, and we hold %+v", stage.state, c.Queue, got)
			}
		}
		w.checkAgainst([]sim.Call{c})
		carrier := w.carrier.(*ringcentralsim.Carrier)
		if got := w.callsByID()[c.ID]; got.Agent != c.Agent || len(carrier.Subscriptions()) > 0 || carrier.Breaches() > 0 {
			t.Errorf("%d breaches, subscriptions %+v, and we hold %+v", carrier.Breaches(), carrier.Subscriptions(), got)
		}
	})
}
