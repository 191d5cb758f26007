package genericsim_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/ingest/simulated"
	"callvault/internal/sim"
	"callvault/internal/sim/genericsim"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// The calls are from 1999, since an event that is merely old must keep its time.
func TestCallsPlayedShuffledAndRepeatedComeOutAsScripted(t *testing.T) {
	t.Parallel()
	const line = "+12025550100"
	a := apptest.Start(t)
	a.AddSite("north", "Northside", line)
	secret := genericsim.Simulator{}.Open(sim.Setup{}).Secret
	sender, err := genericsim.Simulator{}.Sender(sim.Source{URL: a.AddSource("pbx", "generic", secret), Secrets: []string{secret}})
	if err != nil {
		t.Fatal(err)
	}
	outcomes := []call.Outcome{call.Answered, call.Abandoned, call.Voicemail, call.Missed, call.Menu}
	var calls []sim.Call
	scripted := map[string]sim.Call{}
	for n := range 210 {
		c := sim.Call{
			ID: fmt.Sprint("c-", n), Line: line, Patient: apptest.RandomCaller(n), Outcome: outcomes[n%5],
			Start: time.Date(1999, 2, 3, 9, n, 0, 0, time.UTC), Menu: time.Duration(n%3) * time.Second,
		}
		if c.Queue = "desk"; n%2 == 0 {
			c.Queue, c.Phones = "", []string{"101", "102"}
		}
		if c.Routed() {
			c.Wait = time.Duration(n%7*20) * time.Second
		}
		if c.Outcome == call.Answered {
			c.Talk, c.Agent, c.Outbound = time.Duration(n)*time.Second, "101", n%4 == 0
		}
		calls, scripted[c.ID] = append(calls, c), c
	}
	if _, err := (sim.Player{Provider: sender, Shuffle: true, Repeat: 0.1, Seed: 1}).Play(t.Context(), sim.Timeline(sender, calls)); err != nil {
		t.Fatal(err)
	}
	a.Settle()

	got := a.Calls()
	if len(got) != len(calls) {
		t.Fatalf("%d calls, want %d", len(got), len(calls))
	}
	for _, c := range got {
		want := scripted[c.ProviderCallID]
		if c.Outcome != want.Outcome || c.Agent != want.Agent || call.Duration(c.WaitS) != want.Wait || call.Duration(c.TalkS) != want.Talk ||
			(c.Direction == call.Outbound) != want.Outbound || !c.StartedAt.Equal(want.Start) || c.SiteID == call.Unassigned {
			t.Errorf("%+v\nbecame %+v", want, c.Call)
		}
	}
	if anyReal, err := simulated.HasRealCalls(t.Context(), a.Pool, got[0].SourceID, "generic"); anyReal || err != nil {
		t.Errorf("they pass for real calls: %v", err)
	}
}
