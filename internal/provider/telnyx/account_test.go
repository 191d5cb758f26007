package telnyx_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/call"
	"callvault/internal/provider"
	"callvault/internal/provider/rest"
	"callvault/internal/provider/telnyx"
	"callvault/internal/sim"
	"callvault/internal/sim/telnyxsim"
	"callvault/internal/testkit/apptest"
	pt "callvault/internal/testkit/providertest"
	"callvault/internal/vault"
)

// evenly spaces requests at the limit's pace by moving the clock.
type evenly struct{ clock *apptest.Clock }

func (e evenly) Wait(ctx context.Context, l rest.Limit) error {
	return e.Hold(ctx, l, l.Window/time.Duration(l.Requests))
}

func (e evenly) Hold(_ context.Context, _ rest.Limit, d time.Duration) error {
	e.clock.Advance(d)
	return nil
}

func connect(t *testing.T, api http.Handler, clock *apptest.Clock, connections string) provider.Account {
	t.Helper()
	server := httptest.NewServer(api)
	t.Cleanup(server.Close)
	account, err := telnyx.Provider{}.Connect(provider.API{URL: server.URL, Secret: "KEY01", Account: connections}, rest.Env{Limiter: evenly{clock}, Now: clock.Now})
	if err != nil {
		t.Fatal(err)
	}
	return account
}

// lostDay is an hour after these calls, none of whose webhooks arrived.
func lostDay(t *testing.T, o telnyxsim.Options, connections string, calls ...sim.Call) (*telnyxsim.Carrier, provider.Account) {
	t.Helper()
	clock := apptest.NewClock(pt.Start.Add(time.Hour))
	o.APIKey, o.Now = "KEY01", clock.Now
	carrier := telnyxsim.NewCarrier(o)
	carrier.SetFaults(sim.Faults{Drop: 1})
	carrier.Place(calls...)
	carrier.Deliver(t.Context())
	return carrier, connect(t, carrier, clock, connections)
}

func sweep(t *testing.T, account provider.Account) (all []provider.Record, err error) {
	err = account.Sweep(t.Context(), provider.Window{From: pt.Start, To: pt.Start.Add(time.Hour)}, func(page []provider.Record) error {
		all = append(all, page...)
		return nil
	})
	return all, err
}

type lineOnly struct{}

func (lineOnly) Extension(string) call.Extension { return call.Extension{} }

func (lineOnly) SiteOf(p call.Place, _ time.Time) int32 {
	if p.Value == pt.Line {
		return 1
	}
	return call.Unassigned
}

func (lineOnly) FormerSiteOf(call.Place, time.Time) int32 { return call.Unassigned }
func (lineOnly) CountryOf(int32) string                   { return "" }

func foldRecords(t *testing.T, records []provider.Record) map[string]call.Call {
	t.Helper()
	facts := map[string][]call.Fact{}
	for _, r := range records {
		parsed, err := telnyx.Provider{}.Parse(vault.Event{Delivery: r.Delivery()})
		if err != nil {
			t.Fatalf("%s %s: %v", r.Kind, r.Body, err)
		}
		for _, f := range parsed.Facts {
			facts[f.Call] = append(facts[f.Call], f)
		}
	}
	calls := map[string]call.Call{}
	for id := range facts {
		calls[id], _ = call.Fold(facts[id], lineOnly{})
	}
	return calls
}

func script(id string, outcome call.Outcome, queue string, phones ...string) sim.Call {
	c := sim.Call{ID: id, Line: pt.Line, Patient: patient, Queue: queue, Phones: phones, Start: pt.Start, Menu: 10 * time.Second, Wait: 40 * time.Second, Outcome: outcome}
	switch outcome {
	case call.Answered:
		c.Talk = time.Minute
	case call.Voicemail, call.Missed:
		c.After = 20 * time.Second
	case call.Menu:
		c.Wait = 0
	default:
	}
	return c
}

func everyFlow() []sim.Call {
	calls := []sim.Call{script("menu", call.Menu, "")}
	for _, outcome := range []call.Outcome{call.Answered, call.Abandoned, call.Voicemail, call.Missed} {
		calls = append(calls, script("queue "+string(outcome), outcome, "front"), script("transfer "+string(outcome), outcome, "", pt.Phone1),
			script("ring "+string(outcome), outcome, "", pt.Phone1, pt.Phone2))
	}
	return calls
}

