package simulated_test

import (
	"bytes"
	"context"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/ingest/simulated"
	"callvault/internal/ingest/source"
	"callvault/internal/practice"
	"callvault/internal/provider"
	"callvault/internal/provider/ringcentral"
	"callvault/internal/provider/telnyx"
	"callvault/internal/provider/twilio"
	"callvault/internal/sim"
	"callvault/internal/sim/ringcentralsim"
	"callvault/internal/sim/telnyxsim"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/pgtest"
	"callvault/internal/vault"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

const line = "+12025550100"

var (
	start = time.Date(2026, time.March, 10, 9, 0, 0, 0, time.UTC)
	desk  = sim.Site{Line: line, Queue: "Reception", Staff: []string{"Desk 1"}}
)

func TestEverySimulatedWebhookIsRecognisedEvenAfterAnErasure(t *testing.T) {
	t.Parallel()
	calls := sim.Rush([]sim.Site{desk}, start, 1)
	for _, outcome := range call.Outcomes {
		for _, outbound := range []bool{false, true} {
			calls = append(calls, sim.Call{ID: "log-7", Outbound: outbound, Line: line, Queue: desk.Queue, Start: start, Wait: time.Minute, After: time.Minute, Outcome: outcome})
		}
	}
	for name, p := range map[string]struct {
		sim.Provider
		provider.Redactor
	}{
		"twilio":      {twiliosim.Account{}, twilio.Provider{}},
		"telnyx":      {telnyxsim.Account{}, telnyx.Provider{}},
		"ringcentral": {ringcentralsim.Account{}, ringcentral.Provider{}},
	} {
		for _, hook := range sim.Timeline(p.Provider, calls) {
			e := vault.Event{Delivery: vault.Delivery{Method: http.MethodPost, Body: hook.Body()}, Origin: vault.Webhook}
			if erased := p.Harmless(e, func([]byte) bool { return true }); !simulated.Is(name, e.Body) || !simulated.Is(name, erased.Body) {
				t.Fatalf("%s's %s is taken for real: %s", name, hook.Name, erased.Body)
			}
		}
	}
	sameConnection := `{"data": {"id": "e1", "event_type": "call.initiated", "payload": {"connection_id": "` + telnyxsim.ConnectionID + `", "call_session_id": "s", "call_leg_id": "l"}}}`
	if simulated.Is("telnyx", []byte(sameConnection)) || simulated.Is("twilio", nil) {
		t.Error("a real or a pruned webhook is taken for simulated")
	}
}

// otherAccount sends Twilio's webhooks as an account that is not the simulator's.
type otherAccount struct{ twiliosim.Account }

func (a otherAccount) Request(ctx context.Context, w sim.Webhook) (*http.Request, error) {
	body := bytes.ReplaceAll(w.Body(), []byte(twiliosim.AccountSID()), []byte("AC"+strings.Repeat("1", 32)))
	w.Body = func() []byte { return body }
	return a.Account.Request(ctx, w)
}

func TestRemovalLeavesOnlyRealCalls(t *testing.T) {
	t.Parallel()
	a, ctx := apptest.Start(t, apptest.NewClock(start.Add(time.Hour)).Use), t.Context()
	north := a.AddSite("north", "Northside", line)
	a.AddSite("south", "Southgate", "+12025550110")
	account := twiliosim.Account{URL: a.AddSource("main", "twilio", "a token"), Token: "a token"}
	trial := ringcentralsim.Account{URL: a.AddSource("trial", "ringcentral", "a token"), Token: "a token"}
	mainID, err := source.IDOf(ctx, a.Pool, "main")
	if err != nil {
		t.Fatal(err)
	}
	play := func(p sim.Provider, id, dialled string, wantReal bool) {
		t.Helper()
		c := sim.Call{ID: id, Line: dialled, Patient: "+13125550141", Queue: desk.Queue, Start: start, Wait: time.Minute, Outcome: call.Abandoned}
		if err := sim.NewSteps(p, c).Finish(ctx); err != nil {
			t.Fatal(err)
		}
		a.Settle()
		if got, err := simulated.HasRealCalls(ctx, a.Pool, mainID, "twilio"); got != wantReal || err != nil {
			t.Errorf("after %s the source has real calls: %v, %v", id, got, err)
		}
	}
	play(account, "CA1", line, false)
	play(account, "CA2", "+12025550110", false)
	play(trial, "s-1", line, false)
	play(otherAccount{account}, "CA3", line, true)

	found, err := simulated.Find(ctx, a.Pool)
	if err != nil || len(found) != 2 || found[0].Calls != 2 || found[1].Source != "trial" || found[1].Calls != 1 || len(a.Calls()) != 4 {
		t.Fatalf("found %+v among %d calls: %v", found, len(a.Calls()), err)
	}
	for _, step := range []struct {
		sourceID int32
		left     int
	}{{mainID, 2}, {0, 1}, {0, 1}} {
		if _, err := simulated.Remove(ctx, a.Pool, step.sourceID); err != nil {
			t.Fatal(err)
		}
		if err := a.FinishImports(ctx); err != nil || len(a.Calls()) != step.left {
			t.Fatalf("%d calls are left, want %d: %v", len(a.Calls()), step.left, err)
		}
	}
	a.Requeue()
	feeds, err := practice.ReadFeeds(ctx, a.Pool)
	if calls := a.Calls(); len(calls) != 1 || calls[0].ProviderCallID != "CA3" || len(feeds) != 1 || feeds[0].SiteID != north.ID {
		t.Errorf("after a replay the calls are %+v and the feeds %+v: %v", calls, feeds, err)
	}
}
