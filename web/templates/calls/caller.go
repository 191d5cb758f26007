package calls

import (
	"callvault/internal/practice/patient"
	"callvault/web/templates"
)

// CallerView is one number's calls and notes, on its page or in its complaint file.
type CallerView struct {
	Frame          templates.Frame
	Number, Period string
	Figures        []templates.Figure
	Days           []CallerDay // oldest first
	Partial        string      // what was left off, if anything
	LaterURL       string      // set if something happened after the period
	Statement      Statement
	Mark           templates.MarkNotice

	// Only on the page.
	Patients            []patient.Patient
	Form                CallerForm
	PrintURL, ExportURL string
	MarkURL             string
	NewestURL, OlderURL string
	// Only in the file.
	BackURL string
}

// CallerForm chooses a period. It names its caller by Call or Search, or else asks for the number.
type CallerForm struct {
	Call, Search string
	Typed        string
	Length       int
	From, To     string
}

// CallerSearchView asks which caller.
type CallerSearchView struct {
	Frame  templates.Frame
	Form   CallerForm
	Result templates.FormResult
}

// CallerDay is the entries of one day, oldest first.
type CallerDay struct {
	Day     string
	Entries []CallerEntry
}

// CallerEntry is a call, or something that staff did.
type CallerEntry struct {
	Time, Site, What string
	URL              string // a call's page
	Outcome          templates.Badge
	Detail, Note     string
	Who, Wait, Talk  string
	Voicemail        templates.Voicemail
	WaitUnknown      bool // as against having no meaning
	Minor            bool // it only says who was to ring
}

// Statement says how complete a record is.
type Statement struct {
	Verdict   templates.Badge
	Sites     []SiteStatement
	Incidents []string
	Limits    []string
	Made      string // when, and by whom
}

// SiteStatement is what is known of one site's days.
type SiteStatement struct {
	Site, Systems string
	Standings     []StandingLine
}

// StandingLine is the days that have one standing.
type StandingLine struct {
	Standing templates.Badge
	Days     string
}

// CallerExportView is what a manager checks before a patient gets their record.
type CallerExportView struct {
	Frame                   templates.Frame
	BackURL, Number, Period string
	Form                    CallerForm
	Calls                   int
	TooLong, AllSites       bool
	Patients                []templates.Option
	Notes                   []ReviewedNote
	Reviewed                int64 // the newest action that the page knew of
}

// ReviewedNote is a note that can be left out of an export.
type ReviewedNote struct {
	Field, Text, Byline string
	Doubtful            bool
}

// NotesView is a search of what staff wrote.
type NotesView struct {
	Frame    templates.Frame
	Words    string
	Length   int
	Site     templates.Choice
	Region   templates.Choice
	From, To string
	Result   templates.FormResult
	Total    int64
	Rows     []FoundNote
	Foot     templates.ListFoot
}

// FoundNote is a note, with whom it is about.
type FoundNote struct {
	CallerEntry
	Number string
}
