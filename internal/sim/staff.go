package sim

import (
	"maps"
	"slices"
	"time"

	"callvault/internal/call/staff"
)

// StaffChange is the truth about one person from a time on.
type StaffChange struct {
	Person string
	Site   Site // where they work. They are a member of its queue, if it has one
	At     time.Time
	// Was is their state before, and is empty for someone who is new.
	Was, State staff.State
}

// Call stands for the change where a carrier's faults ask which call a webhook is about.
func (c StaffChange) Call() Call { return Call{Line: c.Site.Line, Start: c.At} }

// StaffReporter is a Provider that tells what staff are doing.
type StaffReporter interface {
	Provider
	// StaffWebhooks returns what the provider sends about c, all at its time.
	StaffWebhooks(c StaffChange) []Webhook
}

// StaffCarrier is a Carrier that delivers those webhooks, and whose API lists its staff.
type StaffCarrier interface {
	// PlaceStaff adds changes to the truth.
	PlaceStaff(changes ...StaffChange)
}

// Roster is every change that a carrier knows of, by person.
type Roster map[string][]StaffChange

func changedAt(c StaffChange) time.Time { return c.At }

// Add puts a change in its place.
func (r Roster) Add(c StaffChange) { r[c.Person] = InsertByTime(r[c.Person], c, changedAt) }

// At returns the change that stands for each person at a time, in the order of their names.
func (r Roster) At(t time.Time) (standing []StaffChange) {
	for _, person := range slices.Sorted(maps.Keys(r)) {
		if i := FirstAfter(r[person], t, changedAt); i > 0 {
			standing = append(standing, r[person][i-1])
		}
	}
	return standing
}

// follows lists the states that can come after each.
var follows = map[staff.State][]staff.State{
	"":            {staff.Free, staff.Offline},
	staff.Free:    {staff.Ringing, staff.Ringing, staff.Away, staff.Offline},
	staff.Ringing: {staff.Talking, staff.Talking, staff.Free},
	staff.Talking: {staff.Free, staff.Free, staff.Away},
	staff.Away:    {staff.Free, staff.Offline},
	staff.Offline: {staff.Free},
}

// Shift makes up what a site's staff do between two times. The same seed gives the same changes.
func Shift(site Site, from, to time.Time, seed uint64) (changes []StaffChange) {
	for _, person := range site.Staff {
		rng := newRand(seed, person)
		var state staff.State
		for at := from; at.Before(to); at = at.Add(time.Duration(1+rng.IntN(90)) * time.Second) {
			next := follows[state][rng.IntN(len(follows[state]))]
			changes, state = append(changes, StaffChange{person, site, at, state, next}), next
		}
	}
	return changes
}
