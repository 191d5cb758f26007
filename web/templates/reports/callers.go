package reports

import "callvault/web/templates"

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
