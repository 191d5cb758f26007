package staff

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func second(n int) time.Time { return time.Date(2026, 3, 2, 9, 0, n, 0, time.UTC) }

func told(at int, aspect Aspect, state State) Fact {
	return Fact{Person: "101", Aspect: aspect, State: state, At: second(at), Seen: second(at)}
}

func TestFoldIsTheSameInAnyOrderAndWithRepeats(t *testing.T) {
	in, desk, results := told(0, Presence, Free), InQueue("desk"), InQueue("results")
	own := Fact{Person: "101", Aspect: Presence, Activity: "WA1", At: second(4)}
	for name, c := range map[string]struct {
		facts []Fact
		state State
		since int
	}{
		"saying it again does not restart the timer": {[]Fact{in, told(5, Presence, Free), told(6, Phone, Free)}, Free, 0},
		"available is not idle":                      {[]Fact{in, told(3, Phone, Talking)}, Talking, 3},
		"free from the end of the call":              {[]Fact{in, told(3, Phone, Talking), told(9, Phone, Free)}, Free, 9},
		"signing out during a call":                  {[]Fact{in, told(3, Phone, Talking), told(4, Presence, Offline), told(9, Phone, Free)}, Offline, 9},
		"wrap-up":                                    {[]Fact{in, told(3, Phone, Away)}, Away, 3},
		"do not disturb":                             {[]Fact{in, told(2, DoNotDisturb, Away)}, Away, 2},
		"off all queues, though on in its own":       {[]Fact{in, told(0, desk, Free), told(2, AllQueues, Away)}, Away, 2},
		"off the only queue":                         {[]Fact{in, told(2, desk, Away)}, Away, 2},
		"off one queue of two":                       {[]Fact{in, told(0, results, Free), told(2, desk, Away)}, Free, 0},
		"taken out of a queue that they had off":     {[]Fact{in, told(2, desk, Away), told(7, desk, Gone)}, Free, 7},
		"one reason for being away follows another":  {[]Fact{in, told(2, Presence, Away), told(5, Presence, Free), told(5, DoNotDisturb, Away)}, Away, 2},
		"an activity with a meaning":                 {[]Fact{told(0, Presence, Offline), own}, Free, 4},
		"an activity with none":                      {[]Fact{in, {Person: "101", Aspect: Presence, Activity: "WA2", At: second(4)}}, "", 4},
		"a tie":                                      {[]Fact{told(1, Presence, Ringing), told(1, Presence, Talking)}, Talking, 1},
	} {
		meanings, rng := Meanings{Meaning("WA1"): Free}, rand.New(rand.NewPCG(1, 2))
		want := Fold(c.facts, meanings)
		if !want.Listed || want.State != c.state || !want.Since.Equal(second(c.since)) {
			t.Errorf("%s: got %+v", name, want)
		}
		for range 20 {
			facts := slices.Concat(c.facts, c.facts[rng.IntN(len(c.facts)):])
			rng.Shuffle(len(facts), func(i, j int) { facts[i], facts[j] = facts[j], facts[i] })
			if diff := cmp.Diff(want, Fold(facts, meanings)); diff != "" {
				t.Fatalf("%s:\n%s", name, diff)
			}
		}
	}
}

func TestOnlyThoseWithAPresenceAreListed(t *testing.T) {
	for _, facts := range [][]Fact{{told(0, Phone, Free)}, {told(0, Presence, Free), told(1, Presence, Gone)}} {
		if Fold(facts, nil).Listed {
			t.Errorf("%+v is listed", facts)
		}
	}
}

func TestAnUnreportedEndLeavesNobodyFree(t *testing.T) {
	for state, expiry := range map[State]time.Duration{Ringing: RingingExpiry, Talking: TalkingExpiry} {
		p, end := Fold([]Fact{told(0, Presence, state)}, nil), second(0).Add(expiry)
		if before, after := p.AsOf(end).State, p.AsOf(end.Add(time.Second)).State; before != state || after != Away {
			t.Errorf("%s is %s at its limit and %s after it", state, before, after)
		}
	}
}

func TestASnapshotGivesOnlyWhatChanged(t *testing.T) {
	held := Newest([]Fact{told(0, Presence, Free), told(0, Phone, Talking), told(0, InQueue("desk"), Free), told(20, DoNotDisturb, Away)})
	var snapshot []Fact
	for _, aspect := range []Aspect{Presence, Phone, DoNotDisturb} {
		snapshot = append(snapshot, Fact{Person: "101", Aspect: aspect, State: Free})
	}
	want := []Fact{{Person: "101", Aspect: Phone, State: Free, At: second(10)}, {Person: "101", Aspect: InQueue("desk"), State: Gone, At: second(10)}}
	if diff := cmp.Diff(want, held.Changes(snapshot, second(10))); diff != "" {
		t.Error(diff)
	}
}

func TestAQueueThatIsNotNamedAgainIsLeft(t *testing.T) {
	in := func(at int, queue string) []Fact {
		return []Fact{told(at, Presence, Free), told(at, Answering(queue), Free)}
	}
	out := func(at int) []Fact { return []Fact{told(at, Presence, Offline), told(at, SignedOut, Offline)} }
	shift := int(LongestShift.Seconds())
	for name, c := range map[string]struct {
		facts []Fact
		want  []Queue
	}{
		"two in one shift":       {slices.Concat(in(0, "north"), in(shift, "south")), []Queue{{ID: "north"}, {ID: "south"}}},
		"another the next shift": {slices.Concat(in(0, "north"), in(shift+1, "south")), []Queue{{ID: "south"}}},
		"none the next shift":    {append(in(0, "north"), told(shift+1, Presence, Free)), nil},
		"signed out":             {slices.Concat(in(0, "north"), out(1)), []Queue{{ID: "north"}}},
		"signed in to another":   {slices.Concat(in(0, "north"), out(1), in(2, "south")), []Queue{{ID: "south"}}},
		"and out again":          {slices.Concat(in(0, "north"), out(1), in(2, "south"), out(3)), []Queue{{ID: "south"}}},
		"a listed member":        {[]Fact{told(0, InQueue("north"), Free), told(2*shift, Presence, Offline)}, []Queue{{ID: "north"}}},
	} {
		rng := rand.New(rand.NewPCG(1, 2))
		for range 20 {
			rng.Shuffle(len(c.facts), func(i, j int) { c.facts[i], c.facts[j] = c.facts[j], c.facts[i] })
			if got := Fold(c.facts, nil).Queues; !slices.Equal(got, c.want) {
				t.Fatalf("%s: got %v, want %v", name, got, c.want)
			}
		}
	}
}
