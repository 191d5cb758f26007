package templates

// PrivacyView is the page for retention and erasure.
type PrivacyView struct {
	Frame  Frame
	Result FormResult

	Kept    string // the setting as it stands, in words
	Forever bool
	Days    string

	Number    string // as it was typed, after a refusal
	Erasures  []ErasureRow
	AnyLocked bool
}

// ErasureRow is one erasure. Nothing in it says whose.
type ErasureRow struct {
	When, By             string
	Calls, Events, Notes int32
	Finished, Locked     bool
}

func (e ErasureRow) state() Badge {
	switch {
	case !e.Finished:
		return Badge{Text: "Not finished", Tone: Warn}
	case e.Locked:
		return Badge{Text: "Key missing", Tone: Bad}
	}
	return Badge{Text: "Done", Tone: Good}
}

// count is unknown until the erasure has finished.
func (e ErasureRow) count(n int32) string {
	if !e.Finished {
		return ""
	}
	return Count(n)
}

// PrivacyQuestionView asks before something that cannot be undone, and sends one field on with the answer.
type PrivacyQuestionView struct {
	Frame                Frame
	Question, Button     string
	Effects              []string
	Action, Field, Value string
}
