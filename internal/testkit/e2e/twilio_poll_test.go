package e2e

import (
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/internal/insight/trust"
	"callvault/internal/sim"
	"callvault/internal/sim/twiliosim"
)

func TestTwilioPlainNumberIsPolledForItsQueue(t *testing.T) {
	t.Parallel()
	for name, switches := range map[string]twiliosim.Switches{"Usual": {}, "Contrary": twiliosim.Contrary()} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testPlainNumber(t, switches)
		})
	}
}

func testPlainNumber(t *testing.T, switches twiliosim.Switches) {
	const step = 3 * time.Second
	opens := monday.Add(9 * time.Hour)
	w := openWorld(t, twilioKind(twiliosim.Options{Plain: true, Switches: switches}), opens)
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

	present, err := report.NewReader(w.Pool, w.clock.Now).Live(t.Context())
	w.must(err)
	// Polls see a phone being answered, but not a caller being taken from a queue.
	for slug, site := range w.sites {
		if got := present[site.ID]; !got.Polled || got.TalkingUnknown != (carrierSites[slug].Queue != "") {
			t.Errorf("%s reads %+v", slug, got)
		}
	}

	// Only a call's events, a quarter of an hour on, say how its stay in the queue ended.
	w.runUntil(opens.Add(40*time.Minute), time.Minute, nil)
	if unknown := w.checkAgainst(truth); unknown > 0 {
		t.Errorf("%d of %d calls stay unknown", unknown, len(truth))
	}
	for _, c := range w.Calls() {
		if c.Recovered {
			t.Errorf("a call that was reported at hang-up is marked as recovered: %+v", c.Call)
		}
	}
}

// checkWaiting compares who we hold as waiting with the truth at the last poll, and returns how many there are.
func (w *world) checkWaiting(truth []sim.Call, at time.Time) (count int) {
	w.t.Helper()
	ours := map[string]call.Call{}
	for _, c := range w.Calls() {
		ours[c.ProviderCallID] = c.Call
	}
	for _, want := range truth {
		got := ours[want.ID]
		waiting := !at.Before(want.WaitStart()) && at.Before(want.WaitEnd())
		if waiting != (got.State == call.StateWaiting) || waiting && (!got.WaitingSince.Equal(want.WaitStart()) || got.Queue != want.Queue) {
			w.t.Fatalf("at %v the truth is %+v\nand we hold %+v", at, want, got)
		}
		if waiting {
			count++
		}
	}
	return count
}
