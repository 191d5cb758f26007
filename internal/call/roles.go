package call

import (
	"cmp"
	"slices"
	"time"
)

// newestVersions drops the facts of record versions that a newer one has replaced. A
// settled version is never replaced by a live one, however late that was read.
func newestVersions(facts []Fact) []Fact {
	var newest map[string]Fact
	newer := func(a, b Fact) bool { return a.Settled && !b.Settled || a.Settled == b.Settled && a.Seen.After(b.Seen) }
	for _, f := range facts {
		if best, ok := newest[f.Record]; f.Record != "" && (!ok || newer(f, best)) {
			if newest == nil {
				newest = map[string]Fact{}
			}
			newest[f.Record] = f
		}
	}
	return slices.DeleteFunc(slices.Clone(facts), func(f Fact) bool { return f.Record != "" && newer(newest[f.Record], f) })
}

// Resolve returns a call's facts as the fold reads them: in order, without
// replaced versions or implausible times, and with every leg's role and name filled in.
func Resolve(facts []Fact, m Mapping) []Fact {
	facts = withoutLaterCalls(newestVersions(expandLogged(facts)))
	slices.SortFunc(facts, compareFacts)
	return matchLegs(assignRoles(applyDirectory(findOrigin(legsFromChannels(legsFromSteps(withoutImplausibleTimes(facts))), m), m), m))
}

// applyDirectory works out what is behind each extension. Without a directory,
// a queue still gives itself away, because its members' events name it.
func applyDirectory(facts []Fact, m Mapping) []Fact {
	queues, lastQueue := map[string]bool{}, ""
	for _, f := range facts {
		if f.QueueID != "" {
			queues[f.QueueID], lastQueue = true, f.QueueID
		}
	}
	kept := facts[:0]
	for _, f := range facts {
		owner := m.Extension(f.Extension)
		switch {
		case f.Extension == "", f.Kind == Message, f.Kind == NotACall:
		case f.Role == Caller:
			f.Agent = cmp.Or(owner.Name, f.Agent)
		case owner.Kind == SystemExtension:
			continue
		case owner.Kind == QueueExtension, queues[f.Extension]:
			// A queue that answers is only starting its music.
			if f.Kind != Ended && f.Kind != Judged {
				f.Kind = Ringing
			}
			f.Role, f.Leg, f.QueueID, f.QueueName = Queue, QueueLeg(f.Extension), f.Extension, f.Agent
			f.Agent, f.Extension = "", ""
		case owner.Kind == PersonExtension:
			if f.Agent = cmp.Or(owner.Name, f.Agent); f.Kind == Began {
				f.Kind = Ringing
			}
		}
		f.QueueName = cmp.Or(m.Extension(f.QueueID).Name, f.QueueName)
		if f.Role == Queue && f.Leg == "" {
			// A report that names no queue is about the last one.
			f.Leg = QueueLeg(cmp.Or(f.QueueID, lastQueue))
		}
		kept = append(kept, f)
	}
	return kept
}

// QueueLeg is the leg for a stay in a queue that the provider gives no leg of its own.
func QueueLeg(queue string) string { return "queue:" + queue }

// assignRoles gives each leg one role. There is one caller: if a call comes back
// in through another of our numbers, that second incoming leg is left out.
func assignRoles(facts []Fact, m Mapping) []Fact {
	callerLeg, stated, incoming := "", false, map[string]bool{}
	for _, f := range facts {
		if f.Role == Caller {
			callerLeg, stated, incoming[f.Leg] = cmp.Or(callerLeg, f.Leg), true, true
		}
	}
	if callerLeg == "" {
		callerLeg = likelyCaller(facts, m)
	}

	kept := facts[:0]
	for _, f := range facts {
		switch {
		case f.Leg == "":
		case f.Leg == callerLeg:
			if f.Role = Caller; !stated {
				f.Direction = Inbound
			}
		case f.Role == Caller, f.Role == "" && incoming[f.Leg]:
			continue
		case f.Role == "":
			f.Role = Phone
		}
		kept = append(kept, f)
	}
	return kept
}

// likelyCaller picks the caller's leg when the event that names it was lost: the
// first leg of all, unless it is known for something else or came from our own number.
func likelyCaller(facts []Fact, m Mapping) string {
	var callerBegan time.Time // as the provider's record has it
	for _, f := range facts {
		if f.Role == Caller {
			callerBegan = earliest(callerBegan, f.exact())
			continue
		}
		if f.Leg == "" {
			continue
		}
		known := slices.ContainsFunc(facts, func(other Fact) bool { return other.Leg == f.Leg && other.Role != "" })
		tooLate := !callerBegan.IsZero() && f.At.Sub(callerBegan) > sameMoment
		if known || tooLate || m.SiteOf(Place{PlaceNumber, f.From}, f.At) != Unassigned {
			return ""
		}
		return f.Leg
	}
	return ""
}
