package ringcentralsim

import (
	"time"

	"callvault/internal/call"
	"callvault/internal/sim"
)

// systemDelay is how long the phone system takes to answer a caller, or to start ringing.
const systemDelay = 100 * time.Millisecond

// session is one telephony session: its parties, and all that happens to them.
type session struct {
	id      string
	legacy  uint64 // its sessionId
	origin  string
	start   time.Time
	parties []*party
	// noReasons drops the reasons of the parties' changes.
	noReasons bool
}

type party struct {
	owner    extension
	from, to *endpoint
	member   bool // rung by a queue
	changes  []change
}

type endpoint struct {
	Number    string `json:"phoneNumber,omitempty"`
	Name      string `json:"name,omitempty"`
	Extension string `json:"extensionId,omitempty"`
	Digits    string `json:"extensionNumber,omitempty"`
}

type change struct {
	at           time.Time
	code, reason string
	missed       bool
	peer         *session // that the party has gone to
}

func (s *session) join(owner extension, from, to *endpoint) *party {
	p := &party{owner: owner, from: from, to: to}
	s.parties = append(s.parties, p)
	return p
}

func (p *party) does(at time.Time, code string) *party {
	p.changes = append(p.changes, change{at: at, code: code})
	return p
}

func (p *party) misses(at time.Time, reason string) {
	p.changes = append(p.changes, change{at: at, code: "Disconnected", reason: reason, missed: true})
}

func at(e extension, number string) *endpoint {
	return &endpoint{Number: number, Name: e.name, Extension: e.id()}
}

// soonAfter is a moment after t, but never after limit.
func soonAfter(t, limit time.Time) time.Time { return t.Add(min(systemDelay, limit.Sub(t))) }

func (a Account) newSession(c *sim.Call) *session {
	return &session{id: c.ID, legacy: 1e14 + digest(c.ID)%1e10*1e4, origin: "Call", start: c.Start, noReasons: a.NoReasons}
}

// sessions returns the call's own session, and then the second one of a RingOut or of a pick-up from park.
func (a Account) sessions(c *sim.Call) []*session {
	switch pause, _, _ := a.pauseOf(c); {
	case pause == ParkAndPickUp:
		return []*session{a.inbound(c), a.pickUp(c)}
	case !c.Outbound:
		return []*session{a.inbound(c)}
	case a.RingOut:
		return []*session{a.outbound(c), a.ringBack(c)}
	}
	return []*session{a.outbound(c)}
}

func (a Account) patient(c *sim.Call) *endpoint {
	switch {
	case c.Patient != "":
		return &endpoint{Number: c.Patient}
	case a.NamesWithheld:
		return &endpoint{Name: "Anonymous"}
	}
	return nil
}

// greeted reports whether an inbound call passes through a menu.
func greeted(c *sim.Call) bool {
	return c.Outcome == call.Menu || c.Menu > 0 && c.Outcome != call.Unknown
}

func (a Account) inbound(c *sim.Call) *session {
	s, from := a.newSession(c), a.patient(c)
	caller := s.join(extension{}, from, &endpoint{Number: c.Line}).does(c.Start, "Setup")
	if c.Outcome != call.Unknown {
		caller.does(soonAfter(c.Start, c.End()), "Answered")
	}
	a.leaves(c, caller)
	if greeted(c) {
		left := c.WaitStart()
		if !c.Routed() {
			left = c.End()
		}
		s.join(menuOf(c.Line), from, at(menuOf(c.Line), c.Line)).does(c.Start, "Setup").does(left, "Disconnected")
	}
	if !c.Routed() {
		return s
	}

	queue := extension{queueType, c.Queue}
	if c.Queue != "" {
		a.queues(c, s.join(queue, from, at(queue, c.Line)))
	}
	for i, person := range a.rung(c) {
		p := s.join(person, from, at(person, c.Line))
		if p.member = c.Queue != ""; p.member {
			p.to = at(queue, c.Line)
		} else {
			p.does(c.WaitStart(), "Setup")
		}
		a.rings(c, p, i == 0)
	}
	return s
}

func (a Account) queues(c *sim.Call, p *party) {
	holding := "Proceeding"
	if a.QueueAnswers {
		holding = "Answered"
	}
	p.does(c.WaitStart(), "Setup").does(c.WaitStart(), holding)
	switch c.Outcome {
	case call.Answered:
		p.changes = append(p.changes, change{at: c.WaitEnd(), code: "Disconnected", reason: "AgentAnswered"})
	case call.Voicemail:
		p.does(c.WaitEnd(), "Voicemail").misses(c.End(), "")
	case call.Missed:
		p.misses(c.WaitEnd(), "Timeout")
	default:
		p.misses(c.WaitEnd(), "")
	}
}

func (a Account) rings(c *sim.Call, p *party, first bool) {
	p.does(c.WaitStart(), "Proceeding")
	switch {
	case c.Outcome == call.Answered && first:
		a.talks(c, p.does(c.WaitEnd(), "Answered"))
	case c.Outcome == call.Voicemail && first && !p.member:
		p.does(c.WaitEnd(), "Voicemail").misses(c.End(), "")
	case c.Outcome == call.Missed:
		p.misses(c.WaitEnd(), "NoAnswer")
	case c.Outcome != call.Abandoned && p.member:
		p.misses(c.WaitEnd(), "AgentDropped")
	default:
		p.misses(c.WaitEnd(), "")
	}
}

func (a Account) outbound(c *sim.Call) *session {
	s, from, to := a.newSession(c), at(dialler(c), c.Line), &endpoint{Number: c.Patient}
	if a.RingOut {
		s.origin = "RingOut"
	}
	ours := s.join(dialler(c), from, to).does(c.Start, "Setup").does(soonAfter(c.WaitStart(), c.WaitEnd()), "Proceeding")
	theirs := s.join(extension{}, from, to).does(c.WaitStart(), "Proceeding")
	if c.Outcome == call.Answered {
		ours.does(c.WaitEnd(), "Answered")
		theirs.does(c.WaitEnd(), "Answered").does(a.hangUp(c), "Disconnected")
	} else {
		theirs.misses(c.WaitEnd(), "NoAnswer")
	}
	if pause, _, _ := a.pauseOf(c); pause == OnHold {
		a.talks(c, ours)
	} else {
		ours.does(c.End(), "Disconnected")
	}
	return s
}

// ringBack is the session in which click-to-call rings its own user, as if the patient had called.
func (a Account) ringBack(c *sim.Call) *session {
	s, from, to := a.newSession(c), &endpoint{Number: c.Patient}, at(dialler(c), c.Line)
	s.id, s.legacy, s.origin = c.ID+"z2", s.legacy+1000*(1+digest(c.ID)%4), "RingOut"
	s.join(extension{}, from, to).does(c.Start, "Setup").does(c.End(), "Disconnected")
	s.join(dialler(c), from, to).does(soonAfter(c.Start, c.End()), "Answered").does(c.End(), "Disconnected")
	return s
}
