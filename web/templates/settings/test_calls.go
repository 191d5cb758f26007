package settings

// The pages about calls that were no patient's.
const (
	TestCallsPath = "/settings/test-calls"
	SimulatedPath = "/settings/simulated-calls"
)

// TestCallsView is the page on which an admin marks their own calls.
type TestCallsView struct {
	SetupFrame
	Newest, Marked []TestCallRow
}

// TestCallRow is one call there.
type TestCallRow struct{ ID, When, Site, Caller string }

// SimulatedView is the page that offers to remove simulated calls.
type SimulatedView struct {
	SetupFrame
	Sources []SimulatedSource
}

// SimulatedSource is what one source holds that was simulated.
type SimulatedSource struct {
	Name          string
	Calls, Events int
}
