package generic

import (
	"slices"
	"time"

	"callvault/internal/call/staff"
)

// staffFacts reads a "staff" item, which tells a person's whole state at once.
func (it *item) staffFacts() []staff.Fact {
	f := staff.Fact{Person: it.text("agent"), Aspect: staff.Presence, State: staff.State(it.word("state"))}
	switch {
	case f.Person == "" || len(f.Person) > longestID:
		it.note("It has no “agent” of up to %d bytes to say whom it is about, so it was not used.", longestID)
		return nil
	case !slices.Contains(staff.States, f.State):
		it.note("Its “state” is not free, ringing, talking, away or offline, so it was not used.")
		return nil
	}
	f.FullName = it.text("name")
	f.At, _ = it.time(time.Time{})
	// Whole seconds are common, and a phone that is picked up at once rings and talks in one.
	f.Sequence = int64(slices.Index(staff.States, f.State))
	facts := []staff.Fact{f}
	if queue := it.text("queue"); queue != "" {
		facts = append(facts, staff.Fact{Person: f.Person, Aspect: staff.Answering(queue), State: staff.Free, At: f.At})
	}
	if f.State == staff.Offline {
		facts = append(facts, staff.Fact{Person: f.Person, Aspect: staff.SignedOut, State: staff.Offline, At: f.At})
	}
	return facts
}
