package call

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// conferenceMembers lists the members of each conference.
type conferenceMembers map[string][]*member

// beside lists those on one side who shared a conference with m.
func (r conferenceMembers) beside(m *member, s side) (others []*member) {
	for _, conference := range m.conferences {
		for _, other := range r[conference] {
			if other != m && other.side == s && !slices.Contains(others, other) {
				others = append(others, other)
			}
		}
	}
	return others
}

// joinConferences rewrites each caller's time in a conference as a wait in a queue and
// the phones that answered it. It returns the links of the desks that were dialled in.
func joinConferences(parts []*part) (desks []Link) {
	members, r := membersOf(parts), conferenceMembers{}
	slices.SortStableFunc(members, func(a, b *member) int { return compareTimes(a.enteredAt(), b.enteredAt()) })
	for _, m := range members {
		for _, conference := range m.conferences {
			r[conference] = append(r[conference], m)
		}
	}
	r.findModerators(members)
	// Twilio may say who a leg is only at its end. Until then, whoever finds no caller there is the caller.
	for _, m := range members {
		if m.side != undecided {
			continue
		}
		if m.side = staff; len(m.stays) > 0 && !slices.ContainsFunc(r.beside(m, calling), m.met) {
			m.side = calling
		}
	}
	for _, m := range members {
		if m.side == dialledOut && len(r.beside(m, calling)) > 0 {
			m.side = staff
		}
	}

	for _, m := range members {
		switch m.side {
		case calling:
			m.addInboundFacts(r.beside(m, staff))
		case dialledOut:
			m.addOutboundFacts(r.beside(m, staff))
		default:
			if link, ok := m.part.phoneLink(m.own); ok && link.Kind == LinkDesk && m.own.role == Phone && len(r.beside(m, calling)) > 0 {
				desks = append(desks, link)
			}
		}
	}
	absorbStaff(members)
	return desks
}

// absorbStaff leaves no call under an id that holds nothing but staff's legs in conferences.
func absorbStaff(members []*member) {
	staffLegs := map[*part][]*leg{}
	for _, m := range members {
		if m.side == staff {
			staffLegs[m.part] = append(staffLegs[m.part], m.own)
		}
	}
	for p, legs := range staffLegs {
		p.absorbed = p.alone.Direction != Inbound || slices.Contains(legs, &p.caller)
		for _, l := range p.phones {
			if !slices.Contains(legs, l) && !isStaffAddress(l.to, p.alone.StartedAt, p.sites) {
				p.absorbed = false
			}
		}
	}
}

// absorbUnansweredDesks finds the desks that were rung for a caller and never put through. Nothing
// ties such a leg to its caller, but the same address is put through to callers before or after.
func absorbUnansweredDesks(parts []*part, desks []Link) {
	for _, p := range parts {
		for _, l := range p.phones {
			if link, ok := p.phoneLink(l); ok && slices.ContainsFunc(desks, link.Meets) {
				p.absorbed = true
			}
		}
	}
}

func (m *member) addInboundFacts(desks []*member) {
	p, times := m.part, map[*member]int{}
	for n, s := range m.stays {
		if len(p.resolved) == 0 {
			p.add(s.from, Fact{Kind: Began, Role: Caller, Leg: m.id, Direction: Inbound})
		}
		var answer *Fact
		for _, desk := range desks {
			for _, theirs := range desk.stays {
				both, met := m.timeWith(s, theirs)
				if !met {
					continue
				}
				m.addDeskLeg(desk, both, times[desk])
				if times[desk]++; !desk.own.screened && (answer == nil || compareTimes(both.from.At, answer.At) < 0) {
					answer = &both.from
				}
			}
		}
		queue := Fact{Kind: Ringing, Role: Queue, Leg: QueueLeg(fmt.Sprint("conference ", n)), At: s.from.At}
		p.add(s.from, queue)
		switch queue.Kind = Ended; {
		case answer != nil:
			queue.At = answer.At
			p.add(*answer, queue)
		case s.over:
			queue.At, queue.Cause = s.to.At, cmp.Or(s.to.Cause, CutOff)
			p.add(s.to, queue)
		}
	}
	// TaskRouter tells of the same conversation as a reservation, and nothing of its holds.
	for _, id := range p.phoneIDs() {
		if l := p.phones[id]; l.certain && !slices.ContainsFunc(desks, func(desk *member) bool { return desk.own == l }) {
			p.addHolds(id, span{from: Fact{At: l.takenAt()}, to: Fact{At: l.ended.exact}}, m.holds)
		}
	}
}

// timeWith is the time that a caller had with a desk. One who is on hold when the desk comes goes on waiting.
func (m *member) timeWith(own, theirs stay) (span, bool) {
	both, met := own.with(theirs)
	for _, h := range m.holds {
		if h.covers(both.from.At) {
			both.from, met = h.to, met && h.over
		}
	}
	return both, met && both.lasts()
}

// addDeskLeg adds a desk's time with the caller as a phone's leg. The desk's own leg may outlast many callers.
func (m *member) addDeskLeg(desk *member, both span, timesBefore int) {
	f := Fact{Kind: Connected, Role: Phone, Leg: desk.id, At: both.from.At, Agent: desk.own.agent}
	if timesBefore > 0 {
		f.Leg = fmt.Sprint(desk.id, "#", timesBefore)
	}
	switch {
	case desk.own.role == Phone:
		f.To = desk.own.to
	case desk.presumed:
		// Its number is left out, in case it is a patient's after all.
	default:
		f.Agent = cmp.Or(f.Agent, desk.own.from)
	}
	switch {
	case desk.own.screened:
		f.Kind = Screened
	case len(desk.part.resolved) == 0, desk.presumed:
		f.Kind = PickedUp // It may yet turn out to be another caller.
	}
	m.part.add(both.from, f)
	if f.Kind != Screened {
		m.part.addHolds(f.Leg, both, m.holds)
	}
	if both.over {
		f.Kind, f.At = Ended, both.to.At
		m.part.add(both.to, f)
	}
}

func (m *member) addOutboundFacts(desks []*member) {
	m.part.addHolds(m.id, span{}, m.holds)
	if len(desks) == 0 || m.part.caller.role != "" || desks[0].part == m.part || len(desks[0].stays) == 0 {
		return
	}
	desk := desks[0].own
	m.part.add(desks[0].stays[0].from, Fact{Kind: Began, Role: Caller, Direction: Outbound, Agent: cmp.Or(desk.agent, desk.to, desk.from)})
}

// addHolds puts on a phone's leg the holds that began during its conversation.
func (p *part) addHolds(id string, during span, holds []span) {
	add := func(origin Fact, kind Kind, at time.Time) {
		p.add(origin, Fact{Kind: kind, Role: Phone, Leg: id, At: at})
	}
	for _, h := range holds {
		if !during.covers(h.from.At) || !h.lasts() {
			continue
		}
		if add(h.from, Held, h.from.At); h.to.Kind == Connected && during.covers(h.to.At) {
			add(h.to, Connected, h.to.At)
		}
	}
}