func TestEveryFlowIsRebuiltFromTheRecord(t *testing.T) {
	for name, o := range map[string]telnyxsim.Options{
		"Usual": {}, "Contrary": telnyxsim.Options{}.Contrary(), "NoDeliveriesAndNoFilter": {Unlisted: 1, IgnoreSessionFilter: true},
	} {
		t.Run(name, func(t *testing.T) {
			_, account := lostDay(t, o, "", everyFlow()...)
			records, err := sweep(t, account)
			if err != nil {
				t.Fatal(err)
			}
			for _, want := range everyFlow() {
				more, err := account.(provider.Detailer).Detail(t.Context(), call.Call{ProviderCallID: want.ID})
				if err != nil || len(foldRecords(t, more)) != 1 {
					t.Fatalf("the log of %s tells of %d calls: %v", want.ID, len(foldRecords(t, more)), err)
				}
				c := foldRecords(t, slices.Concat(records, more))[want.ID]
				got := pt.RecordOf(c)
				if got.Outcome != want.Outcome || got.From != patient || got.To != pt.Line || !c.Settled || !c.EndedAt.Equal(want.End()) ||
					float64(max(got.Wait, 0)) != want.Wait.Seconds() || float64(got.Talk) != want.Talk.Seconds() {
					t.Errorf("%s: %+v", want.ID, got)
				}
			}
		})
	}
}

func TestRowsAloneNeverProveAPerson(t *testing.T) {
	unheard := script("trunk", call.Abandoned, "")
	unheard.Menu = 0
	for _, c := range []struct {
		trunk  bool
		script sim.Call
		want   pt.Record
	}{
		{false, script("queue", call.Answered, "front"), inbound(call.Unknown, "", "", pt.Unknown, pt.Unknown, 110)},
		{false, script("menu", call.Menu, ""), inbound(call.Unknown, "", "", pt.Unknown, pt.Unknown, 10)},
		{true, unheard, inbound(call.Abandoned, "", "", 40, 0, 40)},
	} {
		o := telnyxsim.Options{Account: telnyxsim.Account{Trunk: c.trunk}, Unlisted: 1, EmptyRows: true}
		_, account := lostDay(t, o, "", c.script)
		records, err := sweep(t, account)
		if diff := cmp.Diff(c.want, pt.RecordOf(foldRecords(t, records)[c.script.ID])); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", c.script.ID, err, diff)
		}
	}
}

func TestAFetchedEventHasItsWebhooksKey(t *testing.T) {
	c, sender := script("one", call.Answered, "front"), telnyxsim.Account{}
	var keys []string
	for _, w := range sender.Webhooks(c) {
		admission, err := telnyx.Provider{}.Admit(sign("", string(w.Body()), 0, w.At), []string{secret(0)}, w.At)
		if err != nil {
			t.Fatal(err)
		}
		keys = append(keys, admission.Key)
	}
	_, account := lostDay(t, telnyxsim.Options{}, "", c)
	records, err := sweep(t, account)
	records = slices.DeleteFunc(records, func(r provider.Record) bool { return !slices.Contains(keys, r.Key) })
	// All but the gather, which may hold a date of birth and tells the fold nothing.
	if err != nil || len(records) != len(keys)-1 {
		t.Errorf("%d of %d events were fetched under their keys: %v", len(records), len(keys), err)
	}
}

func TestASweepReadsEveryPageWithinTheLimit(t *testing.T) {
	var calls []sim.Call
	for i := range 1200 {
		calls = append(calls, script(fmt.Sprint(i), call.Menu, ""))
	}
	carrier, account := lostDay(t, telnyxsim.Options{Unlisted: 1}, telnyxsim.ConnectionID, calls...)
	records, err := sweep(t, account)
	if found := len(foldRecords(t, records)); err != nil || found != len(calls) || carrier.Breaches() > 0 {
		t.Errorf("%d calls, %d breaches: %v", found, carrier.Breaches(), err)
	}
}

func TestOtherConnectionsAreLeftOut(t *testing.T) {
	_, account := lostDay(t, telnyxsim.Options{}, "11, 12", everyFlow()...)
	if records, err := sweep(t, account); err != nil || len(records) > 0 {
		t.Errorf("%d records: %v", len(records), err)
	}
}

func TestOneRefusedEndpointDoesNotStopTheOthers(t *testing.T) {
	for _, c := range []struct {
		endpoint                string
		status                  int
		sweepFails, recentFails bool
	}{
		{telnyxsim.WebhookDeliveries, http.StatusNotFound, false, false},
		{telnyxsim.WebhookDeliveries, http.StatusInternalServerError, true, true},
		{telnyxsim.ActiveCalls, http.StatusForbidden, false, false},
		{telnyxsim.DetailRecords, http.StatusForbidden, true, false},
	} {
		carrier, account := lostDay(t, telnyxsim.Options{}, telnyxsim.ConnectionID, script("one", call.Menu, ""))
		carrier.Refuse(c.endpoint, c.status)
		if records, err := sweep(t, account); (err != nil) != c.sweepFails || len(records) == 0 {
			t.Errorf("%+v: the sweep found %d records: %v", c, len(records), err)
		}
		if records, err := account.Recent(t.Context(), pt.Start); (err != nil) != c.recentFails || len(records) == 0 {
			t.Errorf("%+v: the probe found %d records: %v", c, len(records), err)
		}
	}
}

