// Package inspector draws the vault's raw events, and replays of them.
package inspector

import (
	"net/url"

	"callvault/web/templates"
)

// RangeForm is the fields that choose a source and a period.
type RangeForm struct {
	Source      templates.Choice
	From, Until string
	Zone        string
}

// ListView is the search for events.
type ListView struct {
	Frame         templates.Frame
	Range         RangeForm
	State, Origin templates.Choice
	Call          string
	Result        templates.FormResult
	ReplayURL     string

	Searched            bool // if not, what follows is not known
	Held, Waiting, Dead int64
	SetAside            int64
	Rows                []EventRow
	Empty               templates.Empty
	CallURL             string // of the call that was searched for
	NewestURL, OlderURL string
}

// EventRow is one event in the list.
type EventRow struct {
	ID                            int64
	Received, Source, Origin, Key string
	Deliveries                    int32
	State                         templates.Badge
	Error                         string
	Pruned                        bool
	CallURLs                      []string
}

// EventView is all that the vault knows of one event.
type EventView struct {
	Frame          templates.Frame
	ID             int64
	Lede           string
	State          templates.Badge
	Dead, Pending  bool
	SetAside       bool
	Pruned, Erased bool
	Error          string
	Notes          []string
	Result         templates.FormResult
	Record         []templates.Figure
	Request        RawText
	Headers        []RawPair
	Payloads       []Payload
	Calls          []EventCall
}

// RawText is an outsider's bytes, made fit to show.
type RawText []RawRun

// RawRun is a stretch of plain text, or of bytes spelt in hexadecimal.
type RawRun struct {
	Text    string
	Escaped bool
}

// RawPair is a header, or a field of a form.
type RawPair struct{ Name, Value RawText }

// Payload is a body or a query. If it is a form or JSON, it also comes laid out.
type Payload struct {
	Title       string
	Size, Shown int
	DownloadURL string
	Raw         RawText
	Indented    RawText
	Fields      []RawPair
}

// EventCall is what an event says about one call.
type EventCall struct {
	ProviderID string
	URL        string // empty if the id turned out to be no call
	EventsURL  string
	Facts      []FactRow
}

// FactRow is one fact.
type FactRow struct {
	Kind, Role, At string
	Details        []templates.Figure
}

// ReplaysView is the form that starts a replay, and the recent ones.
type ReplaysView struct {
	Frame  templates.Frame
	Range  RangeForm
	Result templates.FormResult
	Runs   []ReplayRow
}

// ReplayRow is a replay or a dry run in brief.
type ReplayRow struct {
	URL, Title, Range, When, By string
	Events                      int64
	State                       templates.Badge
}

// ReplayView is the progress and the result of a replay or a dry run.
type ReplayView struct {
	ReplayRow
	Frame          templates.Frame
	DryRun, Ended  bool
	Refreshes      bool
	Idle           bool // it has yet to begin, and should have by now
	StoppedBy      string
	Percent        int64
	Failed, Pruned int64
	Chosen         url.Values    // the form's fields for the same range
	Found          *FindingsView // once a dry run has ended
}

func (v ReplayView) figures() []templates.Figure {
	figures := []templates.Figure{{Label: "Events replayed", Value: templates.Count(v.Events)}, {Label: "Failed", Value: templates.Count(v.Failed)}}
	if v.DryRun {
		figures[0].Label, figures[1].Label = "Events read", "Would fail"
	}
	if v.Found != nil {
		figures = append(figures, templates.Figure{Label: "Calls to change", Value: templates.Count(v.Found.Changed)},
			templates.Figure{Label: "Calls to add", Value: templates.Count(v.Found.Added)}, templates.Figure{Label: "Calls to remove", Value: templates.Count(v.Found.Removed)})
	}
	return figures
}

// FindingsView is what a dry run found.
type FindingsView struct {
	Total, Changed, Added, Removed int64
	Fields                         []templates.Figure // how many calls would change in each
	Calls                          []FoundCall
	NewestURL, OlderURL            string
}

// FoundCall is one call that would differ.
type FoundCall struct {
	ProviderID, Lede string
	URL              string // empty if it does not exist
	Effect           templates.Badge
	Changes          []templates.Change
}
