package call

import (
	"slices"
	"time"
)

const (
	// A receipt further than this from the call's own times says nothing about it.
	longestCall = 12 * time.Hour

	// WaitingExpiry is how long after its last event a waiting call still counts as live.
	WaitingExpiry = time.Hour
	talkingExpiry = 4 * time.Hour
)

// setTimes fills in the call's times and durations. Its state must be set.
func (e *evidence) setTimes(c *Call) {
	c.StartedAt = e.start()
	last := e.resolveMoments(c.StartedAt)
	unanchored := e.placeUntimedQueues(c.StartedAt)

	people := e.answeredLegs()
	for _, l := range people {
		c.AnsweredAt = earliest(c.AnsweredAt, l.pickedUp.at)
	}
	for _, l := range e.waits() {
		if l.rang.happened {
			c.WaitingSince = earliest(c.WaitingSince, e.waitStart(l))
		}
	}

	switch c.State {
	case StateEnded:
		c.EndedAt = e.end(c, last)
		// If all that we know is the end, the call did not last no time.
		if c.EndedAt.After(c.StartedAt) || e.caller.lasted != nil || e.caller.began.happened || !e.onlyCallerLeg() {
			c.TotalS = between(c.StartedAt, c.EndedAt)
		}
		c.TalkS = talk(people, e.caller.holds, c)
		// Nor did it, if the time of its end could not be used.
		if e.timeUnused && !c.EndedAt.After(latest(c.StartedAt, c.AnsweredAt)) {
			if c.TotalS = nil; len(people) > 0 {
				c.TalkS = nil
			}
		}
	case StateTalking:
		c.ExpiresAt = last.Add(talkingExpiry)
	case StateWaiting:
		c.WaitingSince = latest(c.WaitingSince, c.StartedAt)
		fallthrough
	case StateMenu:
		c.ExpiresAt = last.Add(WaitingExpiry)
	}

	switch {
	case len(people) > 0:
		c.WaitS = between(c.WaitingSince, c.AnsweredAt)
	case c.State == StateEnded && c.Outcome != Unknown:
		c.WaitS = between(c.WaitingSince, e.waitEnd(c))
	}
	// A greeting of unknown length came before the queue, so what is left after the wait is not all talk.
	if unanchored && c.State == StateEnded {
		c.AnsweredAt, c.TalkS = time.Time{}, statedTalk(people)
	}
}

// start prefers the provider's times, then receipts of things reported as they
// happened, and only then the first receipt of anything.
func (e *evidence) start() time.Time {
	if !e.caller.began.recorded.IsZero() {
		return e.caller.began.exact
	}
	var stated, guessed, seen time.Time
	for _, f := range e.facts {
		before := max(Duration(f.Waited), Duration(f.Lasted))
		switch {
		case f.At.IsZero():
			seen = earliest(seen, f.Seen.Add(-before))
		case f.Guessed:
			guessed = earliest(guessed, f.At.Add(-before))
		default:
			stated = earliest(stated, f.At.Add(-before))
		}
	}
	callerDated := !earliest(e.caller.began.exact, e.caller.rang.exact).IsZero() || e.caller.lasted != nil && !e.caller.ended.exact.IsZero()
	switch {
	case callerDated, stated.Sub(guessed) > longestCall && !stated.IsZero():
		return stated
	case stated.IsZero() && guessed.IsZero():
		return seen
	}
	return earliest(stated, guessed)
}

// resolveMoments picks each moment's time, and returns the call's last sign of life.
func (e *evidence) resolveMoments(start time.Time) (last time.Time) {
	limit := e.caller.ended.exact
	if limit.IsZero() {
		limit = start.Add(longestCall)
	}
	fits := func(t time.Time) bool { return !t.Before(start) && !t.After(limit) }

	moments := []*moment{&e.message}
	for _, l := range e.legs() {
		moments = append(moments, l.moments()...)
	}
	for _, m := range moments {
		if m.at = m.exact; m.at.IsZero() && fits(m.guess) {
			m.at = m.guess
		}
	}
	last = start
	for _, f := range e.facts {
		if !f.Guessed || fits(f.At) {
			last = latest(last, f.At)
		}
	}
	return last
}

