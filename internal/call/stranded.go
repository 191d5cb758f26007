package call

import (
	"cmp"
	"time"
)

// callerStranded reports whether the caller outlasted every conversation, and was last
// parked, or being put through to a queue or phone that did not answer.
func (e *evidence) callerStranded() bool {
	if e.caller.cause == Moved || e.parkedAt.IsZero() && len(e.attempts) < 2 && !e.message.happened {
		return false
	}
	last := e.lastConversation()
	switch {
	case last.answer.IsZero():
		return false
	case e.parkedAt.After(last.answer):
		return last.talkEnd.Sub(e.parkedAt) < sameMoment // Whoever parked it may have gone back to it.
	case last.talkEnd.IsZero():
		return false
	case last.moved && e.message.exact.After(last.answer):
		return true
	}
	return e.anyAttempt(func(l *leg) bool {
		// Phones that rang together with the one that answered are no transfer.
		untaken := !l.answeredByPerson() && (!l.accepted.happened || l.screened) && l.rang.exact.Sub(last.answer) > sameMoment
		return untaken && earliest(l.ended.exact, e.caller.ended.exact).Sub(last.talkEnd) > sameMoment
	})
}

// conversation is when the caller was last answered and last spoken to. Each is zero if the evidence leaves it open.
type conversation struct {
	answer, talkEnd time.Time
	moved           bool // the phone that answered passed the call on
}

func (e *evidence) lastConversation() (last conversation) {
	who := func(l *leg) string { return cmp.Or(l.extension, l.to) }
	timed, open := map[string]bool{"": true}, false
	for _, l := range e.attempts {
		if !l.answeredByPerson() || l.pickedUp.exact.IsZero() {
			continue
		}
		timed[who(l)], last.answer = true, latest(last.answer, l.pickedUp.exact)
		if l.role != Phone {
			continue
		}
		goodbye := l.ended.exact
		if l.onHold() {
			goodbye = l.holds[len(l.holds)-1].from
		}
		if open = open || goodbye.IsZero(); goodbye.After(last.talkEnd) {
			last.talkEnd, last.moved = goodbye, l.cause == Moved
		}
	}
	// An answer with no time is one that we know of, told again, unless it was by someone else.
	if e.anyAttempt(func(l *leg) bool { return l.role == Phone && l.answeredByPerson() && !timed[who(l)] }) {
		return conversation{}
	}
	if open {
		last.talkEnd = time.Time{}
	}
	return last
}
