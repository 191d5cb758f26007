package replay_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/call"
	"callvault/internal/ingest/privacy"
	"callvault/internal/ingest/replay"
	"callvault/internal/provider"
	"callvault/internal/vault"
)

// olderRelease gets four things wrong that today's Twilio parser gets right.
func olderRelease(e vault.Event, p *provider.Parsed) error {
	if about(e, "CAlost") {
		return unreadable(e, p)
	}
	for i := range p.Facts {
		switch f := &p.Facts[i]; {
		case about(e, "CAqueue") && f.QueueName != "":
			f.QueueName = "Wrong queue"
		case about(e, "CAsplit") && f.Kind == call.Ended:
			f.Call = "CAghost"
		case about(e, "CAnumber") && f.From != "":
			f.From = "+12025550199"
		}
	}
	return nil
}

// fingerprint changes with any write to the tables that a replay touches, even one of equal values.
func (c *clinic) fingerprint() (sum string) {
	c.t.Helper()
	for _, table := range []string{"events", "pending", "facts", "calls", "feeds", "notices"} {
		var part string
		c.must(c.Pool.QueryRow(c.t.Context(), "SELECT md5(coalesce(string_agg(t.xmin::text || t::text, '' ORDER BY t::text), '')) FROM "+table+" t").Scan(&part))
		sum += part
	}
	return sum
}

func (c *clinic) dryRun(chosen vault.Replay) (replay.Run, map[string]replay.Difference) {
	c.t.Helper()
	run, differences, err := c.runner.DryRun(c.t.Context(), chosen, func(replay.Run) {})
	c.must(err)
	byID := map[string]replay.Difference{}
	for _, d := range differences {
		byID[d.ProviderCallID] = d
	}
	return run, byID
}

func effects(differences map[string]replay.Difference) string {
	var words []string
	for _, id := range slices.Sorted(maps.Keys(differences)) {
		words = append(words, fmt.Sprint(id, " ", differences[id].Effect))
	}
	return strings.Join(words, ", ")
}

func TestADryRunForetellsTheReplayAndWritesNothing(t *testing.T) {
	c := newClinic(t, 0)
	c.install(olderRelease)
	// Two calls straddle a batch, so that neither batch alone can tell how they end up.
	lost, split := c.twilio.Webhooks(script("CAlost", call.Answered)), c.twilio.Webhooks(script("CAsplit", call.Abandoned))
	c.send(lost[:len(lost)-1]...)
	c.send(split[:len(split)-1]...)
	c.fill(vault.BatchEvents)
	c.send(lost[len(lost)-1], split[len(split)-1])
	c.play(script("CAqueue", call.Answered), script("CAnumber", call.Answered), script("CAsame", call.Answered))
	c.work()
	if _, found := c.dryRun(vault.Replay{}); len(found) != 0 {
		t.Fatalf("the same parser would change %s", effects(found))
	}

	c.install(nil)
	before, untouched := c.callsByID(), c.fingerprint()
	run, found := c.dryRun(vault.Replay{})
	if got, want := effects(found), "CAghost removed, CAlost added, CAnumber changed, CAqueue changed, CAsplit changed"; got != want {
		t.Fatalf("found %s, want %s", got, want)
	}
	for id, want := range map[string]replay.Change{
		"CAqueue":  {Field: "Queue", Before: "Wrong queue", After: "Reception"},
		"CAnumber": {Field: "From", Before: "+12025550199", After: "+12025550143"},
	} {
		if !slices.Equal(found[id].Changes, []replay.Change{want}) {
			t.Errorf("%s: %v, want %v", id, found[id].Changes, want)
		}
	}

	recorded := c.finish(vault.Replay{}, true)
	listed, err := c.runner.Differences(t.Context(), recorded, 0, 100)
	c.must(err)
	for _, d := range listed {
		if diff := cmp.Diff(found[d.ProviderCallID].Changes, d.Changes); diff != "" {
			t.Errorf("%s (-in memory +recorded):\n%s", d.ProviderCallID, diff)
		}
	}
	tally, err := c.runner.Tally(t.Context(), recorded)
	c.must(err)
	if len(listed) != 5 || tally.Total() != 5 || maps.Collect(tally.Fields)["Queue"] != 1 || recorded.Events != run.Events {
		t.Errorf("recorded %+v: %d calls, %+v", recorded, len(listed), tally)
	}
	var kept string
	c.must(c.Pool.QueryRow(t.Context(), "SELECT string_agg(r::text, '') FROM replay_calls r").Scan(&kept))
	if c.fingerprint() != untouched || strings.Contains(kept, "2025550") {
		t.Fatalf("a dry run wrote to the vault or the calls, or kept a number: %s", kept)
	}

	replayed := c.finish(vault.Replay{}, false)
	after := c.callsByID()
	for _, id := range slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after))) {
		if _, foretold := found[id]; foretold == cmp.Equal(before[id], after[id]) {
			t.Errorf("%s: foretold %v, but it went from %+v to %+v", id, foretold, before[id], after[id])
		}
	}
	for _, id := range []string{"CAlost", "CAsplit"} {
		foretold := map[string]string{}
		for _, change := range found[id].Changes {
			foretold[change.Field] = change.After
		}
		got := after[id]
		if foretold["Outcome"] != string(got.Outcome) || foretold["Wait"] != "20 s" || foretold["Whole call"] != fmt.Sprint(*got.TotalS, " s") {
			t.Errorf("%s: foretold %v, got %+v", id, foretold, got)
		}
	}
	if _, left := c.dryRun(vault.Replay{}); len(left) != 0 || replayed.Events != run.Events {
		t.Errorf("after a replay of %d events out of %d, these still differ: %s", replayed.Events, run.Events, effects(left))
	}
}

