package call

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// evidence is a call's facts sorted into legs.
type evidence struct {
	facts    []Fact
	caller   leg
	attempts []*leg // the queues joined and phones rung, in the order of their first facts

	direction Direction
	message   moment
	judged    Fact
	parkedAt  time.Time // the last time
	// reportedEnd is when events said that the caller's leg ended, before any record corrected it.
	reportedEnd time.Time

	trunk, routed, notACall, timeUnused bool
	flags                               callbackFlags
}

// A call between two extensions may look outbound until the far end is named.
var directionsByWeight = []Direction{"", Inbound, Outbound, Internal}

func groupByLeg(facts []Fact) *evidence {
	e := &evidence{facts: facts, caller: leg{role: Caller}}
	screenedSomewhere, attempts := false, map[string]*leg{}
	var callerDirection Direction
	for _, f := range e.facts {
		e.direction = cmp.Or(e.direction, f.Direction)
		if f.Role == Caller && slices.Index(directionsByWeight, f.Direction) > slices.Index(directionsByWeight, callerDirection) {
			callerDirection = f.Direction
		}
		e.trunk, e.routed = e.trunk || f.Trunk, e.routed || f.Routed
		e.flags.note(f)
		e.timeUnused = e.timeUnused || f.TimeUnused
		switch {
		case f.Kind == NotACall:
			e.notACall = true
		case f.Kind == Message:
			e.message.note(f, nil)
		case f.Kind == Judged:
			if e.judged.Kind == "" || e.judged.Inferred && !f.Inferred {
				e.judged = f
			}
		case f.Kind == Parked:
			e.parkedAt = latest(e.parkedAt, f.exact())
		case f.Kind == Released, f.Kind == Recorded:
		case f.Kind == Screened && f.Leg == "":
			screenedSomewhere = true
		case f.Role == Caller:
			e.caller.note(f)
		default:
			l := attempts[f.Leg]
			if l == nil {
				l = &leg{}
				attempts[f.Leg], e.attempts = l, append(e.attempts, l)
			}
			l.note(f)
		}
	}
	e.direction = cmp.Or(callerDirection, e.direction)

	e.applyRecord()
	// An extension that was reached and left without ever ringing is a menu.
	e.attempts = slices.DeleteFunc(e.attempts, func(l *leg) bool {
		return l.extension != "" && !l.rang.happened && !l.pickedUp.happened && !l.failed()
	})
	e.joinBridges()
	if screenedSomewhere {
		e.screenFirstPickUp()
	}
	e.release()
	e.findMessage()
	return e
}

// applyRecord gives the record the last word on when the call began and ended,
// and on other legs lets it only fill in what events left out.
func (e *evidence) applyRecord() {
	e.reportedEnd = e.caller.ended.exact
	e.caller.began.overrule()
	e.caller.ended.overrule()
	e.message.fill()
	for _, l := range e.legs() {
		for _, m := range l.moments() {
			m.fill()
		}
	}
	for _, l := range e.attempts {
		if l.pickedUp.happened && l.pickedUp.exact.IsZero() && l.lasted != nil && !l.ended.exact.IsZero() {
			l.pickedUp.exact = l.ended.exact.Add(-Duration(l.lasted))
		}
	}
}

// joinBridges finds the answers of a provider that reports a phone's pick-up and
// its being joined to the caller separately, in either order. Neither alone is an answer.
func (e *evidence) joinBridges() {
	// With its first event lost, a call on a trunk looks just like one that an application put through.
	mayBeTrunk := e.direction == Inbound && !e.routed && !e.anyAttempt(func(l *leg) bool { return l.role == Queue || l.extension != "" })
	if e.trunk || mayBeTrunk {
		return
	}
	phones := 0
	for _, l := range e.attempts {
		if l.role != Phone {
			continue
		}
		phones++
		if !l.accepted.happened {
			continue
		}
		switch {
		case l.bridged.happened:
			l.pickedUp, l.certain = moment{happened: true, exact: latest(l.accepted.exact, l.bridged.exact)}, !l.screened
		case e.caller.bridged.happened, e.direction != Inbound:
			l.pickedUp = moment{happened: true, exact: latest(l.accepted.exact, e.caller.bridged.exact)}
		}
	}
	// The phone's leg was dialled apart from the call, so the caller's bridge is all that shows.
	if phones == 0 && e.caller.bridged.happened && (e.routed || !e.onlyCallerLeg()) {
		e.attempts = append(e.attempts, &leg{role: Phone, pickedUp: e.caller.bridged})
	}
}

// findMessage takes a recording for a message if it began after every queue and phone had failed.
func (e *evidence) findMessage() {
	if e.onlyCallerLeg() || e.anyAttempt(func(l *leg) bool { return !l.failed() }) {
		return
	}
	var lastEnd time.Time
	for _, l := range e.attempts {
		lastEnd = latest(lastEnd, l.ended.exact)
	}
	for _, f := range e.facts {
		if f.Kind == Recorded && lastEnd.Sub(f.At) <= sameMoment {
			e.message.note(f, nil)
		}
	}
}

func (e *evidence) legs() []*leg { return append([]*leg{&e.caller}, e.attempts...) }

// compareFacts orders facts by what they say and never by when they came, so
// that "the first" means the same whatever the order of arrival.
func compareFacts(a, b Fact) int {
	if c := compareTimes(a.exact(), b.exact()); c != 0 {
		return c
	}
	return cmp.Or(
		strings.Compare(a.Leg, b.Leg), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Role, b.Role),
		cmp.Compare(a.Direction, b.Direction), strings.Compare(a.From, b.From), strings.Compare(a.To, b.To),
		strings.Compare(a.Agent, b.Agent), strings.Compare(a.QueueID, b.QueueID), strings.Compare(a.QueueName, b.QueueName),
		strings.Compare(a.Extension, b.Extension), cmp.Compare(a.Outcome, b.Outcome), strings.Compare(a.Record, b.Record),
		cmp.Compare(a.SourceID, b.SourceID),
	)
}

// screenFirstPickUp applies a report that a pick-up was not put through, when
// the report does not say which. The call went on after it, so it was the first.
func (e *evidence) screenFirstPickUp() {
	for _, l := range e.attempts {
		if l.role == Phone && l.pickedUp.happened && !l.certain {
			l.screened = true
			return
		}
	}
	e.attempts = append(e.attempts, &leg{role: Phone, screened: true, ended: moment{happened: true}})
}

// answeredLegs lists the legs on which a person took the call.
func (e *evidence) answeredLegs() []*leg {
	var legs []*leg
	for _, l := range e.attempts {
		if l.answeredByPerson() {
			legs = append(legs, l)
		}
	}
	// With nothing else to go on, the line's own pick-up is taken for a person.
	if e.onlyCallerLeg() && e.caller.answeredByPerson() && !e.routed && !e.trunk && !e.message.happened {
		legs = append(legs, &e.caller)
	}
	return legs
}

// onlyCallerLeg reports whether the caller's own leg is all that we know of.
func (e *evidence) onlyCallerLeg() bool { return len(e.attempts) == 0 }

// waits lists the legs on which the caller can have waited.
func (e *evidence) waits() []*leg {
	if e.onlyCallerLeg() {
		return []*leg{&e.caller}
	}
	return e.attempts
}

func (e *evidence) anyAttempt(test func(*leg) bool) bool {
	return slices.ContainsFunc(e.attempts, test)
}