// placeUntimedQueues lays stays that are known only by their length end to end,
// so that the wait comes out as the provider stated it, whatever the receipts say.
// It reports whether the call's answer then rests on nothing but the call's start.
func (e *evidence) placeUntimedQueues(start time.Time) (unanchored bool) {
	isDated := func(l *leg) bool { return l.role == Queue && !l.rang.exact.IsZero() }
	anyDated, anyDatedKept := e.anyAttempt(isDated), e.anyAttempt(func(l *leg) bool { return isDated(l) && !l.passedOn() })
	var stays []*leg
	var total time.Duration
	for _, l := range slices.Backward(e.queues()) {
		switch {
		case !l.rang.exact.IsZero():
		case anyDatedKept, anyDated && l.passedOn():
			// The same stay, told again by a second system without times.
			l.rang.at, l.pickedUp.at, l.ended.at = time.Time{}, time.Time{}, time.Time{}
		case l.waited != nil:
			stays, total = append(stays, l), total+Duration(l.waited)
		}
	}
	if len(stays) == 0 {
		return false
	}

	var letGo time.Time // by the last queue or phone that has times
	for _, l := range e.attempts {
		if l.failed() {
			letGo = latest(letGo, l.ended.exact)
		}
	}
	last, end, answer := stays[len(stays)-1], e.caller.ended.exact, e.firstExactAnswer()
	unanchored = last.answeredByPerson() && stays[0].rang.at.IsZero() && letGo.IsZero() &&
		!slices.ContainsFunc(e.answeredLegs(), func(l *leg) bool { return !l.pickedUp.at.IsZero() })
	at := latest(stays[0].rang.at, start)
	if !last.passedOn() && !letGo.IsZero() {
		at = letGo
	}
	switch {
	case last.answeredByPerson() && !answer.IsZero():
		at = answer.Add(-total)
	case !end.IsZero() && (last.cause == HungUp || at.Add(total).After(end)):
		at = end.Add(-total)
	}
	for _, l := range stays {
		l.rang.at, at = at, at.Add(Duration(l.waited))
		if l.answeredByPerson() {
			l.pickedUp.at = at
		} else {
			l.ended.at = at
		}
	}
	return unanchored
}

func (e *evidence) firstExactAnswer() (first time.Time) {
	for _, l := range e.answeredLegs() {
		first = earliest(first, l.pickedUp.exact)
	}
	return first
}

// The caller's own leg may begin in a menu, so only its ringing is wait.
func (e *evidence) waitStart(l *leg) time.Time {
	if l.role == Caller {
		return l.rang.at
	}
	return l.since()
}

// waitEnd is when the last queue or phone let go of an unanswered caller.
func (e *evidence) waitEnd(c *Call) time.Time {
	// A queue with its own mailbox holds the caller to the end, so only the message's time could tell.
	if e.message.happened && e.message.at.IsZero() && e.anyAttempt(func(l *leg) bool { return l.role == Queue && e.endedWithCaller(l) }) {
		return time.Time{}
	}
	var last time.Time
	for _, l := range e.waits() {
		last = latest(last, l.ended.at)
	}
	if c.Outcome == Abandoned && !e.caller.ended.exact.IsZero() {
		last = latest(last, c.EndedAt)
	}
	if last.IsZero() {
		return e.message.at
	}
	return earliest(earliest(last, e.message.at), c.EndedAt)
}

func (e *evidence) end(c *Call, last time.Time) time.Time {
	if !e.caller.ended.exact.IsZero() {
		return e.caller.ended.exact
	}
	end := latest(c.StartedAt, c.AnsweredAt)
	for _, l := range e.attempts {
		end = latest(end, l.ended.at)
	}
	if end.Equal(latest(c.StartedAt, c.AnsweredAt)) {
		end = latest(end, last)
	}
	return end
}

func between(from, to time.Time) *int32 {
	if from.IsZero() || to.IsZero() {
		return nil
	}
	return wholeSeconds(to.Sub(from))
}

// wholeSeconds caps at a year, so that no run of timestamps can overflow.
func wholeSeconds(d time.Duration) *int32 {
	return Seconds(int32(min(max(d, 0), 365*24*time.Hour).Round(time.Second) / time.Second))
}
