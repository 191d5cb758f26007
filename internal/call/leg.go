package call

import (
	"cmp"
	"slices"
	"time"
)

// moment is when something happened to a leg. Of several reports the earliest stands.
type moment struct {
	happened bool
	exact    time.Time // as the provider stated it
	guess    time.Time // from our time of receipt
	at       time.Time // what the record uses: exact, or else a guess that fits the call
}

func (m *moment) note(f Fact, secondsBefore *int32) {
	m.happened = true
	if f.At.IsZero() {
		return
	}
	t := f.At.Add(-duration(secondsBefore))
	if f.Guessed {
		m.guess = earliest(m.guess, t)
	} else {
		m.exact = earliest(m.exact, t)
	}
}

// leg is everything that the facts say about one leg.
type leg struct {
	id   string
	role Role

	began, rang, pickedUp, ended moment

	cause    Cause
	waited   *int32 // its whole wait, where the provider states one
	lasted   *int32
	certain  bool // the provider says outright that a person took it
	screened bool

	from, to, agent, queueID, queueName string
}

// A later cause tells more than an earlier one.
var causesByWeight = []Cause{"", CutOff, RangOut, Refused, HungUp}

func (l *leg) note(f Fact) {
	l.role = cmp.Or(l.role, f.Role)
	l.from, l.to, l.agent = cmp.Or(l.from, f.From), cmp.Or(l.to, f.To), cmp.Or(l.agent, f.Agent)
	l.queueID, l.queueName = cmp.Or(l.queueID, f.QueueID), cmp.Or(l.queueName, f.QueueName)
	if f.Waited != nil {
		l.rang.note(f, f.Waited)
	}
	switch f.Kind {
	case Began:
		l.began.note(f, nil)
	case Ringing:
		l.rang.note(f, f.Waited)
	case PickedUp, Connected:
		l.pickedUp.note(f, nil)
		l.certain = l.certain || f.Kind == Connected && !f.Inferred
		l.waited = longest(l.waited, f.Waited)
	case Screened:
		l.screened = true
	case Ended:
		l.ended.note(f, nil)
		l.waited, l.lasted = longest(l.waited, f.Waited), longest(l.lasted, f.Lasted)
		if slices.Index(causesByWeight, f.Cause) > slices.Index(causesByWeight, l.cause) {
			l.cause = f.Cause
		}
	default:
	}
}

// person reports whether a person took the call on this leg.
func (l *leg) person() bool { return l.certain || l.pickedUp.happened && !l.screened }

// failed reports whether the leg is known to have ended without a person.
func (l *leg) failed() bool { return !l.person() && (l.screened || l.cause != "") }

// waiting reports whether the caller is still waiting on this leg.
func (l *leg) waiting() bool { return l.rang.happened && !l.ended.happened && !l.person() }

// since is when the caller began to wait on this leg.
func (l *leg) since() time.Time { return earliest(l.began.at, l.rang.at) }

func duration(seconds *int32) time.Duration {
	if seconds == nil {
		return 0
	}
	return time.Duration(*seconds) * time.Second
}

func longest(a, b *int32) *int32 {
	if a == nil || b != nil && *b > *a {
		return b
	}
	return a
}

// earliest ignores zero times, which mean unknown.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
