package settings

import "callvault/web/templates"

// PrivacyView is the page for retention and erasure.
type PrivacyView struct {
	Frame  templates.Frame
	Result templates.FormResult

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

func (e ErasureRow) state() templates.Badge {
	switch {
	case !e.Finished:
		return templates.Badge{Text: "Not finished", Tone: templates.Warn}
	case e.Locked:
		return templates.Badge{Text: "Key missing", Tone: templates.Bad}
	}
	return templates.Badge{Text: "Done", Tone: templates.Good}
}

// count is unknown until the erasure has finished.
func (e ErasureRow) count(n int32) string {
	if !e.Finished {
		return ""
	}
	return templates.Count(n)
}

// PrivacyQuestionView asks before something that cannot be undone, and sends one field on with the answer.
type PrivacyQuestionView struct {
	Frame                templates.Frame
	Question, Button     string
	Effects              []string
	Action, Field, Value string
}
