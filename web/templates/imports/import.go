// Package imports draws the form for a call log, and what became of each import.
package imports

import (
	"callvault/internal/provider/calllog"
	"callvault/web/templates"
)

// FormView is the form that takes a file, and the files taken before.
type FormView struct {
	templates.Frame
	Error           string
	Limit           string
	Zone, Region    string
	Zones           []string // to suggest
	Site, DateOrder templates.Choice
	Formats         []*calllog.Layout
	Ask             bool
	Layouts         []Layout
	Recent          []Row
}

// Row is one file that was imported.
type Row struct {
	URL, Name, Format, When, By string
	Calls, Added                int
	Number                      int64
	State                       templates.Badge
}

// SummaryView is how far one import has got, and what became of its calls.
type SummaryView struct {
	templates.Frame
	Row
	Waiting   int
	ReportURL string // once there are calls to report on
	Undone    string // when and by whom, if it was
	Figures   []templates.Figure
	Notes     []string
	Sites     []Site
}

// Site is the calls that an import added at one site.
type Site struct {
	Name, Days string
	URL        string // empty if the site has been removed
	Calls      int
}
