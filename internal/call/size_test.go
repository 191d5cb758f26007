package call_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"callvault/internal/call"
)

// shapes are the ways to give a call many legs. Each leads to another part of the fold.
var shapes = []struct {
	name string
	leg  func(id string, n int) []call.Fact
}{
	{"phones", func(id string, n int) []call.Fact {
		return []call.Fact{{Kind: call.Ringing, Leg: id, To: id, At: at(n)}, {Kind: call.Ended, Leg: id, Cause: call.RangOut}}
	}},
	{"queues", func(id string, n int) []call.Fact {
		return []call.Fact{{Kind: call.Ended, Role: call.Queue, QueueID: id, Waited: call.Seconds(1)}, {Kind: call.Ringing, Leg: id, Extension: "x" + id, At: at(n)}}
	}},
	{"answers", func(id string, n int) []call.Fact {
		return []call.Fact{{Kind: call.Connected, Role: call.Phone, Leg: id, At: at(n)}, {Kind: call.Released, At: at(n + 1)}}
	}},
	{"recordings", func(id string, n int) []call.Fact {
		return []call.Fact{{Kind: call.Ended, Role: call.Phone, Leg: id, At: at(0), Cause: call.Refused}, {Kind: call.Recorded, At: at(n)}}
	}},
	{"holds", func(id string, n int) []call.Fact {
		return []call.Fact{
			{Kind: call.Connected, Role: call.Phone, Leg: id, Extension: id, At: at(n)}, {Kind: call.Ended, Leg: id, At: at(n + 1)},
			{Kind: []call.Kind{call.Held, call.Accepted}[n%2], Role: call.Caller, At: at(n)},
		}
	}},
	{"records", func(id string, n int) []call.Fact {
		return []call.Fact{
			{Kind: call.Ringing, Role: call.Phone, Leg: id, To: "desk", At: at(n)},
			{Kind: call.Ended, Role: call.Phone, Leg: "log" + id, To: "desk", At: at(n), Record: id, Settled: true},
		}
	}},
}

func withLegs(legs int, leg func(string, int) []call.Fact) []call.Fact {
	facts := []call.Fact{{Kind: call.Began, Role: call.Caller, At: at(0)}, {Kind: call.Ended, Role: call.Caller, At: at(legs)}}
	for n := range legs {
		facts = append(facts, leg(strconv.Itoa(n), n)...)
	}
	return facts
}

// The time for each leg should stay about level as the call grows.
func BenchmarkFold(b *testing.B) {
	for _, shape := range shapes {
		for _, legs := range []int{3, 500, 5_000, 60_000} {
			b.Run(fmt.Sprint(shape.name, "/", legs), func(b *testing.B) {
				facts := withLegs(legs, shape.leg)
				for b.Loop() {
					call.Fold(facts, noSites{})
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*legs), "ns/leg")
			})
		}
	}
}

func TestAFullCallTakesNoNewLegButMoreOfTheLegsThatItHas(t *testing.T) {
	var size call.Size
	full := withLegs(call.MaxLegs, shapes[0].leg)
	if err := size.Check(full); err != nil {
		t.Fatal(err)
	}
	size.Add(full)
	if err := size.Check([]call.Fact{{Leg: "new"}}); !strings.Contains(fmt.Sprint(err), "5,000 legs") {
		t.Errorf("a new leg: %v", err)
	}
	if err := size.Check([]call.Fact{{Leg: "7"}, {Role: call.Caller}}); err != nil {
		t.Errorf("a known leg: %v", err)
	}
	if err := size.Check(make([]call.Fact, call.MaxFacts-len(full)+1)); !strings.Contains(fmt.Sprint(err), "20,000 facts") {
		t.Errorf("one fact too many: %v", err)
	}
}
