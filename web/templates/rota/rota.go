// Package rota draws the rota.
package rota

import "callvault/web/templates"

// Path is where the rota is served.
const Path = "/reports/rota"

// View is the page. It has one of Empty, Site and Sites.
type View struct {
	Frame             templates.Frame
	Lede, WorkbookURL string
	Form              Form
	Empty             *templates.Empty
	Site              *Site
	Sites             []SiteLine
	Definitions       []templates.Definition
}

// Form chooses another rota.
type Form struct {
	Region, Site, Goal templates.Choice
	Week, LatestWeek   string
	Weeks              []templates.Period
}

// Totals sums up one site's week. A value that is empty is not known.
type Totals struct{ Calls, StaffHours, Busiest, PeakStaff, ShortHalfHours string }

// SiteLine is one site among several.
type SiteLine struct {
	Totals
	Name, URL, Note string
	Short           bool
}

// Site is one site's week.
type Site struct {
	Figures         []templates.Figure
	Basis, Accuracy string
	Notes, Days     []string
	Rows            []Row
	Checks          []Check
}

// Row is one half hour, with a cell for each day.
type Row struct {
	Time  string
	Cells []Cell
}

// Cell is one half hour of one day. A value that is empty is not known.
type Cell struct {
	Open, Short        bool
	Calls, Needed, Had string
}

// Check is how far out the forecast was in one past week.
type Check struct{ Week, Calls, Forecast, LastWeek string }
