package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"

	"callvault/internal/ingest/reconcile"
	"callvault/internal/sim/ringcentralsim"
)

func eachRingCentral(t *testing.T, test func(*testing.T, ringcentralsim.Options)) {
	t.Helper()
	t.Parallel()
	for name, o := range map[string]ringcentralsim.Options{"Usual": {}, "Contrary": contraryRingCentral} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, o)
		})
	}
}

func TestRingCentralReplacesABlacklistedSubscription(t *testing.T) {
	eachRingCentral(t, func(t *testing.T, o ringcentralsim.Options) {
		opens := monday.Add(9 * time.Hour)
		w := openWorld(t, ringCentralKind(o), opens.Add(-time.Minute))
		carrier := w.carrier.(*ringcentralsim.Carrier)
		truth := w.place(opens, opens.Add(5*time.Minute), steady(150))
		// Just after a check, so that the wait for the next is the longest.
		w.runUntil(opens.Add(time.Minute+5*time.Second), 5*time.Second, nil)
		old, blacklisted := carrier.Subscriptions()[0], w.clock.Now()
		carrier.Blacklist()

		var restored time.Time
		for restored.IsZero() {
			at := w.clock.Now()
			if at.Sub(blacklisted) > 2*time.Minute {
				t.Fatalf("after two minutes the subscriptions are %+v", carrier.Subscriptions())
			}
			w.step(5 * time.Second)
			if now := carrier.Subscriptions(); len(now) == 1 && now[0].ID != old.ID && !now[0].Blacklisted {
				restored = at
			}
		}
		w.runUntil(opens.Add(25*time.Minute), 30*time.Second, nil)
		w.checkAgainst(truth)

		recovered, heard := 0, 0
		for _, c := range w.Calls() {
			switch {
			case c.StartedAt.Before(restored) && !c.StartedAt.Before(blacklisted):
				recovered++
			case c.Recovered:
				t.Errorf("no webhook told of %+v", c.Call)
			case c.StartedAt.After(restored):
				heard++
			}
		}
		if recovered == 0 || heard == 0 {
			t.Errorf("%d calls began in the gap and %d after it, which proves little", recovered, heard)
		}

		status, err := reconcile.ReadStatus(t.Context(), w.Pool, w.clock.Now())
		w.must(err)
		s := status[w.source.ID].Subscription
		if !s.Active || !s.LapsedAt.Equal(blacklisted) || !s.RestoredAt.Equal(restored) || !strings.Contains(s.LapseReason, "Read timed out") {
			t.Errorf("blacklisted at %v and restored at %v, but the status is %+v", blacklisted, restored, s)
		}
		sweeps, err := reconcile.RecentSweeps(t.Context(), w.Pool, 1000)
		w.must(err)
		if !slices.ContainsFunc(sweeps, func(s reconcile.Sweep) bool {
			return s.Cause == reconcile.Lapse && blacklisted.Sub(s.From) >= time.Hour
		}) {
			t.Errorf("no sweep reached back before the blacklisting: %+v", sweeps)
		}
		if v := soundVerdict(t, w.App); v.AnyStale() || carrier.Breaches() > 0 {
			t.Errorf("%d breaches of a rate limit, and the reasons are %+v", carrier.Breaches(), v.Reasons)
		}
		t.Logf("delivering again after %v; %d calls began in the gap", restored.Sub(blacklisted), recovered)
	})
}
