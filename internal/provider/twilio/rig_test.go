package twilio_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/provider"
	"callvault/internal/provider/rest"
	"callvault/internal/provider/twilio"
	"callvault/internal/sim"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/testkit/apptest"
	pt "callvault/internal/testkit/providertest"
	"callvault/internal/vault"
)

type unlimited struct{}

func (unlimited) Wait(context.Context, rest.Limit) error                { return nil }
func (unlimited) Hold(context.Context, rest.Limit, time.Duration) error { return nil }

type unmapped struct{}

func (unmapped) SiteOf(call.Place, time.Time) int32 { return call.Unassigned }

func (unmapped) FormerSiteOf(call.Place, time.Time) int32 { return call.Unassigned }
func (unmapped) CountryOf(int32) string                   { return "" }
func (unmapped) Extension(string) call.Extension          { return call.Extension{} }

// rig reads a simulated account, and keeps records as the reconciler does: each once, by its facts.
type rig struct {
	*twiliosim.Carrier
	t       *testing.T
	clock   *apptest.Clock
	account *twilio.Account
	held    map[string]bool
	facts   map[string][]call.Fact
}

func connect(t *testing.T, api http.Handler, now func() time.Time) *twilio.Account {
	t.Helper()
	server := httptest.NewServer(api)
	t.Cleanup(server.Close)
	account, err := twilio.Provider{}.Connect(
		provider.API{URL: server.URL, Account: twiliosim.AccountSID(), User: twiliosim.KeySID(), Secret: "key secret"},
		rest.Env{Limiter: unlimited{}, Now: now})
	if err != nil {
		t.Fatal(err)
	}
	return account.(*twilio.Account)
}

// eitherWay runs a test with every switch in one position, and then in the other.
func eitherWay(t *testing.T, o twiliosim.Options, test func(*testing.T, *rig)) {
	for name, switches := range map[string]twiliosim.Switches{"Usual": {}, "Contrary": twiliosim.Contrary()} {
		t.Run(name, func(t *testing.T) {
			r := &rig{t: t, clock: apptest.NewClock(pt.Start), held: map[string]bool{}, facts: map[string][]call.Fact{}}
			o.Switches, o.KeySecret, o.Now = switches, "key secret", r.clock.Now
			r.Carrier = twiliosim.NewCarrier(o)
			r.account = connect(t, r.Carrier, r.clock.Now)
			test(t, r)
		})
	}
}

func (r *rig) keep(records []provider.Record, err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
	for _, record := range records {
		parsed, err := twilio.Provider{}.Parse(vault.Event{Delivery: record.Delivery(), ReceivedAt: r.clock.Now()})
		if err != nil {
			r.t.Fatalf("parse %s: %v", record.Body, err)
		}
		key, _ := json.Marshal(parsed.Facts)
		if r.held[string(key)] {
			continue
		}
		r.held[string(key)] = true
		for _, f := range parsed.Facts {
			f.Seen, f.Fetched = r.clock.Now(), true
			r.facts[f.Call] = append(r.facts[f.Call], f)
		}
	}
}

func (r *rig) sweep(from, to time.Time) {
	r.t.Helper()
	r.keep(nil, r.account.Sweep(r.t.Context(), provider.Window{From: from, To: to}, func(records []provider.Record) error {
		r.keep(records, nil)
		return nil
	}))
}

func (r *rig) poll() {
	r.t.Helper()
	var live []call.Call
	for id := range r.facts {
		if c := r.call(id); c.State != call.StateEnded {
			live = append(live, c)
		}
	}
	r.keep(r.account.Poll(r.t.Context(), live))
}

func (r *rig) fetchDetails() {
	r.t.Helper()
	for id := range r.facts {
		if c := r.call(id); r.account.WantsDetail(c, r.clock.Now()) {
			r.keep(r.account.Detail(r.t.Context(), c))
		}
	}
}

func (r *rig) call(id string) call.Call {
	c, _ := call.Fold(r.facts[id], unmapped{})
	return c
}

// traffic is the calls of a site with a queue and a site whose phones ring.
func traffic(from, to time.Time) []sim.Call {
	var calls []sim.Call
	for _, site := range []sim.Site{
		{Line: pt.Line, Queue: "Reception", Staff: []string{"Ada", "Ben"}},
		{Line: "+12025550200", Staff: []string{"Cy", "Di"}, Phones: []string{pt.Phone1, pt.Phone2}},
	} {
		calls = append(calls, sim.NewDesk(site, 1).Calls(from, to, func(time.Time) float64 { return 60 })...)
	}
	return calls
}
