package report

import "fmt"

// ServiceLevelNote says why there is no service level although calls were answered. It is empty otherwise.
func (f Figures) ServiceLevelNote() string {
	if !f.TooFewWaits() {
		return ""
	}
	return fmt.Sprintf("There is no service level, because the wait is not known for over a tenth of the answered calls (%d of %d).", f.Untimed(), f.Answered)
}

// WaitNotes says what became of the calls whose wait is not known.
func (f Figures) WaitNotes() (notes []string) {
	switch {
	case f.TooFewWaits():
		notes = append(notes, f.ServiceLevelNote())
	case f.Untimed() > 0:
		notes = append(notes, fmt.Sprintf("The wait is not known for %d of the answered calls, which the service level leaves out.", f.Untimed()))
	}
	if unanswered := f.WaitUnknown - f.Untimed(); unanswered > 0 {
		notes = append(notes, fmt.Sprintf("The wait is not known for %d of the unanswered calls, which the service level counts as misses.", unanswered))
	}
	if len(notes) > 0 {
		notes = append(notes, "Average waits and wait bands leave out calls with no known wait.")
	}
	return notes
}

// ServiceLevelHint is ServiceLevelNote in the few words that fit under a dash.
func (f Figures) ServiceLevelHint() string {
	if !f.TooFewWaits() {
		return ""
	}
	return "Too few waits known"
}
