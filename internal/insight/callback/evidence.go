package callback

// This file says what one call, taken alone, means for its caller.

import (
	"cmp"
	"time"

	"callvault/internal/call"
	"callvault/internal/insight/insightdb"
)

// phoneCall is a call, as far as call-backs need it.
type phoneCall struct {
	insightdb.CallbackCallsRow
	lastSeenWaiting bool
}

func (c *phoneCall) inbound() bool { return call.Direction(c.Direction) == call.Inbound }

// party is the number at the far end.
func (c *phoneCall) party() string {
	if c.inbound() {
		return c.FromNumber
	}
	return c.ToNumber
}

// leavesOwed reports whether the caller did not get through, and was not meant to be turned away.
func (c *phoneCall) leavesOwed() bool {
	if !c.inbound() || c.Blocked || c.Historical {
		return false
	}
	outcome := call.Outcome(c.Outcome)
	return outcome == call.Abandoned || outcome == call.Missed || outcome == call.Voicemail || c.Stranded || c.lastSeenWaiting
}

// endUnknown reports whether the caller waited, and nothing says what came of it.
func (c *phoneCall) endUnknown() bool {
	return c.inbound() && !c.pickedUp() && (call.State(c.State) == call.StateWaiting || c.Waited && call.Outcome(c.Outcome) == call.Unknown)
}

func (c *phoneCall) pickedUp() bool {
	return call.Outcome(c.Outcome) == call.Answered || call.State(c.State) == call.StateTalking
}

// connectedAt is when the call was picked up, or when it began if that is not known.
func (c *phoneCall) connectedAt() time.Time { return *cmp.Or(c.AnsweredAt, &c.StartedAt) }

// lasted is how long the two ends are known to have been connected.
func (c *phoneCall) lasted(now time.Time) time.Duration {
	switch {
	case call.State(c.State) == call.StateTalking && c.ExpiresAt != nil && now.Before(*c.ExpiresAt):
		return now.Sub(c.connectedAt())
	case c.TalkS != nil:
		return time.Duration(*c.TalkS) * time.Second
	case c.AnsweredAt != nil && c.EndedAt != nil:
		return c.EndedAt.Sub(*c.AnsweredAt)
	default:
		return 0
	}
}

// effect is the state that the call puts a waiting case in, or else why it leaves it waiting.
// It is asked only of the practice's own calls, and of inbound ones that were answered.
func (c *phoneCall) effect(on Case, now time.Time) (State, Result) {
	elsewhere := c.SiteID != on.SiteID
	switch {
	case c.inbound() && elsewhere && on.hasVoicemail():
		return Waiting, RangElsewhere
	case c.inbound():
		return GotThrough, ""
	case c.Machine:
		return Waiting, Machine
	case !c.pickedUp():
		return Waiting, Unanswered
	case c.lasted(now) < ShortestConversation:
		return Waiting, TooShort
	case elsewhere:
		return Waiting, SpokeElsewhere
	default:
		return CalledBack, ""
	}
}

func (c *phoneCall) attempt() Attempt {
	return Attempt{
		CallID: c.ID, Outcome: cmp.Or(call.Outcome(c.Outcome), call.Unknown), Stranded: c.Stranded, Line: c.ToNumber, Queue: c.Queue,
		StartedAt: c.StartedAt, EndedAt: *cmp.Or(c.EndedAt, &c.StartedAt), SourceID: c.SourceID, SiteID: c.SiteID, WaitS: c.WaitS,
	}
}
