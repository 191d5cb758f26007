package call

import "time"

// marks is what decides, beside its outcome, whether a call leaves somebody owed a call.
type marks struct{ blocked, stranded, machine bool }

func (m *marks) note(f Fact) {
	m.blocked, m.stranded, m.machine = m.blocked || f.Blocked, m.stranded || f.Stranded, m.machine || f.Machine
}

// apply marks an ended call, as far as its direction and outcome allow.
func (m marks) apply(c *Call) {
	inbound := c.Direction == Inbound
	c.Stranded = m.stranded && inbound && c.Outcome == Answered
	c.Machine = m.machine && c.Direction == Outbound
	// One person may block a caller whom a colleague then answers, or who leaves a message.
	if c.Blocked = m.blocked && inbound && c.Outcome != Answered && c.Outcome != Voicemail; c.Blocked {
		c.Outcome = Missed
	}
}

// leftInTransfer reports whether the caller outlasted every conversation, and
// was last being put through to a queue or phone that did not answer.
func (e *evidence) leftInTransfer() bool {
	var lastAnswer, lastGoodbye time.Time
	for _, l := range e.attempts {
		if !l.person() || l.role == Queue && l.pickedUp.exact.IsZero() {
			continue
		}
		if l.pickedUp.exact.IsZero() {
			return false // It may be the one that the caller was put through to.
		}
		lastAnswer = latest(lastAnswer, l.pickedUp.exact)
		if l.role == Phone {
			if l.ended.exact.IsZero() {
				return false
			}
			lastGoodbye = latest(lastGoodbye, l.ended.exact)
		}
	}
	if lastGoodbye.IsZero() {
		return false
	}
	return e.anyAttempt(func(l *leg) bool {
		// Phones that rang together with the one that answered are no transfer.
		return l.failed() && l.rang.exact.Sub(lastAnswer) > together && l.ended.exact.Sub(lastGoodbye) > together
	})
}
