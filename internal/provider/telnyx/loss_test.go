package telnyx_test

import (
	"slices"
	"testing"

	"callvault/internal/call"
	"callvault/internal/provider"
	"callvault/internal/sim"
	"callvault/internal/sim/telnyxsim"
)

// A SIP connection has no call log, so its rows must make up for any loss.
func TestRowsEndATrunkCallWhicheverWebhooksWereLost(t *testing.T) {
	calls := everyFlow()
	for _, outcome := range []call.Outcome{call.Answered, call.Missed} {
		c := script("out "+string(outcome), outcome, "")
		c.Outbound, c.Menu = true, 0
		calls = append(calls, c)
	}
	usual := telnyxsim.Options{Account: telnyxsim.Account{Trunk: true}}
	for _, o := range []telnyxsim.Options{usual, usual.Contrary()} {
		o.Unlisted = 1
		for _, want := range calls {
			checkEveryLoss(t, o, want)
		}
	}
}

func checkEveryLoss(t *testing.T, o telnyxsim.Options, want sim.Call) {
	t.Helper()
	_, account := lostDay(t, o, "", want)
	rows, err := sweep(t, account)
	if err != nil {
		t.Fatal(err)
	}
	o.Unlisted = 0
	_, account = lostDay(t, o, "", want)
	events, err := sweep(t, account)
	if err != nil {
		t.Fatal(err)
	}
	events = slices.DeleteFunc(events, func(r provider.Record) bool { return r.Key == "" })
	for arrived := range 1 << len(events) {
		held := slices.Clone(rows)
		for i, e := range events {
			if arrived>>i&1 == 1 {
				held = append(held, e)
			}
		}
		got := foldRecords(t, held)[want.ID]
		if got.Outcome != want.Outcome && got.Outcome != call.Unknown || (got.Direction == call.Outbound) != want.Outbound {
			t.Errorf("%s, with events %b: %+v", want.ID, arrived, got)
			return
		}
	}
}
