package imports

import "callvault/web/templates"

// ImportView is the form that takes a file, and the files taken before.
type ImportView struct {
	templates.Frame
	Error           string
	Limit           string
	Zone, Region    string
	Zones           []string // to suggest
	Site, DateOrder templates.Choice
	Recent          []ImportRow
}

// ImportRow is one file that was imported.
type ImportRow struct {
	URL, Name, Format, When, By string
	Calls, Added                int
	Number                      int64
	State                       templates.Badge
}

// ImportSummaryView is how far one import has got, and what became of its calls.
type ImportSummaryView struct {
	templates.Frame
	ImportRow
	Waiting int
	Undone  string // when and by whom, if it was
	Figures []templates.Figure
	Notes   []string
	Sites   []ImportedSite
}

// ImportedSite is the calls that an import added at one site.
type ImportedSite struct {
	Name, Days string
	URL        string // empty if the site has been removed
	Calls      int
}

var importFormats = []templates.Definition{
	{"Callvault CSV", "An export from Callvault, or any spreadsheet with the columns started_at, outcome, and site or to."},
	{"RingCentral", "The admin portal’s call log, downloaded in the Detailed view. Its times have no zone, so name one."},
	{"Twilio", "Calls.csv, with all of its columns. The legs of a call are joined into one."},
}
