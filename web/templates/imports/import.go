package imports

import (
	"callvault/internal/provider/calllog"
	"callvault/web/templates"
)

// ImportView is the form that takes a file, and the files taken before.
type ImportView struct {
	templates.Frame
	Error           string
	Limit           string
	Zone, Region    string
	Zones           []string // to suggest
	Site, DateOrder templates.Choice
	Formats         []*calllog.Layout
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
