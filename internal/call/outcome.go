package call

import (
	"slices"
	"time"
)

// sameMoment is how far apart two legs may end and still have ended as one.
// Providers stamp whole seconds, so one hang-up can straddle two.
const sameMoment = 1500 * time.Millisecond

func (e *evidence) state(direction Direction) State {
	people := e.answeredLegs()
	switch {
	case e.caller.ended.happened, e.anyAttempt(func(l *leg) bool { return l.cause == HungUp }):
		return StateEnded
	case len(people) > 0:
		return e.stateOnceAnswered(people)
	case e.message.happened && (direction == Inbound || !e.flags.machine):
		return StateMenu
	case slices.ContainsFunc(e.waits(), (*leg).waiting) && (!e.onlyCallerLeg() || !e.caller.pickedUp.happened && !e.caller.accepted.happened):
		return StateWaiting
	case direction != Inbound && !e.onlyCallerLeg() && !e.anyAttempt(func(l *leg) bool { return !l.ended.happened }):
		return StateEnded
	}
	return StateMenu
}

// Once its conversations are over, a call counts as ended without waiting for
// the caller's own leg to say so: some set-ups never report that leg.
func (e *evidence) stateOnceAnswered(people []*leg) State {
	// A queue or an untimed report may tell of the same conversation as a phone's own leg.
	timed := slices.DeleteFunc(slices.Clone(people), func(l *leg) bool { return l.role == Queue || l.pickedUp.exact.IsZero() })
	if len(timed) == 0 {
		if slices.ContainsFunc(people, func(l *leg) bool { return l.ended.happened }) {
			return StateEnded
		}
		return StateTalking
	}
	if slices.ContainsFunc(timed, func(l *leg) bool { return !l.ended.happened }) {
		return StateTalking
	}
	beingTransferred := timed[len(timed)-1].cause == Moved || e.parkedAt.After(timed[len(timed)-1].pickedUp.exact) ||
		e.anyAttempt(func(l *leg) bool { return l.waiting() && l.rang.exact.After(timed[0].pickedUp.exact) })
	if beingTransferred {
		return StateTalking
	}
	return StateEnded
}

// outcome judges an ended call. It reads only what the provider stated.
func (e *evidence) outcome(direction Direction) (outcome Outcome, inferred bool) {
	if people := e.answeredLegs(); len(people) > 0 {
		return Answered, !slices.ContainsFunc(people, func(l *leg) bool { return l.certain })
	}
	if e.message.happened {
		return Voicemail, false
	}
	outcome = e.unanswered(direction)
	if e.judged.Outcome != "" && (!e.judged.Inferred || outcome == Unknown || outcome == Menu) {
		return e.judged.Outcome, e.judged.Outcome == Answered && e.judged.Inferred
	}
	return outcome, false
}

func (e *evidence) unanswered(direction Direction) Outcome {
	switch {
	case e.trunk && (e.caller.accepted.happened || e.caller.pickedUp.happened):
		return Unknown
	case e.gaveUp() && direction == Inbound:
		return Abandoned
	case e.caller.failed(), !e.onlyCallerLeg() && !e.anyAttempt(func(l *leg) bool { return !l.failed() }):
		return Missed
	case e.routed && e.onlyCallerLeg() && e.caller.accepted.happened && direction == Inbound:
		return Menu
	}
	return Unknown
}

// gaveUp reports whether the caller hung up while queued or ringing.
func (e *evidence) gaveUp() bool {
	if e.anyAttempt(func(l *leg) bool { return l.cause == HungUp }) {
		return true
	}
	rangAgain := e.rangAgain()
	// A phone that rang out as the call ended shows that the system let go, not the caller.
	if e.anyAttempt(func(l *leg) bool {
		return l.role == Phone && l.cause == RangOut && (l.ended.exact.IsZero() && !rangAgain || e.endedWithCaller(l))
	}) {
		return false
	}
	// A phone that was accepted, or whose end has no cause, may have had a conversation that we missed.
	unexplained := e.anyAttempt(func(l *leg) bool { return !l.failed() && !l.waiting() || l.accepted.happened && !l.screened })
	return e.caller.cause == CutOff ||
		e.caller.cause == LeftByCaller && e.anyAttempt((*leg).waiting) && !unexplained ||
		e.anyAttempt(func(l *leg) bool {
			return l.failed() && l.cause != Refused && l.cause != RangOut && e.endedWithCaller(l)
		})
}

// rangAgain reports whether a queue or phone was tried after another had failed.
func (e *evidence) rangAgain() bool {
	var last, beforeLast time.Time // the two latest times at which a leg began to ring
	for _, l := range e.attempts {
		if at := l.rang.exact; at.After(last) {
			last, beforeLast = at, last
		} else {
			beforeLast = latest(beforeLast, at)
		}
	}
	return e.anyAttempt(func(l *leg) bool {
		other := last
		if l.rang.exact.Equal(last) {
			other = beforeLast
		}
		return l.failed() && !l.ended.exact.IsZero() && !other.Before(l.ended.exact)
	})
}

func (e *evidence) endedWithCaller(l *leg) bool {
	with := func(callerEnd, legEnd time.Time) bool {
		return !callerEnd.IsZero() && !legEnd.IsZero() && callerEnd.Sub(legEnd) < sameMoment
	}
	// A record that moves the caller's end must not undo what events showed.
	return with(e.caller.ended.exact, l.ended.exact) || with(e.reportedEnd, l.ended.exact)
}
