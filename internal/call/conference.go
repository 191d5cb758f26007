package call

import (
	"cmp"
	"slices"
	"time"
)

// The kinds of fact that only a conference has. Its holds are Held and Connected. A fact
// that names a Conference says nothing until Join has set it beside the other members'.
const (
	// Entered: the leg joined the conference.
	Entered Kind = "entered"
	// Left: the leg left it.
	Left Kind = "left"
	// Unheard: the leg belongs to the conference but cannot be heard in it: it never picked up, or only coaches.
	Unheard Kind = "unheard"
)

// span is a stretch of time between two facts. A time is zero where it is not known, or has not come.
type span struct {
	from, to Fact
	over     bool
}

// stay is one time in a conference.
type stay struct {
	span
	conference string
}

// side is the part that a conference's member plays.
type side int

const (
	undecided  side = iota // nothing is known of it but the conference's events, or it called in from our own number
	calling                // it called in from outside
	dialledOut             // we rang it, and it is not known for one of our phones
	staff
)

// member is a leg that was in a conference, with all of its stays and holds.
type member struct {
	part  *part
	id    string
	own   *leg // what its other facts say
	side  side
	stays []stay
	holds []span
	// conferences includes those in which it was never heard.
	conferences []string
	// presumed marks one who is taken for staff only by the way that it entered.
	presumed bool
}

// Within one second, a member's facts are read in this order.
var conferenceOrder = []Kind{Unheard, Entered, Held, Connected, Left}

func membersOf(parts []*part) (members []*member) {
	// Twilio's conference events do not name the call that a dialled leg belongs to.
	owners := map[string]*part{}
	for _, p := range parts {
		for id := range p.phones {
			owners[id] = cmp.Or(owners[id], p)
		}
	}
	for _, p := range parts {
		if !InConference(p.reported) {
			continue
		}
		facts := withoutImplausibleTimes(slices.SortedFunc(slices.Values(p.reported), compareFacts))
		facts = slices.DeleteFunc(facts, func(f Fact) bool { return !isOfConference(f) || isOfPickUp(f) })
		for i, f := range facts {
			facts[i].At, facts[i].Guessed = f.exact(), false
		}
		slices.SortFunc(facts, func(a, b Fact) int {
			return cmp.Or(
				cmp.Compare(a.Leg, b.Leg), compareTimes(a.At, b.At),
				slices.Index(conferenceOrder, a.Kind)-slices.Index(conferenceOrder, b.Kind),
				cmp.Compare(a.Conference, b.Conference), cmp.Compare(b.Cause, a.Cause), cmp.Compare(b.Entry, a.Entry),
				a.Seen.Compare(b.Seen), compareFacts(a, b),
			)
		})
		var m *member
		for _, f := range facts {
			if m == nil || m.id != f.Leg {
				m = &member{part: p, id: f.Leg}
				if len(p.resolved) == 0 {
					m.part = cmp.Or(owners[f.Leg], p)
				}
				members = append(members, m)
			}
			m.note(f)
		}
	}
	for _, m := range members {
		m.identify()
		m.fillStays()
	}
	return members
}

// note takes a member's facts in order of time.
func (m *member) note(f Fact) {
	if !slices.Contains(m.conferences, f.Conference) {
		m.conferences = append(m.conferences, f.Conference)
	}
	var last *stay
	for i := range m.stays {
		if m.stays[i].conference == f.Conference {
			last = &m.stays[i]
		}
	}
	onHold := len(m.holds) > 0 && !m.holds[len(m.holds)-1].over
	switch {
	case f.Kind == Entered && (last == nil || last.over):
		m.stays = append(m.stays, stay{span{from: f}, f.Conference})
	case f.Kind == Left && last == nil:
		lost := f
		lost.At = time.Time{}
		m.stays = append(m.stays, stay{span{lost, f, true}, f.Conference})
	case f.Kind == Left && (!last.over || f.At.After(last.to.At)):
		last.to, last.over = f, true
	case f.Kind == Held && !onHold && !f.At.IsZero():
		m.holds = append(m.holds, span{from: f})
	}
	if onHold && (f.Kind == Connected || f.Kind == Left) {
		m.holds[len(m.holds)-1].to, m.holds[len(m.holds)-1].over = f, true
	}
}

func (m *member) identify() {
	p := m.part
	at := p.alone.StartedAt
	m.own = cmp.Or(p.phones[m.id], &p.caller)
	switch {
	case len(p.resolved) == 0:
	case m.own == &p.caller && p.callerLeg != "" && p.callerLeg != m.id:
		m.side, m.own = staff, &leg{}
	case m.own == &p.caller && p.alone.Direction == Inbound:
		if !isStaffAddress(m.own.from, at, p.sites) {
			m.side = calling
		}
	case m.own != &p.caller && p.alone.Direction == Outbound && !isStaffAddress(m.own.to, at, p.sites):
		m.side = dialledOut
	default:
		m.side = staff
	}
}

// fillStays makes up for a lost event from what the leg itself reported.
func (m *member) fillStays() {
	if m.own.role == Phone && m.own.failed() && !m.own.taken() {
		m.stays = nil // It was added while it rang, and never picked up.
	}
	for i := range m.stays {
		s := &m.stays[i]
		if s.from.At.IsZero() && m.own.role == Phone {
			s.from.At = m.own.takenAt()
		}
		if !s.over && m.own.ended.happened {
			s.to, s.over = s.from, true
			s.to.At, s.to.Cause = m.own.ended.exact, ""
		}
	}
}

// with returns the time that two stays had together.
func (s stay) with(other stay) (both span, met bool) {
	both = s.span
	if other.from.At.After(s.from.At) {
		both.from = other.from
	}
	if other.over && (!s.over || compareTimes(other.to.At, s.to.At) < 0) {
		both.to, both.over = other.to, true
	}
	return both, s.conference == other.conference && both.lasts()
}

func (s span) lasts() bool { return s.to.At.IsZero() || s.from.At.Before(s.to.At) }

func (s span) covers(t time.Time) bool {
	return !t.Before(s.from.At) && (s.to.At.IsZero() || t.Before(s.to.At))
}

func (m *member) met(other *member) bool {
	return slices.ContainsFunc(m.stays, func(s stay) bool {
		return slices.ContainsFunc(other.stays, func(theirs stay) bool {
			_, met := s.with(theirs)
			return met
		})
	})
}

func (m *member) enteredAt() (first time.Time) {
	for _, s := range m.stays {
		first = earliest(first, s.from.At)
	}
	return first
}
