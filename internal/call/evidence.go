package call

import (
	"cmp"
	"slices"
	"strings"
)

// evidence is a call's facts sorted into legs.
type evidence struct {
	facts    []Fact
	caller   leg
	attempts []*leg // the queues joined and phones rung, in the order of their first facts

	direction Direction
	message   moment
	trunk     bool
	notACall  bool
}

func gather(facts []Fact) *evidence {
	e := &evidence{facts: slices.SortedFunc(slices.Values(facts), compareFacts), caller: leg{role: Caller}}
	screenedSomewhere := false
	for _, f := range e.facts {
		e.direction = cmp.Or(e.direction, f.Direction)
		e.trunk = e.trunk || f.Trunk
		switch {
		case f.Kind == NotACall:
			e.notACall = true
		case f.Kind == Message:
			e.message.note(f, nil)
		case f.Kind == Released:
		case f.Kind == Screened && f.Leg == "":
			screenedSomewhere = true
		case f.Role == Caller:
			e.caller.note(f)
		default:
			e.attempt(f.Leg).note(f)
		}
	}
	for _, l := range e.attempts {
		if l.pickedUp.happened && l.pickedUp.exact.IsZero() && l.lasted != nil && !l.ended.exact.IsZero() {
			l.pickedUp.exact = l.ended.exact.Add(-duration(l.lasted))
		}
	}
	if screenedSomewhere {
		e.screenFirstPickUp()
	}
	e.release()
	return e
}

// compareFacts orders facts by what they say and never by when they came, so
// that "the first" means the same whatever the order of arrival.
func compareFacts(a, b Fact) int {
	at, bt := a.exact(), b.exact()
	if at.IsZero() != bt.IsZero() {
		return bt.Compare(at) // the timed one first
	}
	if c := at.Compare(bt); c != 0 {
		return c
	}
	return cmp.Or(
		strings.Compare(a.Leg, b.Leg), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Role, b.Role),
		cmp.Compare(a.Direction, b.Direction), strings.Compare(a.From, b.From), strings.Compare(a.To, b.To),
		strings.Compare(a.Agent, b.Agent), strings.Compare(a.QueueID, b.QueueID), strings.Compare(a.QueueName, b.QueueName),
		cmp.Compare(a.SourceID, b.SourceID),
	)
}

func (e *evidence) attempt(id string) *leg {
	for _, l := range e.attempts {
		if l.id == id {
			return l
		}
	}
	l := &leg{id: id}
	e.attempts = append(e.attempts, l)
	return l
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

// release ends each conversation that has no end of its own at the next report that one finished.
func (e *evidence) release() {
	for _, l := range e.attempts {
		if !l.person() || !l.ended.exact.IsZero() {
			continue
		}
		for _, f := range e.facts {
			if f.Kind == Released && (f.At.IsZero() || !f.At.Before(l.pickedUp.exact)) {
				l.ended.note(f, nil)
			}
		}
	}
}

// people lists the legs on which a person took the call.
func (e *evidence) people() []*leg {
	var legs []*leg
	for _, l := range e.attempts {
		if l.person() {
			legs = append(legs, l)
		}
	}
	// With nothing else to go on, the line's own pick-up is taken for a person.
	if e.lone() && e.caller.person() && !e.trunk && !e.message.happened {
		legs = append(legs, &e.caller)
	}
	return legs
}

// lone reports whether the caller's own leg is all that we know of.
func (e *evidence) lone() bool { return len(e.attempts) == 0 }

// waits lists the legs on which the caller can have waited.
func (e *evidence) waits() []*leg {
	if e.lone() {
		return []*leg{&e.caller}
	}
	return e.attempts
}

func (e *evidence) anyAttempt(test func(*leg) bool) bool {
	return slices.ContainsFunc(e.attempts, test)
}
