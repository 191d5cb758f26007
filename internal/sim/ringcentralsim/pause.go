package ringcentralsim

import (
	"time"

	"callvault/internal/call"
	"callvault/internal/sim"
)

// Pause says how an answered call spends the time that its script has After the talk.
// The call's wait, talk and whole length stay as scripted.
type Pause string

// The pauses. Without one, the time is a closing message. Only inbound calls are parked.
const (
	OnHold          Pause = "hold"      // half way through the talk
	ParkAndPickUp   Pause = "park"      // half way through, until a colleague dials the parking place
	ForgottenOnPark Pause = "forgotten" // after the talk, until the caller hangs up
)

const parkingPlace = "*801"

// pauseOf returns a call's pause, if it has one, and when that begins and ends.
func (a Account) pauseOf(c *sim.Call) (pause Pause, from, to time.Time) {
	switch {
	case c.Outcome != call.Answered || c.After == 0 || c.Outbound && a.Pause != OnHold:
		return "", from, to
	case a.Pause == ForgottenOnPark:
		from = c.TalkEnd()
	default:
		from = c.WaitEnd().Add((c.Talk / 2).Truncate(time.Second))
	}
	return a.Pause, from, from.Add(c.After)
}

// hangUp is when whoever answered leaves the call.
func (a Account) hangUp(c *sim.Call) time.Time {
	switch pause, from, _ := a.pauseOf(c); pause {
	case OnHold:
		return c.End()
	case ParkAndPickUp, ForgottenOnPark:
		return from
	}
	return c.TalkEnd()
}

// talks gives our own party its part in a conversation that it has just joined.
func (a Account) talks(c *sim.Call, p *party) {
	end := change{at: a.hangUp(c), code: "Disconnected"}
	switch pause, from, to := a.pauseOf(c); pause {
	case OnHold:
		p.does(from, "Hold").does(to, "Answered")
	case ParkAndPickUp, ForgottenOnPark:
		end.reason = "CallPark"
	}
	p.changes = append(p.changes, end)
}

// leaves gives an outside caller's party its last changes.
func (a Account) leaves(c *sim.Call, p *party) {
	pause, from, to := a.pauseOf(c)
	if pause == ParkAndPickUp || pause == ForgottenOnPark {
		p.does(from, "Parked")
	}
	if pause == ParkAndPickUp {
		p.changes = append(p.changes, change{at: to, code: "Gone", reason: "Pickup", peer: a.pickUp(c)})
		return
	}
	if p.does(c.End(), "Disconnected"); a.DisconnectsTwice {
		p.does(c.End(), "Disconnected")
	}
}

// pickUp is the session in which a colleague dials the parking place. It does not name the call that it picks up.
func (a Account) pickUp(c *sim.Call) *session {
	_, _, to := a.pauseOf(c)
	s := a.newSession(c)
	s.id, s.legacy, s.start = c.ID+"z3", s.legacy+9000, to
	s.join(colleague(c), at(colleague(c), c.Line), &endpoint{Number: parkingPlace}).does(to, "Setup").does(to, "Answered").does(c.End(), "Disconnected")
	return s
}

func colleague(c *sim.Call) extension { return extension{userType, "Back office " + c.Line} }

func (o Options) pickUpLeg(c *sim.Call) leg {
	_, _, to := o.pauseOf(c)
	l := o.leg(colleague(c), to, c.End(), "Call connected", at(colleague(c), c.Line), &endpoint{Number: parkingPlace})
	l.Direction, l.Action, l.LegType = "Outbound", "VoIP Call", "Pickup"
	return l
}
