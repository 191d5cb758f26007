package templates

import "fmt"

// StatusView is the admin's view of whether the figures can be trusted.
type StatusView struct {
	Frame     Frame
	Lede      string
	Verdict   Badge
	Advice    string
	Reasons   []ReasonView
	Unread    bool // the database could not be read, so only the verdict is known
	Vault     []Figure
	Window    string // the period that the sources' figures cover
	Sources   []SourceView
	Standings []StandingView
	Sweeps    []SweepView
	Dead      []DeadEventView
	DeadMore  int64
	Incidents []IncidentView
}

// ReasonView is something wrong now, and its remedy.
type ReasonView struct {
	Badge   Badge
	Message string
	Remedy  string
	Detail  string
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
		return string(Bad)
	case v.LimitUsed > 0.5:
		return string(Warn)
	default:
		return string(Good)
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

// IncidentView is one episode of a reason.
type IncidentView struct {
	Badge   Badge
	Started string
	Lasted  string
	Where   string
	Message string
}
