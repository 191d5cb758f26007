package telnyxsim

import (
	"callvault/internal/call"
)

// conference keeps the caller in a conference and dials the phones. The one that answers is joined to it, and nothing is bridged.
func (s *story) conference(caller *leg) {
	caller.report("conference.created", s.WaitStart())
	caller.report("conference.participant.joined", s.WaitStart())
	numbers := s.Phones
	if len(numbers) == 0 {
		numbers = []string{s.deskPhone()}
	}
	for i, number := range numbers {
		phone := s.dial(s.Line, number, s.WaitStart())
		switch {
		case s.Outcome == call.Answered && i == 0:
			phone.answer(s.WaitEnd())
			phone.report("conference.participant.joined", s.WaitEnd())
			phone.report("conference.participant.left", s.TalkEnd())
			phone.hangUp(s.TalkEnd(), "normal_clearing", "callee")
		case s.Outcome == call.Answered || s.Outcome == call.Abandoned:
			phone.hangUp(s.WaitEnd(), "originator_cancel", "caller")
		default:
			phone.hangUp(s.WaitEnd(), "timeout", "unknown")
		}
	}
	caller.report("conference.participant.left", s.TalkEnd())
	caller.report("conference.ended", s.TalkEnd())
}
