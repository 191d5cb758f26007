package e2e

import (
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/sim"
	"callvault/internal/sim/ringcentralsim"
)

func TestRingCentralNamesPeopleAndQueues(t *testing.T) {
	eachRingCentral(t, func(t *testing.T, o ringcentralsim.Options) {
		opens := monday.Add(9 * time.Hour)
		w := openWorld(t, ringCentralKind(o), opens.Add(-time.Minute))
		truth := w.place(opens, opens.Add(10*time.Minute), steady(60))
		// The calls of the first half are known only from the log.
		unheard := func(c sim.Call) bool { return c.Start.Before(opens.Add(5 * time.Minute)) }
		w.carrier.SetFaults(sim.Faults{Lost: func(c sim.Call, _ time.Time) bool { return unheard(c) }})
		w.runUntil(opens.Add(30*time.Minute), time.Minute, nil)
		w.checkAgainst(truth)

		ours := w.callsByID()
		for _, want := range truth {
			got := ours[want.ID]
			if !want.Outbound && (got.Queue != want.Queue || got.Agent != want.Agent || got.From != want.Patient || got.To != want.Line) {
				t.Errorf("the truth is %+v\nand we hold %+v", want, got)
			}
			if got.Recovered && got.WaitS != nil {
				t.Errorf("the log has no waits, yet we hold %d s for %+v", *got.WaitS, want)
			}
		}
	})
}

func TestRingCentralPlacesCallsByItsOwnSites(t *testing.T) {
	t.Parallel()
	opens := monday.Add(9 * time.Hour)
	w := openWorld(t, ringCentralKind(ringcentralsim.Options{}), opens)
	// No site has this number, so only the queue or the person can place its calls.
	const line = "+12025550199"
	answered := sim.Call{Line: line, Patient: "+13015550142", Start: opens.Add(time.Minute), Wait: 5 * time.Second, Talk: time.Minute, Outcome: call.Answered}
	queued, direct := answered, answered
	queued.ID, queued.Queue, queued.Agent = "s-queued", "North reception", "South desk 1"
	direct.ID, direct.Phones, direct.Agent = "s-direct", []string{"+12025550198"}, "South desk 2"
	w.carrier.Place(queued, direct)
	w.runUntil(opens.Add(4*time.Minute), time.Minute, nil)

	ours := w.callsByID()
	for id, slug := range map[string]string{queued.ID: "north", direct.ID: "south"} {
		if ours[id].SiteID != w.sites[slug].ID {
			t.Errorf("want site %s for %+v", slug, ours[id])
		}
	}
}

func (w *world) callsByID() map[string]call.Call {
	ours := map[string]call.Call{}
	for _, c := range w.Calls() {
		ours[c.ProviderCallID] = c.Call
	}
	return ours
}
