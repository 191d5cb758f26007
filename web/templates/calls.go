package templates

import "fmt"

// CallsView is one page of call history.
type CallsView struct {
	Frame       Frame
	Lede        string
	Filter      FilterView
	Summary     CallsSummary
	Rows        []CallRow
	Empty       Empty // shown when there are no rows
	ShowSite    bool
	NewestURL   string // empty on the first page
	OlderURL    string // empty on the last
	Definitions []Definition
}

// FilterView is the form above the history.
type FilterView struct {
	Site      Choice
	Outcome   Choice
	Direction Choice
	Dated     bool // whether the viewer may choose dates
	From      string
	To        string
	Periods   []Period
}

// Period is a link to a common range of dates.
type Period struct {
	Label   string
	URL     string
	Current bool
}

// CallsSummary is the figures for the chosen sites and dates.
type CallsSummary struct {
	Figures  []Figure
	Outcomes []Share
	Notes    []string
}

// Share is one part of a whole.
type Share struct {
	Label string
	Value string // Count as it is written
	Count int64
	Tone  Tone
}

// segment is a Share's place along a bar, as SVG lengths.
type segment struct {
	x, width string
	tone     Tone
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

// CallRow is one call in the history. Empty strings are unknown.
type CallRow struct {
	URL       string
	Day       string
	Time      string
	Site      string
	Party     string // the person outside the practice
	Direction string
	Queue     string
	Agent     string
	Outcome   Badge
	Wait      string
	Talk      string
}

// CallView is one call's record and how it unfolded.
type CallView struct {
	Frame    Frame
	Heading  string
	Lede     string
	Outcome  Badge
	Note     string
	BackURL  string
	Figures  []Figure
	Stages   []Share
	Check    CheckView
	Record   []Figure
	Timeline []Moment
}

// Moment is one step of a call.
type Moment struct {
	EventID int64 // the event that told us, for those who may read it
	Time    string
	Offset  string // from the start of the call
	Title   string
	Detail  string
	Fetched string // how it was learnt, unless by a webhook
	Tone    Tone
}
