// Package status draws the status page.
package status

import (
	"fmt"

	"callvault/web/templates"
)

// View is the admin's view of whether the figures can be trusted.
type View struct {
	Frame     templates.Frame
	Lede      string
	Verdict   templates.Badge
	Advice    string
	Reasons   []ReasonView
	Unread    bool // the database could not be read, so only the verdict is known
	Vault     []templates.Figure
	Window    string // the period that the sources' figures cover
	Sources   []SourceView
	Standings []StandingView
	Sweeps    []SweepView
	Dead      []DeadEventView
	DeadMore  int64
	Incidents IncidentsView

	RefreshURL string
	Machine    []templates.Figure
	Instances  []InstanceView
	History    VaultHistoryView
	Rejections []ReasonView
	Backups    *templates.BackupStanding // nil for a server that takes none
}

// ReasonView is something wrong now, and its remedy.
type ReasonView struct {
	Badge   templates.Badge
	Message string
	Remedy  string
	Detail  string
	// LinkURL, if any, is the page on which the remedy is carried out.
	LinkURL, LinkText string
}

// SourceView is one source's deliveries. Empty strings are unknown.
type SourceView struct {
	Name      string
	Provider  string
	Accepted  string
	Repeated  string
	Rejected  string
	LastEvent string
	P50       string
	P99       string
	Limit     string
	LimitUsed float64 // p99 over the limit
	Notes     []string
}

// meterWidth always shows a sliver, so that a fast source does not look unmeasured.
func (v SourceView) meterWidth() string {
	return fmt.Sprintf("%.0f%%", 100*min(max(v.LimitUsed, 0.04), 1))
}

func (v SourceView) meterTone() string {
	switch {
	case v.LimitUsed >= 1:
		return string(templates.Bad)
	case v.LimitUsed > 0.5:
		return string(templates.Warn)
	default:
		return string(templates.Good)
	}
}

// DeadEventView is an event that the workers gave up on.
type DeadEventView struct {
	ID       int64
	Source   string
	Received string
	Attempts string
	Error    string
}

// IncidentsView is one page of incidents.
type IncidentsView struct {
	Rows               []IncidentView
	NewerURL, OlderURL string // empty at that end
}

// IncidentView is one episode of a reason.
type IncidentView struct {
	Badge                    templates.Badge
	Started                  string
	Ended                    string
	Lasted                   string
	Where                    string
	Message                  string
	Recovered, RecoveredNote string
}

// VaultHistoryView is the vault's recent past, as charts and as a table.
type VaultHistoryView struct {
	Note    string
	Periods []templates.Period
	Charts  []TitledChart
	Rows    []VaultHistoryRow
}

// TitledChart is a chart under a heading.
type TitledChart struct {
	templates.Chart
	Title, Summary string
}

// VaultHistoryRow is one column of the charts.
type VaultHistoryRow struct {
	From, Note string
	Figures    []string // in the order of the headings; empty is unknown
}

var vaultHistoryHeadings = []string{"Accepted", "Repeated", "Rejected", "Answered 503", "Reply p99", "Depth", "Live depth", "Age"}

// StandingView is how one source's reconciliation stands.
type StandingView struct {
	Name     string
	Provider string
	Badge    templates.Badge
	Facts    []templates.Figure
	Problems []string
	Advice   string
	Command  string
	CanSweep bool
}

// SweepView is one sweep, or several in a row that found nothing.
type SweepView struct {
	Started string
	Source  string
	Cause   string
	Window  string
	Result  string
	Found   bool // it recovered or corrected a call
	Error   string
}

// InstanceView is one of the servers that share the database.
type InstanceView struct {
	ID, Where  string
	This       bool // it drew this page
	Badge      templates.Badge
	Condition  string
	CanRetire  bool
	RetireNote string
	ClockLeapt bool
}
