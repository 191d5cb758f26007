package demo

import (
	"slices"
	"time"

	"callvault/internal/call"
	"callvault/internal/call/staff"
	"callvault/internal/practice"
	"callvault/internal/sim"
)

const (
	// ringTime is how long a desk rings before it is picked up.
	ringTime = 3 * time.Second
	// pauseLeast is the shortest gap between two calls in which a receptionist steps away, when the next caller is already waiting.
	pauseLeast = 10 * time.Second
)

// shift has a site's receptionists do what its calls say that they did.
type shift struct {
	site    sim.Site
	carrier sim.StaffCarrier // nil where the phone system cannot tell
	start   time.Time
	last    map[string]sim.StaffChange
}

// newShift has nobody signed in before their first call. Only a queue tells where people work, so a site without one is left out.
func newShift(site sim.Site, carrier sim.Carrier, start time.Time) *shift {
	s := &shift{site: site, last: map[string]sim.StaffChange{}}
	if tells, ok := carrier.(sim.StaffCarrier); ok && site.Queue != "" {
		s.carrier, s.start = tells, start
		for _, person := range site.Staff {
			s.change(person, start, staff.Offline)
		}
	}
	return s
}

func (s *shift) change(person string, at time.Time, state staff.State) {
	last := s.last[person]
	// Each change comes after the one before, even where the script's calls touch.
	at = practice.Later(at, last.At.Add(time.Millisecond))
	s.last[person] = sim.StaffChange{Person: person, Site: s.site, At: at, Was: last.State, State: state}
	s.carrier.PlaceStaff(s.last[person])
}

// take has each call's receptionist pick it up, and be free when it ends.
func (s *shift) take(calls []sim.Call) {
	for _, c := range calls {
		if s.carrier == nil || c.Outcome != call.Answered || !slices.Contains(s.site.Staff, c.Agent) || c.Outbound || c.Start.Before(s.start) {
			continue
		}
		rings := c.WaitEnd().Add(-min(ringTime, c.Wait))
		if from := practice.Later(s.last[c.Agent].At, c.WaitStart()); rings.Sub(from) > pauseLeast {
			s.change(c.Agent, from, staff.Away) // seeing to a patient at the counter
		}
		s.change(c.Agent, rings, staff.Ringing)
		s.change(c.Agent, c.WaitEnd(), staff.Talking)
		s.change(c.Agent, c.TalkEnd(), staff.Free)
	}
}
