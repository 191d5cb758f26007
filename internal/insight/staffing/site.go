package staffing

import (
	"cmp"
	"slices"
	"time"

	"callvault/internal/call/staff"
	"callvault/internal/practice"
)

// Site is who answers one site's calls.
type Site struct {
	People []Person // by name
	// incomplete means that some of its staff are on a phone system that has yet to list them.
	incomplete bool
}

// Person is one member of staff, however many phones they have.
type Person struct {
	ID     string // a call's agent
	Name   string
	State  staff.State // empty where the phone system's word for it is not understood
	Reason string      // for being away, if there is one
	Since  time.Time
}

// Count is how many are in one of some states.
func (s Site) Count(states ...staff.State) (n int) {
	for _, p := range s.People {
		if slices.Contains(states, p.State) {
			n++
		}
	}
	return n
}

// Counted reports whether everyone's state is known. Otherwise counts must not be shown, least of all a zero.
func (s Site) Counted() bool { return !s.incomplete && len(s.People) > 0 && s.Count("") == 0 }

// Mismatch is a way in which staff and waiting callers do not meet.
type Mismatch int

// The mismatches.
const (
	NoMismatch Mismatch = iota
	WaitingWhileFree
	NobodySignedIn
)

// offerTime is how long a phone system may take to ring someone who is free.
const offerTime = 15 * time.Second

// Mismatch judges the site, given how long its first caller in line has waited.
func (s Site) Mismatch(waited time.Duration, now time.Time) Mismatch {
	switch {
	case s.incomplete:
	case s.Counted() && s.Count(staff.Offline) == len(s.People):
		return NobodySignedIn
	case waited >= offerTime && slices.ContainsFunc(s.People, func(p Person) bool { return p.State == staff.Free && now.Sub(p.Since) >= offerTime }):
		return WaitingWhileFree
	}
	return NoMismatch
}

// precedence says which of a person's phones speaks for them: the first.
var precedence = []staff.State{staff.Talking, staff.Ringing, staff.Free, "", staff.Away, staff.Offline}

func bySite(phones []phone, calls callSites, directory *practice.Directory, now time.Time) map[int32]Site {
	type sourceSite struct{ sourceID, siteID int32 }
	answering, inNoQueue, queued := map[int32][]phone{}, map[sourceSite][]phone{}, map[sourceSite]bool{}
	agents := make([]string, len(phones))
	for i, p := range phones {
		agents[i] = p.agent
		ids, given := p.sites(calls, directory, now)
		for _, id := range ids {
			at, member := sourceSite{p.SourceID, id}, len(p.state.Queues) > 0
			if queued[at] = queued[at] || member; given || member {
				answering[id] = append(answering[id], p)
			} else {
				inNoQueue[at] = append(inNoQueue[at], p)
			}
		}
	}
	// Where calls go through queues, a doctor whose phone is idle is not free to answer them.
	for at, others := range inNoQueue {
		if !queued[at] {
			answering[at.siteID] = append(answering[at.siteID], others...)
		}
	}
	names, sites := directory.Names(practice.StaffNames).Among(agents), make(map[int32]Site, len(answering))
	for id, own := range answering {
		known := slices.DeleteFunc(own, func(p phone) bool { return p.awaitsList })
		sites[id] = Site{People: peopleOf(known, names), incomplete: len(known) < len(own)}
	}
	return sites
}

func peopleOf(phones []phone, names practice.Names) []Person {
	slices.SortFunc(phones, func(a, b phone) int {
		return cmp.Or(
			cmp.Compare(slices.Index(precedence, a.state.State), slices.Index(precedence, b.state.State)),
			b.state.Since.Compare(a.state.Since), cmp.Compare(a.agent, b.agent), cmp.Compare(a.state.Reason, b.state.Reason),
		)
	})
	var people []Person
	seen := map[string]bool{}
	for _, p := range phones {
		if key := names.Key(p.agent); !seen[key] {
			seen[key] = true
			people = append(people, Person{ID: p.agent, Name: names.Label(key), State: p.state.State, Reason: p.state.Reason, Since: p.state.Since})
		}
	}
	slices.SortFunc(people, func(a, b Person) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID)) })
	return people
}
