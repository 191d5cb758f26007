package callbacks

import (
	"fmt"
	"strings"

	"callvault/web/templates"
)

// The ids of the call-back list's fragments.
const (
	CallbackSummaryID = "callback-summary"
	CallbackRowsID    = "callback-rows"
)

// CallbacksView is the call-back list.
type CallbacksView struct {
	Frame       templates.Frame
	Site        templates.Choice
	Socket      string // the address of its updates
	ShowClosed  bool
	Notice      CallbackNotice
	Summary     CallbackSummary
	Rows        []CallbackRow
	Foot        templates.ListFoot
	Form        CallbackForm
	Definitions []templates.Definition
}

// CallbackForm is what every form on the list has in common.
type CallbackForm struct {
	Action    string
	Outcomes  []templates.Option
	NoteLimit int
}

// CallbackNotice is the result of what the viewer last did.
type CallbackNotice struct {
	Text string
	Tone templates.Tone
	Undo string // the call whose closing may be undone
}

// CallbackSummary is the figures above the list.
type CallbackSummary struct {
	Owed      int
	Figures   []templates.Figure
	CountedAt string // set when the totals are older than the rows
}

func (v CallbackSummary) title() string {
	if v.Owed == 0 {
		return "Call-backs"
	}
	return fmt.Sprintf("(%d) Call-backs", v.Owed)
}

// Holder says who has claimed a row. Each is also a class in the stylesheet.
type Holder string

// The holders of a row.
const (
	HeldByNobody Holder = "unclaimed"
	HeldByViewer Holder = "mine"
	HeldByOther  Holder = "theirs"
)

// CallbackRow is one caller who is owed a call.
type CallbackRow struct {
	Calls      []string // the id of each attempt, oldest first
	Age, Since string
	Overdue    bool
	Number     string
	Tel        string // empty when the number cannot be dialled
	Where      string
	Count      string
	Attempts   []CallbackAttempt // the latest few
	Hints      []string
	Notes      []CallbackNote
	Left       string // why it is not on the list, if it is not

	Holder     Holder
	Claim      string
	MayRelease bool
	Draft      CallbackDraft
}

// ID is the id of the row's element.
func (r CallbackRow) ID() string { return "callback-" + r.Calls[0] }

func (r CallbackRow) calls() string { return strings.Join(r.Calls, " ") }

// CallbackDraft is what was typed into a form that was refused.
type CallbackDraft struct{ Outcome, Note string }

// CallbackAttempt is one call that nobody took.
type CallbackAttempt struct {
	Outcome templates.Badge
	When    string
	URL     string // empty when the viewer may not open it
}

// CallbackNote is what someone recorded about a number.
type CallbackNote struct {
	Outcome, Text, Byline string
}

// ClosedCallbacksView is what staff have recorded lately.
type ClosedCallbacksView struct {
	Frame    templates.Frame
	Lede     string
	Site     templates.Choice
	ShowSite bool
	Action   string
	Rows     []ClosedCallback
	Foot     templates.ListFoot
}

// ClosedCallback is one closing or try.
type ClosedCallback struct {
	Call, Day, Time, Number, Site string
	Attempts                      int
	Outcome                       templates.Badge
	Note, By, After, ReopenedBy   string
	Closing, MayReopen            bool
}
