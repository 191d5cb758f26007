// Package callbacks draws the call-back list and its recent notes.
package callbacks

import (
	"fmt"
	"strings"

	"callvault/internal/practice/patient"
	"callvault/web/templates"
)

// The ids of the call-back list's fragments.
const (
	SummaryID = "callback-summary"
	RowsID    = "callback-rows"
)

// ListView is the call-back list.
type ListView struct {
	Frame        templates.Frame
	Site, Region templates.Choice
	Socket       string // the address of its updates
	ShowClosed   bool
	Notice       Notice
	Summary      Summary
	Rows         []Row
	Foot         templates.ListFoot
	Form         Form
	Definitions  []templates.Definition
}

// Form is what every form on the list has in common.
type Form struct {
	Action    string
	Outcomes  []templates.Option
	Pauses    []templates.Option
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
	Due       int // the rows that are not put off
	Parts     []Part
	Figures   []templates.Figure
	CountedAt string // set when the totals are older than the rows
}

// Part is a link to some of the rows.
type Part struct {
	Key, Label, Count, URL string
	Current                bool
}

func (v Summary) title() string {
	if v.Due == 0 {
		return "Call-backs"
	}
	return fmt.Sprintf("(%d) Call-backs", v.Due)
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
	CallerURL string // only for a manager

	Calls      []string // the id of each attempt, oldest first
	Age, Since string
	Overdue    string // says so, if it is past its site's target
	Back       string // says when, if it is put off
	Number     string
	Patients   []patient.Patient
	Tel        string // empty when the number cannot be dialled
	Where      string
	Count      string
	Tries      string
	Attempts   []Attempt // the latest few
	Hints      []string
	Notes      []Note
	Left       string // why it is not on the list, if it is not
	Moved      bool   // it left for another site

	Holder     Holder
	Claim      string
	MayRelease bool
	HandedTo   string // the name of the colleague who is to ring, if any
	ForViewer  bool   // that colleague is the viewer
	Recipients Recipients
	Draft      Draft

	Voicemails []templates.Voicemail
}

// ID is the id of the row's element.
func (r Row) ID() string { return "callback-" + r.Calls[0] }

func (r Row) calls() string { return strings.Join(r.Calls, " ") }

func (r Row) forOther() bool { return r.HandedTo != "" && !r.ForViewer && r.Holder != HeldByViewer }

// Recipients is where a row can be handed.
type Recipients struct{ Colleagues, Sites []templates.Option }

// Draft is what a row's form holds: at first its defaults, and after a refusal what was typed.
type Draft struct{ Outcome, Note, Pause, Clock, To string }

// Attempt is one call that nobody took.
type Attempt struct {
	Outcome templates.Badge
	When    string
	Waited  string // for how long, and in which queue if not the row's
	URL     string // empty when the viewer may not open it
}

// Note is what someone recorded about a number.
type Note struct {
	Outcome, Text, Byline string
}

// ClosedView is what staff have recorded lately.
type ClosedView struct {
	Frame        templates.Frame
	Lede         string
	Site, Region templates.Choice
	ShowSite     bool
	Action       string
	Rows         []ClosedRow
	Foot         templates.ListFoot
}

// ClosedRow is one closing or try.
type ClosedRow struct {
	Call, Day, Time, Number, Site string
	Attempts                      int
	Outcome                       templates.Badge
	Note, By, After, ReopenedBy   string
	Closing, MayReopen            bool
}
