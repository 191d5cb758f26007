package call

import "slices"

// bridgeEnd is one leg's report of one bridge.
type bridgeEnd struct {
	part *part
	link Link
}

// bridge is a caller and a desk that may have been bridged to each other.
type bridge struct{ caller, desk bridgeEnd }

func (b bridge) endedTogether() bool {
	return b.caller.part.bridges.ended.Sub(b.desk.part.bridges.ended).Abs() <= sameMoment
}

// joinBridgedDesks moves each desk that was dialled under an id of its own to the caller to whom
// it was bridged. Neither event names the other leg, so the times must leave no other reading.
// It returns the links of those desks.
func joinBridgedDesks(parts []*part) (desks []Link) {
	byCaller := map[*part][]*part{}
	for _, b := range unambiguous(possibleBridges(parts)) {
		byCaller[b.caller.part] = append(byCaller[b.caller.part], b.desk.part)
	}
	for _, caller := range parts {
		theirs := byCaller[caller]
		// A desk that rang out must not speak for a call whose other bridge, to a phone unknown, may have been its answer.
		if len(theirs) == 0 || len(theirs) < len(caller.bridges.times) || !servedOneCaller(theirs) {
			continue
		}
		facts := caller.joined
		for _, desk := range theirs {
			if desk.absorbed {
				continue
			}
			for _, f := range desk.reported {
				f.Call = caller.name
				facts = append(facts, f)
			}
			if link, ok := desk.phoneLink(desk.phones[desk.phoneIDs()[0]]); ok {
				desks = append(desks, link)
			}
			desk.absorbed = true
		}
		*caller = *readPart(caller.id, facts, caller.sites)
	}
	return desks
}

// servedOneCaller reports whether the desks, listed once for each bridge to a caller, did nothing else.
func servedOneCaller(desks []*part) bool {
	bridges := map[*part]int{}
	for _, desk := range desks {
		bridges[desk]++
	}
	return !slices.ContainsFunc(desks, func(desk *part) bool {
		return bridges[desk] < len(desk.bridges.times) || len(desk.phones) != 1 || desk.caller.role != "" || InConference(desk.reported)
	})
}

// possibleBridges pairs the legs that were bridged at one moment, where the desk's lay within the caller's call.
func possibleBridges(parts []*part) (possible []bridge) {
	ends := map[LinkKind][]bridgeEnd{}
	for _, p := range parts {
		for _, link := range p.bridges.links() {
			ends[link.Kind] = append(ends[link.Kind], bridgeEnd{p, link})
		}
	}
	for _, caller := range ends[LinkBridgedCaller] {
		for _, desk := range ends[LinkBridgedDesk] {
			c, d := caller.part, desk.part
			if caller.link.Meets(desk.link) && c.alone.Direction == Inbound &&
				c.alone.StartedAt.Sub(d.alone.StartedAt) <= sameMoment && d.bridges.ended.Sub(c.bridges.ended) <= sameMoment {
				possible = append(possible, bridge{caller, desk})
			}
		}
	}
	return possible
}

// unambiguous keeps the pairs that have no rival. One that also ended together has none in one that did not.
func unambiguous(possible []bridge) []bridge {
	endsWithAnother, pairs := map[bridgeEnd]bool{}, map[bridgeEnd]int{}
	for _, b := range possible {
		if b.endedTogether() {
			endsWithAnother[b.caller], endsWithAnother[b.desk] = true, true
		}
	}
	possible = slices.DeleteFunc(possible, func(b bridge) bool {
		return !b.endedTogether() && (endsWithAnother[b.caller] || endsWithAnother[b.desk])
	})
	for _, b := range possible {
		pairs[b.caller]++
		pairs[b.desk]++
	}
	return slices.DeleteFunc(possible, func(b bridge) bool { return pairs[b.caller] > 1 || pairs[b.desk] > 1 })
}
