package e2e

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/call"
	"callvault/internal/call/staff"
	"callvault/internal/ingest/staffstore"
	"callvault/internal/practice"
	"callvault/internal/sim"
	"callvault/internal/testkit/apptest"
)

func TestStaffBelongToTheSiteOfTheirExtensionOrTheirQueues(t *testing.T) {
	t.Parallel()
	a, now := apptest.Start(t), time.Now().Truncate(time.Second)
	north, script := addScript(t, a)
	south := a.AddSite("south", "Southgate", clinicSouthLine)
	a.Change(func(e *practice.Editor) error {
		return e.Map(t.Context(), south.ID, call.Place{Kind: call.PlaceExtension, Value: "Given"}, nil)
	})
	answer := func(id, line, queue, agent string) {
		for _, hook := range script.Webhooks(sim.Call{ID: id, Line: line, Queue: queue, Agent: agent, Start: now.Add(-time.Hour), Talk: time.Minute, Outcome: call.Answered}) {
			if err := sim.Send(t.Context(), script, hook); err != nil {
				t.Fatal(err)
			}
		}
	}
	answer("c-1", clinicSouthLine, "Results", "Shared")
	answer("c-2", carrierSites["north"].Line, "", "Doctor")
	var changes []sim.StaffChange
	for _, member := range [][2]string{{"Given", "North reception"}, {"Member", "North reception"}, {"Shared", "North reception"}, {"Shared", "Results"}, {"Doctor"}, {"Stranger"}} {
		changes = append(changes, sim.StaffChange{Person: member[0], Site: sim.Site{Queue: member[1]}, At: now, State: staff.Free})
	}
	sendShuffled(t, a, script, changes, func() {})
	named := sim.Webhook{Body: func() []byte {
		return []byte(`{"event":"staff","agent":"104","name":"Jo Ng","state":"away","queue":"Results"}`)
	}}
	if err := sim.Send(t.Context(), script, named); err != nil {
		t.Fatal(err)
	}
	a.Settle()
	soundVerdict(t, a)

	got := map[string][]string{}
	for _, site := range []practice.Site{north, south, {Slug: "none"}} {
		got[site.Slug] = slices.Sorted(maps.Keys(staffAt(t, staffReader(a), site)))
	}
	if diff := cmp.Diff(map[string][]string{"north": {"Member", "Shared"}, "south": {"Given", "Jo Ng", "Shared"}, "none": {"Stranger"}}, got); diff != "" {
		t.Error(diff)
	}
}

// BenchmarkStaff has 600 people. Write is all that 25 of their facts add to a worker's batch, and Read is a board's share when none has changed.
func BenchmarkStaff(b *testing.B) {
	a := apptest.Start(b)
	a.AddSource("pbx", "generic", "whsec_dHdlbnR5LWZvdXIgYnl0ZXMgb2Yga2V5")
	var eventID int64
	write := func(b *testing.B) {
		var said []staffstore.Said
		for range 25 {
			eventID++
			f := staff.Fact{Person: fmt.Sprint(eventID % 600), Aspect: staff.Presence, State: staff.States[eventID/600%5], At: time.Now(), Seen: time.Now()}
			said = append(said, staffstore.Said{EventID: eventID, SourceID: 1, Facts: []staff.Fact{f}})
		}
		if err := staffstore.Write(b.Context(), a.Pool, nil, said); err != nil {
			b.Fatal(err)
		}
	}
	for eventID < 600 {
		write(b)
	}
	b.Run("Write", func(b *testing.B) {
		for b.Loop() {
			write(b)
		}
	})
	reader := staffReader(a)
	b.Run("Read", func(b *testing.B) {
		for b.Loop() {
			if sites, err := reader.Sites(b.Context()); err != nil || len(sites[call.Unassigned].People) != 600 {
				b.Fatal(len(sites[call.Unassigned].People), err)
			}
		}
	})
}
