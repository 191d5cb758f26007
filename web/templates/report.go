package templates

import "strconv"

// ReportView is the report page.
type ReportView struct {
	Frame
	Lede string
	Form ReportForm
	// The exports of the figures and of the calls behind them. Dates that were refused have neither, and no Trust.
	FiguresURL, CallsURL string

	Trust ReportTrust
	Empty *Empty // if set, there are no figures

	Before    string // what the figures are compared with
	Caution   string
	Headlines []Stat
	Outcomes  ReportTable
	Bands     ReportTable
	Callers   []Stat
	Callbacks ReportCallbacks

	TrendUnit     string
	Volume, Level Chart
	Heat          ReportHeat
	Tables        []ReportTable
	Definitions   []Definition
}

// ReportForm chooses what a report is about.
type ReportForm struct {
	Periods     []Period
	Month       Choice
	Kept        []Option // the name and value of each parameter that choosing a month keeps
	Sites       []SiteTick
	SitesLabel  string
	From, To    string
	Hours, Goal Choice
}

// SiteTick is a site's checkbox.
type SiteTick struct {
	Slug, Name string
	Ticked     bool
}

// ReportTrust says how far the figures can be believed.
type ReportTrust struct {
	Tone      Tone
	Verdict   string
	Standings []StandingDays
	Incidents []ReportIncident
	More      int // incidents that only the export lists

	Closures     []ReportIncident
	MoreClosures int
}

// StandingDays is the days that have one standing.
type StandingDays struct {
	Badge Badge
	Days  string
}

// ReportIncident is one note on the data.
type ReportIncident struct{ When, Where, What string }

// Value is a figure that opens the calls behind it. Empty Text is unknown.
type Value struct {
	Text       string
	URL, Opens string // optional: the list of calls, and what it holds
	Bar        Bar
}

// Bar is a share drawn beside a value. It is left out if it has no tone.
type Bar struct {
	Share float64
	Tone  Tone
}

// Stat is a figure against the period before.
type Stat struct {
	Key, Label    string
	Value, Before Value
	Change        Badge // empty where there is no fair comparison
	Note          string
}

// ReportCallbacks is how callers who were owed a call fared.
type ReportCallbacks struct {
	Stats  []Stat
	Fates  []Stat // how many ended in each way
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
	Values    []Value
	Standing  Badge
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
	Value
	Level  int // from 0 to HeatLevels
	Tone   Tone
	Shaded bool
}

func (c HeatCell) level() string { return "level-" + strconv.Itoa(c.Level) }
