package imports

import "callvault/web/templates"

// Draft is a file that is held while its sender says how to read it.
type Draft struct{ URL, Name, Until string }

// ChoicesView is the first step for a layout that is not known: which column is which, and what each word means.
type ChoicesView struct {
	templates.Frame
	Draft         Draft
	Reason, Error string
	Headers       []string
	Rows          [][]string

	Columns, RareColumns []Column
	// FoldColumns puts the columns away, where they are remembered and something else is asked.
	FoldColumns bool

	Outcomes, Directions            []Word
	OutcomeColumns, DirectionColumn string
	ClueHint                        string

	Zone, Region, AmbiguousDate string
	Zones                       []string // to suggest
	Site, DateOrder             templates.Choice
	KeepsSite, ManySites        bool
}

// Column is the choice of a column for one field.
type Column struct {
	Name, Label, Hint string
	Choice            templates.Choice
}

// Word is the choice of a meaning for one word.
type Word struct {
	Field, Text, Rows string
	State             templates.Badge // empty once somebody has said
	Choice            templates.Choice
}

// PreviewView is the second step: the calls that those choices make.
type PreviewView struct {
	templates.Frame
	Draft              Draft
	Revision           int32
	Error, Count, Days string
	Empty              bool
	Figures            []templates.Figure
	Notes              []string
	Outcomes           []Share
	Sites              []Site
	Calls              []Call
}

// Share is the calls with one outcome.
type Share struct {
	Badge        templates.Badge
	Calls, Share string
}

// Call is one row of a file, as it was understood.
type Call struct {
	When, Direction, Party, Wait, Talk, Agent string
	Outcome                                   templates.Badge
}

// Layout is one that is remembered.
type Layout struct {
	Name, Confirmed, ForgetURL string
	Doubted                    bool
	Choices                    []templates.Definition
}