func TestABrokenListIsNoProof(t *testing.T) {
	for name, answer := range map[string]string{
		"absent": "", "no list": `{}`, "a hole": `{"data":[],"meta":{"total_pages":3}}`, "no paging": `{"data":[{"id":"1"}]}`,
	} {
		account := connect(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			if answer == "" {
				w.WriteHeader(http.StatusNotFound)
			}
			_, _ = w.Write([]byte(answer))
		}), apptest.NewClock(pt.Start), "")
		_, sweepErr := sweep(t, account)
		_, recentErr := account.Recent(t.Context(), pt.Start)
		_, pollErr := account.Poll(t.Context(), nil)
		if sweepErr == nil || recentErr == nil || pollErr == nil {
			t.Errorf("%s: sweep %v, probe %v, poll %v", name, sweepErr, recentErr, pollErr)
		}
	}
}

func TestASweepStopsWhenItsRecordsCannotBeKept(t *testing.T) {
	carrier, account := lostDay(t, telnyxsim.Options{}, "", everyFlow()...)
	full := errors.New("full")
	err := account.Sweep(t.Context(), provider.Window{From: pt.Start, To: pt.Start.Add(time.Hour)}, func([]provider.Record) error { return full })
	if !errors.Is(err, full) || carrier.Requests(telnyxsim.DetailRecords) > 0 {
		t.Errorf("error %v after %d more requests", err, carrier.Requests(telnyxsim.DetailRecords))
	}
}

func TestALiveCallShowsEvenIfNoDeliveryIsListed(t *testing.T) {
	c := script("live", call.Answered, "front")
	c.Start = pt.Start.Add(time.Hour - 35*time.Second)
	_, account := lostDay(t, telnyxsim.Options{Unlisted: 1}, telnyxsim.ConnectionID, c)

	records, err := account.Recent(t.Context(), c.Start)
	if got := foldRecords(t, records)[c.ID]; err != nil || got.StartedAt.Before(c.Start) || got.StartedAt.Sub(c.Start) > 5*time.Second {
		t.Errorf("the probe found %+v: %v", got, err)
	}
	records, err = account.Poll(t.Context(), nil)
	if got := foldRecords(t, records)[c.ID]; err != nil || got.State != call.StateWaiting || !got.WaitingSince.Equal(c.WaitStart()) {
		t.Errorf("the poll found %+v: %v", got, err)
	}
}

func TestConnectNamesTheWrongFlag(t *testing.T) {
	for api, flag := range map[provider.API]string{
		{}: "--api-secret", {Secret: secret(0)}: "--api-secret", {Secret: "KEY 01"}: "--api-secret",
		{Secret: "KEY01", Account: "1,main,2"}: "--api-account", {Secret: "KEY01", URL: "api"}: "--api-url",
	} {
		if _, err := (telnyx.Provider{}).Connect(api, rest.Env{}); err == nil || !strings.Contains(err.Error(), flag) {
			t.Errorf("%+v: %v", api, err)
		}
	}
}

func TestAConnectionWithNoListOfActiveCallsIsStillProbed(t *testing.T) {
	carrier, account := lostDay(t, telnyxsim.Options{}, telnyxsim.ConnectionID, script("one", call.Menu, ""))
	carrier.Refuse(telnyxsim.ActiveCalls, http.StatusUnprocessableEntity)
	if records, err := account.Recent(t.Context(), pt.Start); err != nil || len(records) == 0 || carrier.Requests(telnyxsim.ActiveCalls) == 0 {
		t.Errorf("%d records: %v", len(records), err)
	}
}

func TestTheLogIsNotAskedForATeXMLCall(t *testing.T) {
	carrier, account := lostDay(t, telnyxsim.Options{}, "")
	detailer, c := account.(provider.Detailer), call.Call{ProviderCallID: "v3:abc", Outcome: call.Unknown, EndedAt: pt.Start}
	if _, err := detailer.Detail(t.Context(), c); err != nil || detailer.WantsDetail(c, pt.Start.Add(time.Hour)) || carrier.Requests(telnyxsim.CallEvents) > 0 {
		t.Errorf("%d requests: %v", carrier.Requests(telnyxsim.CallEvents), err)
	}
}
