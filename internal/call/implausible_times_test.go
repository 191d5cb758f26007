package call_test

import (
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/call"
)

const day = 24 * time.Hour

// heard is a call that waits 10 s and talks for 60, with each webhook received that long after its time.
func heard(delay time.Duration) []call.Fact {
	facts := []call.Fact{
		{Kind: call.Began, Role: call.Caller, At: at(0)},
		{Kind: call.Ringing, Role: call.Phone, Leg: "a", At: at(2)},
		{Kind: call.Connected, Role: call.Phone, Leg: "a", At: at(12)},
		{Kind: call.Ended, Role: call.Phone, Leg: "a", At: at(72)},
		{Kind: call.Ended, Role: call.Caller, At: at(72)},
	}
	for i := range facts {
		facts[i].Seen = facts[i].At.Add(delay)
	}
	return facts
}

func anyTimeUnused(facts []call.Fact) bool {
	return slices.ContainsFunc(call.Resolve(facts, noSites{}), func(f call.Fact) bool { return f.TimeUnused })
}

func TestOneImplausibleTimeLeavesTheCallAsItWas(t *testing.T) {
	want, _ := call.Fold(heard(0), noSites{})
	for i := range heard(0) {
		for _, wrong := range []time.Time{time.Unix(0, 0), at(0).Add(-300 * day), at(0).Add(-5 * time.Hour), at(0).Add(2 * time.Hour), at(0).Add(300 * day)} {
			facts := heard(0)
			facts[i].At = wrong
			// Repeats add no weight to it.
			facts = append(facts, slices.Repeat(facts[i:i+1], 6)...)
			got, _ := call.Fold(facts, noSites{})
			if diff := cmp.Diff(want, got); diff != "" || !anyTimeUnused(facts) {
				t.Errorf("fact %d at %v (-want +got):\n%s", i, wrong, diff)
			}

			// Received long afterwards, there is nothing to stand in for it.
			if facts = heard(400 * day); wrong.Sub(at(0)).Abs() > 4*time.Hour {
				facts[i].At = wrong
				if got, _ = call.Fold(facts, noSites{}); got.StartedAt.Sub(at(0)).Abs() > 2*time.Second || got.Outcome != call.Answered || got.WaitS != nil && *got.WaitS != 10 {
					t.Errorf("fact %d at %v, received late: %+v", i, wrong, got)
				}
			}
		}
	}
}

func TestTimesThatCanBeTrueAreUsed(t *testing.T) {
	offTheHook := heard(0)
	for i := 3; i < 5; i++ {
		offTheHook[i].At, offTheHook[i].Seen = at(20*3600), at(20*3600)
	}
	for name, facts := range map[string][]call.Fact{"years old": heard(900 * day), "our clock is behind": heard(-3 * time.Hour), "a very long call": offTheHook} {
		if c, _ := call.Fold(facts, noSites{}); anyTimeUnused(facts) || !c.StartedAt.Equal(at(0)) || *c.WaitS != 10 {
			t.Errorf("%s: %+v", name, c)
		}
	}
}

func TestAnImplausibleTimeWithNoOtherBesideIt(t *testing.T) {
	record := func(kind call.Kind, at, seen time.Time) call.Fact {
		return call.Fact{Kind: kind, Role: call.Caller, At: at, Seen: seen, Record: "log", Settled: true, Fetched: true}
	}
	later := at(0).Add(400 * day)
	for name, facts := range map[string][]call.Fact{
		"1970":           {{Kind: call.Ended, Role: call.Caller, At: time.Unix(5, 0), Seen: at(0)}},
		"2062":           {{Kind: call.Ended, Role: call.Caller, At: at(0).AddDate(36, 0, 0), Seen: at(0)}},
		"a wait":         {{Kind: call.Ended, Role: call.Queue, Cause: call.HungUp, At: at(0), Seen: at(0), Waited: call.Seconds(300 * 86400)}},
		"a record's end": {record(call.Began, at(0), later), record(call.Ended, at(0).Add(300*day), later)},
	} {
		if c, _ := call.Fold(facts, noSites{}); !anyTimeUnused(facts) || !c.StartedAt.Equal(at(0)) || c.WaitS != nil || c.TotalS != nil {
			t.Errorf("%s: %+v", name, c)
		}
	}
}
