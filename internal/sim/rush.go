package sim

import (
	"slices"
	"time"
)

// The size of a Monday-morning rush.
const (
	RushCalls  = 40
	RushLength = 5 * time.Minute
)

// Rush returns RushCalls inbound calls, redials included, oldest first. They are
// spread over the sites, and begin within RushLength of start.
func Rush(sites []Site, start time.Time, seed uint64) []Call {
	if len(sites) == 0 {
		return nil
	}
	desks := make([]*Desk, len(sites))
	for i, site := range sites {
		desks[i] = NewDesk(site, seed)
	}
	rng := newRand(seed, "rush")
	offsets := make([]time.Duration, RushCalls) // the first stays zero, so that play starts at once
	for i := 1; i < RushCalls; i++ {
		offsets[i] = upTo(rng, RushLength)
	}
	slices.Sort(offsets)

	turns := rng.Perm(RushCalls)
	calls := make([]Call, RushCalls)
	for i, offset := range offsets {
		desk, at := desks[turns[i]%len(desks)], start.Add(offset).Truncate(time.Second)
		patient, again := desk.redialDue(at)
		if !again {
			patient = desk.newPatient()
		}
		calls[i] = desk.receive(at, patient, len(desk.site.Staff))
	}
	return calls
}
