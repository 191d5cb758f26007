package providertest

import (
	"context"
	"net/http/httptest"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/provider"
	"callvault/internal/provider/rest"
	"callvault/internal/sim"
	"callvault/internal/testkit/apptest"
)

type noLimit struct{}

func (noLimit) Wait(context.Context, rest.Limit) error                { return nil }
func (noLimit) Hold(context.Context, rest.Limit, time.Duration) error { return nil }

// SeedRecords reads a few calls from a simulated account, while they are live and
// afterwards, so that fuzzing starts from the records that the adapter really stores.
func SeedRecords(f *testing.F, remote provider.Remote, api provider.API, open func(now func() time.Time) sim.Carrier) (records []provider.Record) {
	f.Helper()
	keep := func(more []provider.Record, err error) {
		f.Helper()
		if err != nil {
			f.Fatal(err)
		}
		records = append(records, more...)
	}
	clock := apptest.NewClock(Start.Add(20 * time.Second))
	carrier := open(clock.Now)
	carrier.SetFaults(sim.Faults{Drop: 1})
	answered := sim.Call{
		ID: "CA01", Line: Line, Patient: "+12035550142", Phones: []string{Phone1, Phone2}, Agent: "Desk",
		Start: Start, Menu: 5 * time.Second, Wait: 30 * time.Second, Talk: time.Minute, Outcome: call.Answered,
	}
	queued := sim.Call{
		ID: "CA02", Line: Line, Patient: "+12035550143", Queue: "Reception",
		Start: Start, Menu: 5 * time.Second, Wait: 40 * time.Second, After: 20 * time.Second, Outcome: call.Voicemail,
	}
	carrier.Place(answered, queued)
	carrier.Deliver(f.Context())

	server := httptest.NewServer(carrier)
	defer server.Close()
	api.URL = server.URL
	account, err := remote.Connect(api, rest.Env{Limiter: noLimit{}, Now: clock.Now})
	keep(nil, err)
	keep(account.Poll(f.Context(), nil))

	clock.Advance(time.Hour)
	carrier.Deliver(f.Context())
	keep(nil, account.Sweep(f.Context(), provider.Window{From: Start.Add(-time.Minute), To: clock.Now(), Thorough: true}, func(page []provider.Record) error {
		keep(page, nil)
		return nil
	}))
	if detailer, ok := account.(provider.Detailer); ok {
		keep(detailer.Detail(f.Context(), call.Call{ProviderCallID: queued.ID, StartedAt: queued.Start, EndedAt: queued.End()}))
	}
	if len(records) == 0 {
		f.Fatal("the account gave no records")
	}
	return records
}
