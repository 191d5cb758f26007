package call

import (
	"slices"
	"time"
)

// bridgeSlack is how far apart the two legs of one bridge may report it.
const bridgeSlack = 500 * time.Millisecond

// looseBridges are the times at which a finished leg was bridged to one that is not under its id.
type looseBridges struct {
	kind  LinkKind // LinkBridgedCaller or LinkBridgedDesk
	times []time.Time
	ended time.Time
}

// BridgedElsewhere reports whether the facts are of a caller or a desk whose other half has an id of its own.
func BridgedElsewhere(facts []Fact, sites Mapping) bool {
	return len(findLooseBridges(facts, sites).times) > 0
}

// findLooseBridges runs for every call that is written, so it does not fold. It finds none until
// the leg has ended: before that, an ordinary call whose events are out of order looks the same.
func findLooseBridges(facts []Fact, sites Mapping) looseBridges {
	var bridged, over, hasCaller, routed bool
	var phone *Fact
	for i := range facts {
		f := &facts[i]
		if f.Trunk {
			return looseBridges{}
		}
		bridged, over = bridged || f.Kind == Bridged, over || f.Kind == Ended
		hasCaller, routed = hasCaller || f.Role == Caller, routed || f.Routed || f.Role == Queue
		if f.Role == Phone && f.To != "" && (phone == nil || compareTimes(f.At, phone.At) < 0) {
			phone = f
		}
	}
	switch {
	case !bridged || !over:
	case hasCaller && routed:
		return looseBridgesOf(facts, LinkBridgedCaller)
	// A leg to any other address cannot be told from an ordinary call to a patient.
	case !hasCaller && phone != nil && isStaffAddress(phone.To, phone.At, sites):
		return looseBridgesOf(facts, LinkBridgedDesk)
	}
	return looseBridges{}
}

func looseBridgesOf(facts []Fact, kind LinkKind) looseBridges {
	type life struct {
		first, ended time.Time
		incoming     bool
	}
	legs := map[string]life{}
	for i := range facts {
		if f := &facts[i]; f.Role != Queue && (f.Role == Caller || f.Leg != "" && f.Record == "") {
			l := legs[f.Leg]
			l.first, l.incoming = earliest(l.first, f.exact()), l.incoming || f.Role == Caller
			if f.Kind == Ended {
				l.ended = earliest(l.ended, f.exact())
			}
			legs[f.Leg] = l
		}
	}
	partnered := func(own string, at time.Time) bool {
		for id, l := range legs {
			if id != own && !l.incoming && !l.first.After(at.Add(bridgeSlack)) && (l.ended.IsZero() || !l.ended.Before(at)) {
				return true
			}
		}
		return false
	}
	found := looseBridges{kind: kind}
	for i := range facts {
		f := &facts[i]
		switch at := f.exact(); {
		case at.IsZero(), f.Role == Queue, kind == LinkBridgedCaller && !legs[f.Leg].incoming:
		case f.Kind == Ended:
			found.ended = latest(found.ended, at)
		case f.Kind == Bridged && !partnered(f.Leg, at):
			found.times = append(found.times, at)
		}
	}
	if found.ended.IsZero() || len(found.times) == 0 {
		return looseBridges{}
	}
	slices.SortFunc(found.times, time.Time.Compare)
	found.times = slices.CompactFunc(found.times, time.Time.Equal)
	return found
}

func (b looseBridges) links() []Link {
	links := make([]Link, len(b.times))
	for i, at := range b.times {
		links[i] = Link{Kind: b.kind, From: at.Add(-bridgeSlack / 2), To: at.Add(bridgeSlack / 2)}
	}
	return links
}
