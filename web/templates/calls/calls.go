// Package calls draws the call history and each call's page.
package calls

import (
	"fmt"
	"slices"

	"callvault/internal/practice/patient"
	"callvault/web/templates"
)

// ListView is one page of call history.
type ListView struct {
	Frame       templates.Frame
	Lede        string
	Filter      FilterView
	Chips       []Chip
	Gaps        []string // why the chosen days may lack calls
	Summary     Summary  // only while the list is all of some sites and dates
	Total       int64    // on all pages
	Outcomes    []Share  // of the listed calls, when there is no Summary
	Rows        []Row
	Empty       templates.Empty // shown when there are no rows
	ShowSite    bool
	ExportURL   string // empty for those who may not export
	WorkbookURL string // the same calls, for Excel
	CallerURL   string // empty unless a manager searched for one caller
	NewestURL   string // empty on the first page
	OlderURL    string // empty on the last
	Definitions []templates.Definition
}

// FilterView is the form above the history.
type FilterView struct {
	Number           string
	NumberBad        bool
	NumberLength     int
	OrName           bool // there is a patient list to search
	Region           templates.Choice
	Sites, Outcomes  Ticks
	Dated            bool // whether the viewer may choose dates
	From, To         string
	DatesAssumed     bool
	Periods          []templates.Period
	Queue, Agent     string // exact ids from a link, which the form keeps
	Queues, Agents   templates.Choice
	WaitMin, WaitMax string
	TalkMin          string
	Lists            []FilterList
}

// FilterList is a filter that is one choice from a list.
type FilterList struct {
	Label, Name string
	templates.Choice
}

// Ticks is a filter that is any number of choices from a list.
type Ticks struct {
	Label, Name string
	None        string // what it says with nothing ticked
	Several     string // what it counts with more than one
	Options     []templates.Option
	Chosen      []string
}

func (t Ticks) ticked(o templates.Option) bool { return slices.Contains(t.Chosen, o.Value) }

func (t Ticks) summary() string {
	ticked := slices.DeleteFunc(slices.Clone(t.Options), func(o templates.Option) bool { return !t.ticked(o) })
	switch len(ticked) {
	case 0:
		return t.None
	case 1:
		return ticked[0].Label
	default:
		return fmt.Sprintf("%d %s", len(ticked), t.Several)
	}
}

// Chip is a filter in force, and the address that removes it.
type Chip struct{ Label, URL string }

// Summary is the figures for the chosen sites and dates.
type Summary struct {
	LeftOut  templates.LeftOut
	Figures  []templates.Stat
	Outcomes []Share
	Notes    []string
}

// Share is one part of a whole.
type Share struct {
	Label      string
	Value      string // Count as it is written
	Count      int64
	Tone       templates.Tone
	URL, Opens string // optional, as in a Value
}

// segment is a Share's place along a bar, as SVG lengths.
type segment struct {
	x, width string
	tone     templates.Tone
}

func segments(shares []Share) []segment {
	var total, before int64
	for _, s := range shares {
		total += s.Count
	}
	percent := func(n int64) string { return fmt.Sprintf("%.2f%%", 100*float64(n)/float64(total)) }
	var placed []segment
	for _, s := range shares {
		if s.Count > 0 {
			placed = append(placed, segment{x: percent(before), width: percent(s.Count), tone: s.Tone})
			before += s.Count
		}
	}
	return placed
}

// Row is one call in the history. Empty strings are unknown.
type Row struct {
	URL       string
	Day       string
	Time      string
	Site      string
	Party     string // the person outside the practice
	Patients  []patient.Patient
	Direction string
	Inbound   bool
	Queue     string
	Agent     string
	Outcome   templates.Badge
	Wait      string
	Talk      string
	LeftOut   bool // its number is marked as not a patient
	Current   bool // the page is this call's own
}

// CallView is one call's record and how it unfolded.
type CallView struct {
	Frame     templates.Frame
	Mark      templates.MarkNotice
	Voicemail templates.Voicemail
	Heading   string
	Patients  []patient.Patient
	Lede      string
	Outcome   templates.Badge
	Note      string
	BackURL   string
	Figures   []templates.Figure
	Stages    []Share
	Check     CheckView
	Record    []templates.Figure
	Timeline  []Moment
	Attempts  Attempts
	Printed   string // what a printed copy says of itself
	EventsURL string // only for admins
}

// Attempts is the calls from and to one number.
type Attempts struct {
	Summary   string
	Rows      []Row
	AllURL    string
	CallerURL string // empty for those who may not open it
}

// Moment is one step of a call.
type Moment struct {
	EventID int64 // the event that told us, for those who may read it
	Time    string
	Offset  string // from the start of the call
	Title   string
	Detail  string
	Fetched string // how it was learnt, unless by a webhook
	Tone    templates.Tone
}

// CheckView is what the provider's record did to a call. It is zero if that was never read.
type CheckView struct {
	Badge   templates.Badge
	When    string
	Why     string
	Changes []templates.Change
}
