package telnyxsim

import (
	"cmp"
	"strings"
	"time"

	"callvault/internal/call"
)

const (
	offerTime       = 6 * time.Second // how long a phone rings for the caller at the head of a queue
	mailboxGreeting = 8 * time.Second
	processing      = 4 * time.Second // a recording is reported this long after the call
)

// application plays an inbound call to a Call Control application, which
// answers it at once, plays a menu, and then queues it or rings phones.
func (s *playedCall) application() {
	caller := s.open("caller", s.Patient, s.Line, s.Start)
	caller.answer(s.Start.Add(min(time.Second, s.Menu)))
	if s.account.Novel {
		caller.report("call.weather.changed", caller.answered)
	}
	switch s.Outcome {
	case call.Unknown:
		caller.hangUp(s.End(), "unspecified", "unknown")
		return
	case call.Menu:
		caller.explain("call.gather.ended", s.End(), "call_hangup")
		caller.hangUp(s.End(), "normal_clearing", "caller")
		return
	default:
	}

	if s.Menu > 0 {
		caller.explain("call.gather.ended", s.WaitStart(), "valid")
	}
	switch {
	case s.Queue != "":
		s.queue(caller)
	case s.account.Conference:
		s.conference(caller)
	default:
		s.ring(caller)
	}

	switch {
	case s.Outcome == call.Voicemail:
		caller.report("call.speak.started", s.WaitEnd())
		caller.report("call.speak.ended", s.messageStart())
		caller.hangUp(s.End(), "normal_clearing", "caller")
		caller.report("call.recording.saved", s.End().Add(processing))
	case s.Outcome == call.Missed && s.account.Novel:
		caller.hangUp(s.End(), "manager_request", "callee")
	case s.Outcome == call.Missed:
		caller.hangUp(s.End(), "normal_clearing", "callee")
	default:
		caller.hangUp(s.End(), "normal_clearing", "caller")
	}
}

func (s *playedCall) messageStart() time.Time {
	return s.WaitEnd().Add(min(mailboxGreeting, s.After/2))
}

func (s *playedCall) queue(caller *leg) {
	caller.report("call.enqueued", s.WaitStart())
	switch s.Outcome {
	case call.Answered:
		phone := s.dial(s.Line, s.deskPhone(), s.WaitEnd().Add(-min(offerTime, s.Wait)))
		phone.answer(s.WaitEnd())
		if s.account.DequeueTwice {
			caller.explain("call.dequeued", s.WaitEnd(), "bridging-in-process")
		}
		caller.explain("call.dequeued", s.WaitEnd(), "bridged")
		bridge(caller, phone, s.WaitEnd())
		phone.hangUp(s.TalkEnd(), "normal_clearing", "caller")
	case call.Abandoned:
		caller.explain("call.dequeued", s.WaitEnd(), "hangup")
	default:
		caller.explain("call.dequeued", s.WaitEnd(), "timeout")
	}
}

// ring transfers the call to a lone phone, which bridges it before any answer.
// Several phones are dialled, and the one that answers is bridged then.
func (s *playedCall) ring(caller *leg) {
	numbers := s.phones()
	transfer := len(numbers) == 1
	for i, number := range numbers {
		var phone *leg
		if transfer {
			phone = s.open("phone", s.Line, number, s.WaitStart())
			bridge(caller, phone, s.WaitStart().Add(min(time.Second, s.Wait)))
		} else {
			phone = s.dial(s.Line, number, s.WaitStart())
		}
		if s.Outcome != call.Answered || i > 0 {
			s.stopRinging(phone)
			continue
		}
		phone.answer(s.WaitEnd())
		if !transfer {
			bridge(caller, phone, s.WaitEnd())
		}
		phone.hangUp(s.TalkEnd(), "normal_clearing", "caller")
	}
}

func (s *playedCall) phones() []string {
	if len(s.Phones) == 0 {
		return []string{s.deskPhone()}
	}
	return s.Phones
}

func (s *playedCall) stopRinging(phone *leg) {
	if s.Outcome == call.Answered || s.Outcome == call.Abandoned {
		phone.hangUp(s.WaitEnd(), "originator_cancel", "caller")
	} else {
		phone.hangUp(s.WaitEnd(), "timeout", "unknown")
	}
}

func (s *playedCall) dial(from, to string, at time.Time) *leg {
	phone := s.open("phone", from, to, at)
	if s.account.Unlinked {
		phone.session = uuid(phone.id, "session")
	}
	return phone
}

func (s *playedCall) deskPhone() string {
	user := strings.Join(strings.Fields(strings.ToLower(s.Agent)), ".")
	return "sip:" + cmp.Or(user, "desk") + "@pbx.example.com"
}

func bridge(a, b *leg, at time.Time) {
	a.report("call.bridged", at)
	b.report("call.bridged", at)
}

// trunk plays an inbound call that is handed to the practice's own phone system.
// If that has a menu it picks up at once, and Telnyx sees nothing of what follows.
func (s *playedCall) trunk() {
	legs := []*leg{s.open("caller", s.Patient, s.Line, s.Start)}
	if s.account.TrunkTwoLegs {
		legs = append(legs, s.open("phone", s.Patient, s.Line, s.Start))
	}
	for _, l := range legs {
		l.report("call.bridged", s.Start)
		switch {
		case s.Menu > 0:
			l.answer(s.Start.Add(min(time.Second, s.Menu)))
			l.hangUp(s.End(), "normal_clearing", "caller")
		case s.Outcome == call.Abandoned:
			l.hangUp(s.End(), "originator_cancel", "caller")
		case s.Outcome == call.Missed:
			l.hangUp(s.End(), "timeout", "callee")
		default:
			l.answer(s.WaitEnd())
			l.hangUp(s.End(), "normal_clearing", "caller")
		}
	}
	if s.Outcome == call.Voicemail && s.Menu == 0 {
		legs[0].report("calls.voicemail.completed", s.End().Add(processing))
	}
}

func (s *playedCall) outbound() {
	patient := s.open("patient", s.Line, s.Patient, s.Start)
	if s.account.Trunk {
		patient.report("call.bridged", s.Start)
	}
	switch s.Outcome {
	case call.Answered:
		patient.answer(s.WaitEnd())
		patient.hangUp(s.End(), "normal_clearing", "callee")
	case call.Abandoned:
		patient.hangUp(s.End(), "originator_cancel", "caller")
	default:
		patient.hangUp(s.End(), "timeout", "unknown")
	}
}
