package telnyxsim

import (
	"callvault/internal/call"
)

// conference keeps the caller in a conference and dials the phones. The one that answers is joined to it, and nothing is bridged.
func (s *playedCall) conference(caller *leg) {
	caller.report("conference.created", s.WaitStart())
	caller.report("conference.participant.joined", s.WaitStart())
	for i, number := range s.phones() {
		phone := s.dial(s.Line, number, s.WaitStart())
		if s.Outcome != call.Answered || i > 0 {
			s.stopRinging(phone)
			continue
		}
		phone.answer(s.WaitEnd())
		phone.report("conference.participant.joined", s.WaitEnd())
		phone.report("conference.participant.left", s.TalkEnd())
		phone.hangUp(s.TalkEnd(), "normal_clearing", "callee")
	}
	caller.report("conference.participant.left", s.TalkEnd())
	caller.report("conference.ended", s.TalkEnd())
}
