package e2e

import (
	"testing"
	"time"

	"callvault/internal/ingest/source"
	"callvault/internal/insight/trust"
	"callvault/internal/provider"
	"callvault/internal/sim"
	"callvault/internal/sim/telnyxsim"
)

func TestTelnyxIsPolledWhenAnotherProgramHasItsWebhooks(t *testing.T) {
	t.Parallel()
	const step = 5 * time.Second
	opens := monday.Add(9 * time.Hour)
	w := openWorld(t, carrierKind{provider: "telnyx", open: func(now func() time.Time, _, apiURL string) (sim.Carrier, source.Credentials) {
		return telnyxsim.NewCarrier(telnyxsim.Options{APIKey: "KEY01", Now: now}), source.Credentials{API: provider.API{URL: apiURL, Secret: "KEY01"}}
	}}, opens)
	truth := w.place(opens, opens.Add(4*time.Minute), steady(120))

	mostWaiting := 0
	w.runUntil(opens.Add(7*time.Minute), step, func(v trust.Verdict) {
		if v.AnyStale() {
			t.Fatalf("stale at %v: %+v", v.At, v.Reasons)
		}
		mostWaiting = max(mostWaiting, w.checkWaiting(truth, w.clock.Now().Add(-step)))
	})
	if mostWaiting < 2 {
		t.Fatalf("at most %d waited at once, which proves little", mostWaiting)
	}
	w.runUntil(opens.Add(25*time.Minute), time.Minute, nil)
	if unknown := w.checkAgainst(truth); unknown > 0 || w.carrier.Breaches() > 0 {
		t.Errorf("%d of %d calls stay unknown, with %d breaches of a rate limit", unknown, len(truth), w.carrier.Breaches())
	}
}
