package privacy

import (
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/sim"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/vault"
)

// BenchmarkSearch is what an erasure, and afterwards a worker, spends on someone else's event.
func BenchmarkSearch(b *testing.B) {
	hooks := twiliosim.Account{}.Webhooks(sim.Call{
		ID: "CA0123456789abcdef0123456789abcdef", Line: "+12025550100", Patient: "+12025550144", Queue: "Reception",
		Start: time.Date(2026, 3, 3, 9, 0, 0, 0, time.UTC), Wait: time.Minute, Talk: time.Minute, Outcome: call.Answered, Agent: "Desk 1",
	})
	events, size := make([]vault.Event, len(hooks)), 0
	for i, hook := range hooks {
		events[i].URL, events[i].Body = "https://calls.example.org/hooks/twilio/main", hook.Body()
		size += len(events[i].Body)
	}
	s := search{scrubber: &Scrubber{matcher: erasureIndex{keys: [][]byte{[]byte("key")}}.matcher(), ids: erasedIDs{{"twilio", "CA1"}: "erased:x"}}}
	for i := 0; b.Loop(); i++ {
		if s.mayConcern(events[i%len(events)], "twilio") {
			b.Fatal("it took the event for an erased caller's")
		}
	}
	b.ReportMetric(float64(size/len(events)), "bytes/event")
}
