package call

import "slices"

// Entry is how the practice's application let a leg into a conference.
type Entry string

// The entries. Their values are stored, so they never change.
const (
	Waits  Entry = "waits"  // it hears music until another member starts the conference
	Starts Entry = "starts" // it starts the conference, and can be heard
)

// findModerators finds staff who called in from a number that is not known for theirs. An application
// lets all of its patients in alike, so one who starts the conference that a caller waits in is not a patient.
func (r conferenceMembers) findModerators(members []*member) {
	var moderators []*member
	for _, m := range members {
		if m.side != calling || !m.entered(Waits) {
			continue
		}
		starters := slices.DeleteFunc(r.beside(m, calling), func(other *member) bool { return !other.entered(Starts) || !m.met(other) })
		// Several may be patients who were put through to a waiting member of staff, and none of those may lose her call.
		if len(starters) == 1 {
			moderators = append(moderators, starters[0])
		}
	}
	for _, m := range moderators {
		m.side, m.presumed = staff, true
	}
}

// entered reports whether the member was let in that way every time.
func (m *member) entered(how Entry) bool {
	return len(m.stays) > 0 && !slices.ContainsFunc(m.stays, func(s stay) bool { return s.from.Entry != how })
}
