package call

import (
	"cmp"
	"slices"
)

// forgetUnseenEnd takes back what rests on an end that nobody saw, whose time is only the leg's last sign of life.
func (e *evidence) forgetUnseenEnd(c *Call) {
	unseen := func(role Role) bool {
		return slices.ContainsFunc(e.facts, func(f Fact) bool { return f.Gap && f.Kind == Ended && f.Role == role })
	}
	if c.Outcome == Answered && unseen(Phone) {
		c.TalkS = nil
	}
	if !unseen(Caller) {
		return
	}
	c.TotalS, c.Stranded = nil, false
	if c.Outcome != Answered && c.Outcome != Voicemail {
		c.Outcome, c.WaitS = Unknown, nil
	}
	if c.Outcome != Voicemail {
		c.TalkS = nil
	}
}

// isPart reports whether a row was sent as its log was written, and is not the record that closes the call.
func (l *Log) isPart() bool { return len(l.Stages) > 0 && !l.Settled }

// correctedBy returns a finished call of which some events were missed, with what its logs know better.
func (c Call) correctedBy(logged Call) Call {
	switch {
	case logged.Outcome == Unknown, logged.Outcome == Menu && c.Outcome != Unknown:
		return c
	case c.Outcome == Answered && logged.Outcome != Answered:
		return c
	case !logged.Settled && c.Outcome != Unknown && (logged.Outcome != Answered || c.Outcome == Voicemail):
		return c // A queue does not see what happened after it.
	}
	if logged.Outcome == c.Outcome {
		// Only the events show a caller left stranded.
		logged.Stranded, logged.Inferred = c.Stranded, c.Inferred
		logged.Queue, logged.Agent = cmp.Or(logged.Queue, c.Queue), cmp.Or(logged.Agent, c.Agent)
	}
	if !logged.Settled && c.TotalS != nil || logged.EndedAt.IsZero() {
		logged.EndedAt, logged.TotalS = c.EndedAt, c.TotalS
	}
	if logged.WaitingSince.IsZero() && logged.Outcome != Menu {
		logged.WaitingSince = c.WaitingSince
	}
	if c.Direction == logged.Direction {
		logged.From, logged.To = cmp.Or(c.From, logged.From), cmp.Or(c.To, logged.To)
	}
	return logged
}
