package simulated_test

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"testing"
	"time"

	"callvault/internal/app"
	"callvault/internal/call"
	"callvault/internal/ingest/reconcile"
	"callvault/internal/ingest/source"
	"callvault/internal/provider"
	"callvault/internal/provider/rest"
	"callvault/internal/provider/twilio"
	"callvault/internal/sim"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/testkit/apptest"
)

// hostedAt is Twilio with a test's server in the place of its usual host.
type hostedAt struct {
	twilio.Provider
	url string
}

func (h hostedAt) Connect(api provider.API, env rest.Env) (provider.Account, error) {
	api.URL = h.url
	return h.Provider.Connect(api, env)
}

func TestOnlyRealCallsCastDoubtOnAProvidersRecord(t *testing.T) {
	t.Parallel()
	ctx, clock := t.Context(), apptest.NewClock(start.Add(time.Hour))
	carrier := twiliosim.NewCarrier(twiliosim.Options{Token: "a token", Now: clock.Now, Seed: 1})
	api := httptest.NewServer(carrier)
	t.Cleanup(api.Close)
	a := apptest.Start(t, clock.Use, func(c *app.Config) {
		c.ReconcileByHand, c.Providers = true, provider.NewSet(hostedAt{url: api.URL})
	})
	a.AddSite("north", "Northside", line)
	// With two secrets, the account that the webhooks name is not compared.
	s := a.AddSourceWith("main", "twilio", source.Credentials{
		Secrets: []string{"a token", "the next"}, API: provider.API{Account: twiliosim.AccountSID(), Secret: "a token"},
	})
	account := twiliosim.Account{URL: s.HookURL(a.Public.String()), Token: "a token"}
	script := func(id string) sim.Call {
		return sim.Call{ID: id, Line: line, Patient: "+13125550141", Queue: desk.Queue, Start: start, Wait: time.Minute, Outcome: call.Abandoned}
	}
	playThree := func(p sim.Provider, prefix string) {
		t.Helper()
		for n := range 3 {
			if err := sim.NewSteps(p, script(fmt.Sprint(prefix, n))).Finish(ctx); err != nil {
				t.Fatal(err)
			}
		}
		a.Settle()
	}
	sweep := func(record string, want error, calls int) {
		t.Helper()
		if _, err := a.Reconciler().SweepNow(ctx, s, start.Add(-time.Hour)); !errors.Is(err, want) || len(a.Calls()) != calls {
			t.Errorf("%s: %d calls and %v, want %d and %v", record, len(a.Calls()), err, calls, want)
		}
	}

	playThree(account, "CAsimulated")
	sweep("an empty record", nil, 3)
	carrier.Place(script("CAlost"))
	sweep("a record with a call that no webhook told of", nil, 4)
	playThree(otherAccount{account}, "CAreal")
	sweep("a record that lacks three real calls", reconcile.ErrOtherAccount, 7)
}
