package status

import "callvault/web/templates"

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
