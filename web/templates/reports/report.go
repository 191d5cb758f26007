// Package reports draws the report, and the lists that its figures open.
package reports

import (
	"strconv"

	"callvault/web/templates"
)

// View is the report page. Of its parts, only those of the chosen tab are set.
type View struct {
	templates.Frame
	Lede string
	Form Form
	// The downloads. Dates that were refused have none, and no Trust.
	WorkbookURL, FiguresURL, CallsURL string

	Tabs  []templates.Period
	Empty *templates.Empty // if set, there are no figures
	// Warning repeats the summary's word on a gap, on the other tabs.
	Warning string

	Summary *Summary
	Leagues []League
	Months  *Months

	Stats     []templates.Stat
	Charts    []TitledChart
	Heat      *Heat
	Callers   *Reach
	Callbacks CallbackFigures
	Pair      []Table // side by side
	Tables    []Table

	DayNotes    DayNotes
	LeftOut     templates.LeftOut
	Trust       Trust
	Definitions []templates.Definition
}

// TitledChart is a chart on a card of its own.
type TitledChart struct {
	Title string
	Chart templates.Chart
}

// Form chooses what a report is about.
type Form struct {
	Periods              []PeriodGroup
	Period               string             // empty where the dates are no named period's
	Kept                 []templates.Option // the name and value of each parameter that has no field
	Region               templates.Choice
	Sites                []templates.SiteTick
	SitesLabel           string
	From, To             string
	Hours, Against, Goal templates.Choice
}

// PeriodGroup is one kind of named period.
type PeriodGroup struct {
	Label   string
	Options []templates.Option
}

// Trust says how far the figures can be believed.
type Trust struct {
	Tone      templates.Tone
	Verdict   string
	Standings []StandingDays
	Incidents []Incident
	More      int // incidents that only the export lists

	Closures     []Incident
	MoreClosures int
	Notes        []string // on the comparison, the targets and the waits
}

// StandingDays is the days that have one standing.
type StandingDays struct {
	Badge templates.Badge
	Days  string
}

// Incident is one note on the data.
type Incident struct{ When, Where, What string }

// CallbackFigures is how callers who were owed a call fared.
type CallbackFigures struct {
	Stats []templates.Stat
	Fates []templates.Stat // how many ended in each way
	Note  string
}

// Table is rows of figures.
type Table struct {
	ID, Title, Hint string
	Heads           []string // of the name, and then of each value
	Rows            []Row
	Total           *Row
	Foot            string
}

// Row is one line of a table. All of a table's rows have a standing, or none does.
type Row struct {
	Name, URL string
	Values    []templates.Value
	Standing  templates.Badge
	Shaded    bool
}

func (t Table) hasStanding() bool { return len(t.Rows) > 0 && t.Rows[0].Standing.Text != "" }

// Heat is the week by half hour, in several figures.
type Heat struct {
	Maps    []HeatMap
	Notes   []string
	RotaURL string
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

// CallersView is one page of the callers behind a report's figure.
type CallersView struct {
	Frame         templates.Frame
	Lede, BackURL string
	Total         int64           // on all pages
	Count         string          // Total in words
	Calls         templates.Value // that they made
	ShowAnswered  bool
	Rows          []Caller
	Foot          templates.ListFoot
}

// Caller is one number. Its address, time and site are those of its latest call.
type Caller struct {
	URL, Number     string
	Calls, Answered int64
	Day, Time, Site string
}

// CallbacksView is the rows behind one of a report's call-back figures.
type CallbacksView struct {
	Frame         templates.Frame
	Lede, BackURL string
	Total         int
	Rows          []Callback
	Foot          templates.ListFoot
}

// Callback is one row, and what became of it.
type Callback struct {
	Call, Day, Time, Number, Site string
	Attempts                      int
	Fate, Delay                   string
	URL                           string // of the first call; empty if that was to a site that the reader may not see
}
