package templates

// StandingView is how one source's reconciliation stands.
type StandingView struct {
	Name     string
	Provider string
	Badge    Badge
	Facts    []Figure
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

// CheckView is what the provider's record did to a call. It is zero if that was never read.
type CheckView struct {
	Badge   Badge
	When    string
	Why     string
	Changes []Change
}

// Change is one field that the record changed. Empty values are unknown.
type Change struct {
	Label  string
	Before string
	After  string
	Why    string
}
