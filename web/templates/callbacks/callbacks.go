// Package callbacks draws the call-back list and its recent notes.
package callbacks

import (
	"fmt"
	"strings"

	"callvault/web/templates"
)

// The ids of the call-back list's fragments.
const (
	SummaryID = "callback-summary"
	RowsID    = "callback-rows"
)

// ListView is the call-back list.
type ListView struct {
	Frame       templates.Frame
	Site        templates.Choice
	Socket      string // the address of its updates
	ShowClosed  bool
	Notice      Notice
	Summary     Summary
	Rows        []Row
	Foot        templates.ListFoot
	Form        Form
	Definitions []templates.Definition
}

// Form is what every form on the list has in common.
type Form struct {
	Action    string
	Outcomes  []templates.Option
	NoteLimit int
}

// Notice is the result of what the viewer last did.
type Notice struct {
	Text string
	Tone templates.Tone
	Undo string // the call whose closing may be undone
}

// Summary is the figures above the list.
type Summary struct {
	Owed      int
	Figures   []templates.Figure
	CountedAt string // set when the totals are older than the rows
}

func (v Summary) title() string {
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

// Row is one caller who is owed a call.
type Row struct {
	Calls      []string // the id of each attempt, oldest first
	Age, Since string
	Overdue    bool
	Number     string
	Tel        string // empty when the number cannot be dialled
	Where      string
	Count      string
	Attempts   []Attempt // the latest few
	Hints      []string
	Notes      []Note
	Left       string // why it is not on the list, if it is not

	Holder     Holder
	Claim      string
	MayRelease bool
	Draft      Draft

	Voicemails []templates.Voicemail
}

// ID is the id of the row's element.
func (r Row) ID() string { return "callback-" + r.Calls[0] }

func (r Row) calls() string { return strings.Join(r.Calls, " ") }

// Draft is what was typed into a form that was refused.
type Draft struct{ Outcome, Note string }

// Attempt is one call that nobody took.
type Attempt struct {
	Outcome templates.Badge
	When    string
	URL     string // empty when the viewer may not open it
}

// Note is what someone recorded about a number.
type Note struct {
	Outcome, Text, Byline string
}

// ClosedView is what staff have recorded lately.
type ClosedView struct {
	Frame    templates.Frame
	Lede     string
	Site     templates.Choice
	ShowSite bool
	Action   string
	Rows     []ClosedRow
	Foot     templates.ListFoot
}

// ClosedRow is one closing or try.
type ClosedRow struct {
	Call, Day, Time, Number, Site string
	Attempts                      int
	Outcome                       templates.Badge
	Note, By, After, ReopenedBy   string
	Closing, MayReopen            bool
}
