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
	recorded time.Time // as the provider's own record has it
	guess    time.Time // from our time of receipt
	at       time.Time // what the record uses: exact, or else a guess that fits the call
}

func (m *moment) note(f Fact, secondsBefore *int32) {
	m.happened = true
	if f.At.IsZero() {
		return
	}
	t := f.At.Add(-Duration(secondsBefore))
	switch {
	case f.Guessed:
		m.guess = earliest(m.guess, t)
	case f.Record == "":
		m.exact = earliest(m.exact, t)
	case f.Kind == Ended:
		// A record may list one leg twice, once with no length.
		m.recorded = latest(m.recorded, t)
	default:
		m.recorded = earliest(m.recorded, t)
	}
}

// merge takes in the reports that another moment has noted.
func (m *moment) merge(other moment) {
	m.happened = m.happened || other.happened
	m.exact, m.recorded, m.guess = earliest(m.exact, other.exact), earliest(m.recorded, other.recorded), earliest(m.guess, other.guess)
}

// fill uses the record's time where no event gave one.
func (m *moment) fill() {
	if m.exact.IsZero() {
		m.exact = m.recorded
	}
}

// overrule lets the record's time win, unless it is only the same time in whole seconds.
func (m *moment) overrule() {
	if !m.recorded.IsZero() && m.recorded.Sub(m.exact).Abs() >= time.Second {
		m.exact = m.recorded
	}
}

// leg is everything that the facts say about one leg.
type leg struct {
	role Role

	began, rang, accepted, bridged, pickedUp, ended moment

	holds []hold

	cause    Cause
	waited   *int32 // its whole wait, where the provider states one
	lasted   *int32
	certain  bool // the provider says outright that a person took it
	screened bool

	from, to, agent, extension, queueID, queueName string
}

// hold is a time on hold. One that was never taken off has no end.
type hold struct{ from, to time.Time }

func (l *leg) moments() []*moment {
	return []*moment{&l.began, &l.rang, &l.accepted, &l.bridged, &l.pickedUp, &l.ended}
}

// A later cause tells more than an earlier one.
var causesByWeight = []Cause{"", LeftByCaller, CutOff, RangOut, Refused, HungUp, Moved}

// note takes a leg's facts in order of time.
func (l *leg) note(f Fact) {
	l.role = cmp.Or(l.role, f.Role)
	l.from, l.to, l.agent = cmp.Or(l.from, f.From), cmp.Or(l.to, f.To), cmp.Or(l.agent, f.Agent)
	l.queueID, l.queueName = cmp.Or(l.queueID, f.QueueID), cmp.Or(l.queueName, f.QueueName)
	l.extension = cmp.Or(l.extension, f.Extension)
	if f.QueueID != "" && f.QueueID != l.queueID && !f.exact().IsZero() {
		l.queueID, l.queueName = f.QueueID, f.QueueName // The caller was moved on within one stay.
	}
	if f.Settled && l.role == Caller {
		l.from, l.to = cmp.Or(f.From, l.from), cmp.Or(f.To, l.to)
	}
	if rungAgain := f.Kind == Ringing || f.Kind == Connected; rungAgain && f.Extension != "" && !l.ended.exact.IsZero() && f.exact().After(l.ended.exact) {
		l.ended, l.cause = moment{}, ""
	}
	if f.Waited != nil {
		l.rang.note(f, f.Waited)
	}
	switch f.Kind {
	case Began:
		l.began.note(f, nil)
	case Ringing:
		l.rang.note(f, f.Waited)
	case Accepted:
		if l.role != Caller || !l.resume(f) {
			l.accepted.note(f, nil)
		}
	case Bridged:
		l.bridged.note(f, nil)
	case Held:
		// Only someone who has answered can put a caller on hold.
		l.pickedUp.happened, l.certain = true, true
		if !l.onHold() && !f.exact().IsZero() {
			l.holds = append(l.holds, hold{from: f.At})
		}
	case PickedUp, Connected:
		if l.resume(f) {
			return
		}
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

// resume reports whether an answer is only the end of a hold, or a repeat of that.
func (l *leg) resume(f Fact) bool {
	last := len(l.holds) - 1
	if last < 0 || f.exact().IsZero() || !l.onHold() && !l.holds[last].to.Equal(f.At) {
		return false
	}
	l.holds[last].to = f.At
	return true
}

func (l *leg) onHold() bool { return len(l.holds) > 0 && l.holds[len(l.holds)-1].to.IsZero() }

// answeredByPerson reports whether a person took the call on this leg.
func (l *leg) answeredByPerson() bool { return l.certain || l.pickedUp.happened && !l.screened }

// failed reports whether the leg is known to have ended without a person.
func (l *leg) failed() bool {
	return !l.answeredByPerson() && (l.screened || l.cause != "" && l.cause != Moved && l.cause != LeftByCaller)
}

// passedOn reports whether the leg let go of a caller who was still holding.
func (l *leg) passedOn() bool { return l.ended.happened && !l.answeredByPerson() && l.cause != HungUp }

// waiting reports whether the caller is still waiting on this leg.
func (l *leg) waiting() bool { return l.rang.happened && !l.ended.happened && !l.answeredByPerson() }

// since is when the caller began to wait on this leg.
func (l *leg) since() time.Time { return earliest(l.began.at, l.rang.at) }

// Duration converts a length in seconds, and takes an unknown one for zero.
func Duration(seconds *int32) time.Duration {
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

// compareTimes puts unknown times last.
func compareTimes(a, b time.Time) int {
	if a.IsZero() != b.IsZero() {
		return b.Compare(a)
	}
	return a.Compare(b)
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
