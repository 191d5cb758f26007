package telnyxsim

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"callvault/internal/sim"
)

// playedCall is one scripted call as Telnyx sees it. It never changes once played.
type playedCall struct {
	sim.Call
	account *Account
	legs    []*leg
	events  []event // in order of time
}

type leg struct {
	call        *playedCall
	part        string // "caller", "phone" or "patient"
	id, session string
	incoming    bool
	from, to    string

	began, answered, ended time.Time
	cause, source          string
}

type event struct {
	leg    *leg
	kind   string
	at     time.Time
	reason string // why a stay in a queue or a gather ended
}

func (a *Account) play(c sim.Call) *playedCall {
	s := &playedCall{Call: c, account: a}
	switch {
	case c.Outbound:
		s.outbound()
	case a.Trunk:
		s.trunk()
	default:
		s.application()
	}
	slices.SortStableFunc(s.events, func(a, b event) int { return a.at.Compare(b.at) })
	return s
}

func (s *playedCall) open(part, from, to string, at time.Time) *leg {
	l := &leg{
		call: s, part: part, id: uuid(s.ID, "leg", strconv.Itoa(len(s.legs))), session: s.ID,
		incoming: part == "caller", from: s.number(from), to: s.number(to), began: at,
	}
	s.legs = append(s.legs, l)
	l.report("call.initiated", at)
	return l
}

func (s *playedCall) number(address string) string {
	if s.account.NoPlus {
		address = strings.TrimPrefix(address, "+")
	}
	return cmp.Or(address, s.account.Withheld, "anonymous")
}

func (s *playedCall) connection() string { return cmp.Or(s.account.Connection, ConnectionID) }

func (l *leg) report(kind string, at time.Time) { l.explain(kind, at, "") }

func (l *leg) explain(kind string, at time.Time, reason string) {
	l.call.events = append(l.call.events, event{leg: l, kind: kind, at: at, reason: reason})
}

func (l *leg) answer(at time.Time) {
	l.answered = at
	l.report("call.answered", at)
}

func (l *leg) hangUp(at time.Time, cause, source string) {
	l.ended, l.cause, l.source = at, cause, source
	l.report("call.hangup", at)
}

func (l *leg) controlID() string { return "v3:" + strings.ReplaceAll(l.id, "-", "") }

func (l *leg) liveAt(t time.Time) bool { return !l.began.After(t) && l.ended.After(t) }

func (e *event) id() string { return uuid(e.leg.id, e.kind, e.reason) }