func TestOnlyTheChosenUnprunedEventsAreReadAgain(t *testing.T) {
	c := newClinic(t, 0)
	c.install(olderRelease)
	for _, id := range []string{"CAqueueEarly", "CAqueueChosen", "CAqueuePruned", "CAqueueLate"} {
		c.play(script(id, call.Answered))
		c.clock.Advance(time.Minute)
	}
	c.clock.Set(morning.Add(time.Minute))
	c.twilio.URL = c.AddSource("other", "twilio", "token")
	c.play(script("CAqueueElsewhere", call.Answered))
	c.work()
	c.sql("UPDATE events SET head = '', body = '' WHERE position('CAqueuePruned' IN body) > 0")
	c.install(nil)

	chosen := vault.Replay{SourceID: 1, Since: morning.Add(time.Minute), Until: morning.Add(3 * time.Minute)}
	rehearsed, found := c.dryRun(chosen)
	if got := effects(found); got != "CAqueueChosen changed" {
		t.Errorf("found %s", got)
	}
	each := int64(len(c.twilio.Webhooks(script("CA", call.Answered))))
	for _, run := range []replay.Run{rehearsed, c.finish(chosen, false)} {
		if run.Events != each || run.Pruned != each || run.Failed != 0 {
			t.Errorf("want %d read and %[1]d pruned, got %+v", each, run)
		}
	}
	calls := c.callsByID()
	for id, record := range calls {
		if (record.Queue == "Reception") != (id == "CAqueueChosen") || len(calls) != 5 {
			t.Errorf("%s, one of %d calls, has the queue %q", id, len(calls), record.Queue)
		}
	}
}

func TestADryRunSeesACallThatOnlyTheFoldWouldChange(t *testing.T) {
	c := newClinic(t, 0)
	c.play(script("CA1", call.Answered))
	c.work()
	c.sql("UPDATE calls SET wait_s = 7")
	if _, found := c.dryRun(vault.Replay{}); !slices.Equal(found["CA1"].Changes, []replay.Change{{Field: "Wait", Before: "7 s", After: "20 s"}}) {
		t.Errorf("found %+v", found)
	}
}

func TestADryRunReadsLargeBodiesAFewAtATime(t *testing.T) {
	c := newClinic(t, 0)
	c.fill(6)
	c.work()
	c.sql("UPDATE events SET body = body || convert_to('&Padding=' || repeat('x', 1000000), 'UTF8')")
	if run, found := c.dryRun(vault.Replay{}); run.Events != 6 || len(found) != 0 {
		t.Errorf("read %d events and found %s", run.Events, effects(found))
	}
}

func TestADryRunDoesNotBringBackAnErasedCaller(t *testing.T) {
	c := newClinic(t, 0)
	c.install(olderRelease)
	scripted := script("CAqueue", call.Answered)
	c.play(scripted)
	c.work()
	caller, err := privacy.Find(t.Context(), c.Pool, scripted.Patient)
	c.must(err)
	_, err = c.Eraser().Erase(t.Context(), caller, "admin")
	c.must(err)
	c.sql("DELETE FROM calls") // so that every field is told
	c.install(nil)
	if _, found := c.dryRun(vault.Replay{}); effects(found) != "CAqueue added" || strings.Contains(fmt.Sprint(found), scripted.Patient[2:]) {
		t.Errorf("found %+v", found)
	}
}
