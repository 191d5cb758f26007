package call

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// findOrigin works out who placed a call where no single event can tell. The facts are in the order of compareFacts.
func findOrigin(facts []Fact, m Mapping) []Fact {
	facts = slices.DeleteFunc(facts, isOfConference)
	// The result of machine detection names only its leg, which may belong to another call.
	if !slices.ContainsFunc(facts, func(f Fact) bool { return f.Kind != Screened }) {
		return nil
	}
	at := cmp.Or(facts[0].At, facts[0].Seen)
	facts = directUndirected(facts, at, m)
	directNumberedDesk(facts, at, m)
	takeDeskForCaller(facts, at, m)
	demoteUnrungPickUp(facts)
	checkInferredBlocks(facts)
	return dropOwnLinesAnswer(facts)
}

// directUndirected settles a first leg whose callbacks have no direction, as TeXML's need not.
// Unless another report tells, a call from our number to a stranger's is us calling out.
func directUndirected(facts []Fact, at time.Time, m Mapping) []Fact {
	undirected := func(f Fact) bool { return f.Role == Caller && f.Direction == "" && f.Leg == f.Call && f.To != "" }
	i := slices.IndexFunc(facts, undirected)
	if i < 0 {
		return facts
	}
	direction := Inbound
	if told := slices.IndexFunc(facts, func(f Fact) bool { return f.Leg == f.Call && f.Direction != "" }); told >= 0 {
		direction = facts[told].Direction
	} else if isMapped(facts[i].From, at, m) && !isMapped(facts[i].To, at, m) {
		direction = Outbound
	}
	for i, f := range facts {
		if !undirected(f) {
			continue
		}
		if facts[i].Direction = direction; direction == Inbound {
			continue
		}
		facts[i].Role, facts[i].Inferred = Phone, false
		switch {
		case f.Kind == Began:
			facts[i].Kind = Ringing
		case f.Kind == Ended && Duration(f.Lasted) > 0:
			f.Kind, f.Role, f.At, f.Lasted = PickedUp, Phone, time.Time{}, nil
			facts = append(facts, f)
		}
	}
	return facts
}

// directNumberedDesk finds a SIP desk phone that is known by a number of ours. What it dialled is what was then rung.
func directNumberedDesk(facts []Fact, at time.Time, m Mapping) {
	i := slices.IndexFunc(facts, func(f Fact) bool { return f.isInboundCaller() && !f.Trunk })
	if i < 0 {
		return
	}
	caller := facts[i]
	dialled, _, _ := strings.Cut(strings.TrimPrefix(caller.To, "sip:"), "@")
	rung := slices.ContainsFunc(facts, func(f Fact) bool { return f.Role == Phone && strings.HasSuffix(f.To, dialled) })
	if !rung || !isMapped(caller.From, at, m) || isMapped(caller.To, at, m) {
		return
	}
	for i, f := range facts {
		if f.Role == Caller {
			facts[i].Direction, facts[i].Agent = Outbound, caller.From
		}
	}
}

// takeDeskForCaller reads click-to-call, where an application rings a desk and then rings the patient for it.
func takeDeskForCaller(facts []Fact, at time.Time, m Mapping) {
	first := slices.IndexFunc(facts, func(f Fact) bool { return f.Role == Phone && f.Direction != "" })
	if first < 0 || slices.ContainsFunc(facts, func(f Fact) bool { return f.Role == Caller }) {
		return
	}
	desk := facts[first]
	if desk.Leg != desk.Call {
		// Without a parent leg, only a known phone that picked up before the next leg began shows it.
		first = slices.IndexFunc(facts, func(f Fact) bool { return f.Leg == desk.Leg && f.Kind == Accepted })
		// A leg that came to one of our numbers is a caller whose first event was lost.
		cameIn := func(f Fact) bool { return f.To != desk.To && isMapped(f.To, at, m) }
		if first < 0 || !isStaffAddress(desk.To, at, m) || slices.ContainsFunc(facts, cameIn) {
			return
		}
	}
	if !slices.ContainsFunc(facts, func(f Fact) bool {
		after := desk.Leg == desk.Call || f.Kind == Ringing && !f.At.Before(facts[first].At)
		return f.Role == Phone && f.Leg != desk.Leg && f.To != "" && f.To != desk.To && after && !isStaffAddress(f.To, at, m)
	}) {
		return
	}
	for i, f := range facts {
		// A record may know the desk's leg by another id.
		if f.Leg != desk.Leg && (f.Record == "" || f.To != desk.To) {
			continue
		}
		f.Leg, f.Role, f.Direction, f.Agent, f.To, f.Machine = desk.Leg, Caller, Outbound, desk.To, "", false
		if f.Kind == Ringing || f.Kind == PickedUp || f.Kind == Screened {
			f.Kind = Began
		}
		facts[i] = f
	}
}

// demoteUnrungPickUp takes a line's Inferred pick-up for its greeting, unless the line was heard to ring first.
func demoteUnrungPickUp(facts []Fact) {
	for i, f := range facts {
		if f.Kind == PickedUp && f.Inferred && f.Role == Caller &&
			!slices.ContainsFunc(facts[:i], func(f Fact) bool { return f.Role == Caller && f.Kind == Ringing }) {
			facts[i].Kind = Accepted
		}
	}
}

// checkInferredBlocks lets an Inferred block stand only where the practice's application turned the caller's
// own leg away unanswered. On any other leg, and on a trunk, it may be a person declining the call.
func checkInferredBlocks(facts []Fact) {
	for i, f := range facts {
		if f.Blocked && f.Inferred && f.Kind == Ended {
			facts[i].Blocked = slices.ContainsFunc(facts, func(other Fact) bool { return other.Leg == f.Leg && other.Role == Caller && other.Routed }) &&
				!slices.ContainsFunc(facts, func(other Fact) bool { return other.Kind == Accepted || other.Kind == Ringing })
		}
	}
}

// dropOwnLinesAnswer leaves out the answer of a line at which the call came in again under the same id. That was its greeting.
func dropOwnLinesAnswer(facts []Fact) []Fact {
	var firstLeg string
	var again []string
	for _, f := range facts {
		if f.Leg == "" || !f.isInboundCaller() {
			continue
		}
		if firstLeg = cmp.Or(firstLeg, f.Leg); f.Leg != firstLeg && !slices.Contains(again, f.To) {
			again = append(again, f.To)
		}
	}
	if len(again) == 0 {
		return facts
	}
	return slices.DeleteFunc(facts, func(f Fact) bool { return f.Kind == Accepted && f.Leg != firstLeg && slices.Contains(again, f.To) })
}
