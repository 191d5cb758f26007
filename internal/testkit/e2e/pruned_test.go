package e2e

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/call/phone"
	"callvault/internal/ingest/privacy"
	"callvault/internal/ingest/replay"
	"callvault/internal/sim/telnyxsim"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/testkit/apptest"
	"callvault/internal/vault"
)

func TestCallsOutlastPruningASweepAndAnErasureDuringAReplay(t *testing.T) {
	t.Parallel()
	for name, kind := range map[string]carrierKind{
		"twilio":      twilioKind(twiliosim.Options{}),
		"telnyx":      telnyxKind(telnyxsim.Options{}, ""),
		"ringcentral": ringCentralKind(contraryRingCentral),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testPruned(t, kind)
		})
	}
}

func testPruned(t *testing.T, kind carrierKind) {
	ctx, opens := t.Context(), monday.Add(9*time.Hour)
	w := openWorld(t, kind, opens.Add(-time.Minute))
	w.place(opens, opens.Add(10*time.Minute), steady(60))
	w.runUntil(opens.Add(time.Hour), 6*time.Minute, nil)
	w.sweepByCommand(opens.Add(-time.Hour))
	want := w.Calls()
	wantSame := func(when string) {
		t.Helper()
		if diff := cmp.Diff(want, w.Calls()); diff != "" {
			t.Fatalf("the calls changed %s:\n%s", when, diff)
		}
	}

	// The cut falls among the calls, so that some keep only their later events.
	cut := opens.Add(6 * time.Minute)
	w.must(vault.Prune(ctx, w.Pool, cut.AddDate(0, 0, int(vault.UsualRetention)), func() (bool, error) { return true, nil }))
	if sweep := w.sweepByCommand(opens.Add(-time.Hour)); sweep.Recovered != 0 {
		t.Errorf("a sweep after pruning recovered %d calls", sweep.Recovered)
	}
	wantSame("with pruning and a sweep")

	var number string
	for _, c := range want {
		if c.Direction == "inbound" && phone.IsNumber(c.From) && c.StartedAt.Before(cut) {
			number = c.From
		}
	}
	caller, err := privacy.Find(ctx, w.Pool, number)
	w.must(err)
	w.must(w.WithReplays(func(r *replay.Runner) error {
		run, err := r.Start(ctx, vault.Replay{}, false, "a test")
		w.must(err)
		replayed := make(chan error)
		go func() {
			_, err := r.Finish(ctx, run, func(replay.Run) {})
			replayed <- err
		}()
		done, err := w.Eraser().Erase(ctx, caller, "a test")
		w.must(<-replayed)
		w.must(err)
		for i := range want {
			for _, address := range []*string{&want[i].From, &want[i].To} {
				if *address == number {
					*address = done.Alias
				}
			}
		}
		dry, differences, err := r.DryRun(ctx, vault.Replay{}, func(replay.Run) {})
		if dry.Pruned == 0 || dry.Events == 0 || len(differences) > 0 {
			t.Errorf("a dry run read %d events, passed over %d, and would change %+v", dry.Events, dry.Pruned, differences)
		}
		return err
	}))
	w.sweepByCommand(opens.Add(-time.Hour))
	wantSame("with an erasure during a replay")
	if found := w.Traces(apptest.AnySpelling(number)); len(found) > 0 {
		t.Errorf("%d rows hold the number, such as %s", len(found), found[0])
	}
}
