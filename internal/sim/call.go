// Package sim makes up telephone traffic and plays it to a server as webhooks.
// A script of calls is the truth; a package per provider renders it as that
// provider would report it. Simulators share no signing or parsing code with
// the adapters, so that one mistake cannot be made on both sides and cancel out.
package sim

import (
	"time"

	"callvault/internal/call"
)

// Call is what really happened on one call, whatever a provider tells of it.
// Its stages follow one another: Menu, Wait, Talk, After. Providers report whole
// seconds, so scripts should keep to them.
type Call struct {
	ID       string // the provider's id for the call, used as it stands
	Outbound bool   // the practice rang the patient
	Line     string // the practice's number
	Patient  string // the other party's number; empty when withheld

	// An inbound call waits in Queue if that is set. Otherwise it rings all of
	// Phones at once, and any answer comes from the first.
	Queue  string
	Phones []string

	Start time.Time
	Menu  time.Duration // greeting and menu
	Wait  time.Duration // queued or ringing
	Talk  time.Duration
	After time.Duration // still connected after that: a mailbox or a closing message

	Outcome call.Outcome
	Agent   string // who answered
}

// Routed reports whether it is an inbound call that reached a queue or a phone.
func (c Call) Routed() bool {
	return !c.Outbound && c.Outcome != call.Menu && c.Outcome != call.Unknown
}

// WaitStart is when the caller joined the queue or the phones began to ring.
func (c Call) WaitStart() time.Time { return c.Start.Add(c.Menu) }

// WaitEnd is when somebody answered, or the caller or the queue gave up.
func (c Call) WaitEnd() time.Time { return c.WaitStart().Add(c.Wait) }

// TalkEnd is when the conversation was over.
func (c Call) TalkEnd() time.Time { return c.WaitEnd().Add(c.Talk) }

// End is when the line went down.
func (c Call) End() time.Time { return c.TalkEnd().Add(c.After) }
