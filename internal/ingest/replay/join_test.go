package replay_test

import (
	"slices"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/ingest/replay"
	"callvault/internal/provider"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/vault"
)

func TestADryRunForetellsNewJoins(t *testing.T) {
	c := newClinic(t, 0)
	c.install(func(_ vault.Event, p *provider.Parsed) error {
		p.Facts = slices.DeleteFunc(p.Facts, func(f call.Fact) bool { return f.Conference != "" })
		return nil
	})
	c.twilio.Shapes = twiliosim.Shapes{Conference: true}
	scripted := script("CAcaller", call.Answered)
	scripted.Queue, scripted.Phones, scripted.Menu = "", []string{"+12025550111"}, 5*time.Second
	c.play(scripted)
	c.work()
	before := c.callsByID()

	c.install(nil)
	_, foretold := c.dryRun(vault.Replay{})
	// A page of one call is judged without the call that it is joined to.
	recorded, paged := c.finish(vault.Replay{}, true), map[string]replay.Difference{}
	for skip := range int32(len(foretold)) {
		page, err := c.runner.Differences(t.Context(), recorded, skip, 1)
		c.must(err)
		for _, d := range page {
			paged[d.ProviderCallID] = d
		}
	}

	c.Requeue()
	c.work()
	after := c.callsByID()
	if len(before) != 2 || len(after) != 1 {
		t.Fatalf("%d calls before the replay and %d after it, want 2 and 1", len(before), len(after))
	}
	for id := range before {
		want := replay.Removed
		if _, stays := after[id]; stays {
			want = replay.Changed
		}
		if foretold[id].Effect != want || paged[id].Effect != want {
			t.Errorf("%s was %s, but foretold as %+v and shown as %+v", id, want, foretold[id], paged[id])
		}
	}
	if !slices.ContainsFunc(foretold["CAcaller"].Changes, func(c replay.Change) bool { return c.Field == "Taken by" && c.After == after["CAcaller"].Agent }) {
		t.Errorf("the call was taken by %q, but foretold as %+v", after["CAcaller"].Agent, foretold["CAcaller"])
	}
}
