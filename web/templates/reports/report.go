package reports

import (
	"strconv"

	"callvault/web/templates"
)

// ReportView is the report page.
type ReportView struct {
	templates.Frame
	Lede string
	Form ReportForm
	// The exports of the figures and of the calls behind them. Dates that were refused have neither, and no Trust.
	FiguresURL, CallsURL string

	Trust ReportTrust
	Empty *templates.Empty // if set, there are no figures

	Before    string // what the figures are compared with
	Caution   string
	Headlines []templates.Stat
	Outcomes  ReportTable
	Bands     ReportTable
	Callers   []templates.Stat
	Callbacks ReportCallbacks

	TrendUnit     string
	Volume, Level templates.Chart
	Heat          ReportHeat
	Tables        []ReportTable
	Definitions   []templates.Definition
}

// ReportForm chooses what a report is about.
type ReportForm struct {
	Periods     []templates.Period
	Month       templates.Choice
	Kept        []templates.Option // the name and value of each parameter that choosing a month keeps
	Sites       []templates.SiteTick
	SitesLabel  string
	From, To    string
	Hours, Goal templates.Choice
}

// ReportTrust says how far the figures can be believed.
type ReportTrust struct {
	Tone      templates.Tone
	Verdict   string
	Standings []StandingDays
	Incidents []ReportIncident
	More      int // incidents that only the export lists

	Closures     []ReportIncident
	MoreClosures int
}

// StandingDays is the days that have one standing.
type StandingDays struct {
	Badge templates.Badge
	Days  string
}

// ReportIncident is one note on the data.
type ReportIncident struct{ When, Where, What string }

// ReportCallbacks is how callers who were owed a call fared.
type ReportCallbacks struct {
	Stats  []templates.Stat
	Fates  []templates.Stat // how many ended in each way
	Note   string
	AskURL string // if set, the figures are worked out only on request
}

// ReportTable is rows of figures.
type ReportTable struct {
	ID, Title, Hint string
	Heads           []string // of the name, and then of each value
	Rows            []ReportRow
	Total           *ReportRow
	Foot            string
}

// ReportRow is one line of a table. All of a table's rows have a standing, or none does.
type ReportRow struct {
	Name, URL string
	Values    []templates.Value
	Standing  templates.Badge
	Shaded    bool
}

func (t ReportTable) hasStanding() bool { return len(t.Rows) > 0 && t.Rows[0].Standing.Text != "" }

// ReportHeat is the week by half hour, in several figures.
type ReportHeat struct {
	Maps        []HeatMap
	Notes       []string
	Assumptions string
}

// HeatMap has a column for each weekday and a row for each half hour.
type HeatMap struct {
	ID, Title, Hint string
	Days            []string
	Rows            []HeatRow
}

// HeatRow is one half hour of each day.
type HeatRow struct {
	Time  string
	Cells []HeatCell
}

// HeatLevels is the depth of the strongest colour.
const HeatLevels = 5

// HeatCell is one half hour of one weekday.
type HeatCell struct {
	templates.Value
	Level  int // from 0 to HeatLevels
	Tone   templates.Tone
	Shaded bool
}

func (c HeatCell) level() string { return "level-" + strconv.Itoa(c.Level) }

// ReportCallersView is one page of the callers behind a report's figure.
type ReportCallersView struct {
	Frame         templates.Frame
	Lede, BackURL string
	Total         int64           // on all pages
	Count         string          // Total in words
	Calls         templates.Value // that they made
	ShowAnswered  bool
	Rows          []ReportCaller
	Foot          templates.ListFoot
}

// ReportCaller is one number. Its address, time and site are those of its latest call.
type ReportCaller struct {
	URL, Number     string
	Calls, Answered int64
	Day, Time, Site string
}

// CallbackReportView is the rows behind one of a report's call-back figures.
type CallbackReportView struct {
	Frame         templates.Frame
	Lede, BackURL string
	Total         int
	Rows          []ReportedCallback
	Foot          templates.ListFoot
}

// ReportedCallback is one row, and what became of it.
type ReportedCallback struct {
	Call, Day, Time, Number, Site string
	Attempts                      int
	Fate, Delay                   string
}
