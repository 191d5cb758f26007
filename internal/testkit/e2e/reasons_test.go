package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"callvault/internal/ingest/source"
	"callvault/internal/insight/trust"
	"callvault/internal/sim"
	"callvault/internal/sim/ringcentralsim"
	"callvault/internal/testkit/apptest"
)

// faultyAPI is a carrier whose API can refuse everything, or be dated five minutes back.
type faultyAPI struct {
	sim.Carrier
	refusing, slowClock atomic.Bool
}

func (f *faultyAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if f.slowClock.Load() {
		w.Header().Set("Date", time.Now().Add(-5*time.Minute).UTC().Format(http.TimeFormat))
	}
	if f.refusing.Load() {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	f.Carrier.ServeHTTP(w, r)
}

func TestFaultsAtAProviderAreRaisedAndClear(t *testing.T) {
	t.Parallel()
	api, usual := &faultyAPI{}, ringCentralKind(ringcentralsim.Options{})
	api.refusing.Store(true)
	w := openWorld(t, carrierKind{usual.provider, func(now func() time.Time, hookURL, apiURL string) (_ sim.Carrier, credentials source.Credentials) {
		api.Carrier, credentials = usual.open(now, hookURL, apiURL)
		return api, credentials
	}}, monday.AddDate(0, 0, -2)) // a closed weekend, so that there is no silence
	until := func(want ...trust.Code) (reasons []trust.Reason) {
		t.Helper()
		// Not by world.step: tasks that queue behind a refused sign-in neither finish nor wait for the clock.
		apptest.Eventually(t, fmt.Sprint("the reasons to be ", want), func() bool {
			w.carrier.Deliver(t.Context())
			w.Reconciling.Tick(t.Context())
			w.clock.Advance(5 * time.Second)
			var codes []trust.Code
			reasons = w.Trust.Check(t.Context()).Reasons
			for _, r := range reasons {
				if r.Remedy == "" {
					t.Errorf("no remedy: %+v", r)
				}
				codes = append(codes, r.Code)
			}
			return slices.Equal(slices.Compact(codes), want)
		})
		return reasons
	}

	until(trust.Subscription, trust.Reconcile)
	api.refusing.Store(false)
	until()
	api.slowClock.Store(true)
	if got := until(trust.Clock)[0].Message; got != "Callvault's clock is 5 min ahead of that of the provider of source main." {
		t.Errorf("the message is %q", got)
	}
	api.slowClock.Store(false)
	until()
}
