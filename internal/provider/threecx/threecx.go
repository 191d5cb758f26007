// Package threecx reads 3CX's call reports, which have a row for each stage of a call.
package threecx

import (
	"callvault/internal/provider"
	"callvault/internal/provider/calllog"
)

// System is 3CX, of which Callvault reads only files.
type System struct{}

// Info implements provider.System.
func (System) Info() provider.Info {
	return provider.Info{Name: "3cx", Title: "3CX", Logs: []*calllog.Layout{report}}
}

var report = &calllog.Layout{
	Format: "3cx", Title: "3CX call report", System: "3CX", File: "3CX's call report",
	Advice:  "The Call Log or Inbound Calls report, exported in English. The stages of a call are joined into one.",
	Columns: []string{"Call Time", "Call ID", "From", "To", "Direction", "Did", "Status", "Ringing", "Talking", "Details"},
	Aliases: map[string]string{"callerid": "From", "destination": "To", "calleeid": "To", "reason": "Details", "callactivitydetails": "Details"},
	Marks:   []string{"Call Time", "To", "Ringing", "Talking"}, Needs: []string{"From", "Status"},
	Cure: "export 3CX's report with all of its columns", Date: "Call Time", Result: "Status", Read: readReport,
}
