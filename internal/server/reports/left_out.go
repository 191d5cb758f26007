package reports

import (
	"net/url"

	"callvault/internal/server"
	"callvault/web/templates"
)

// leftOut is what a report says of the calls of numbers that are marked as not a patient.
func (c comparison) leftOut() templates.LeftOut {
	view := templates.LeftOut{Count: c.LeftOut, Calls: c.all().LeftOutLink(), FrequentURL: templates.FrequentCallersPath}
	if sites := c.query.kept["site"]; len(sites) == 1 {
		view.FrequentURL = server.WithQuery(view.FrequentURL, url.Values{"site": sites})
	}
	if c.before.LeftOut > 0 {
		view.Before = c.before.all().LeftOutLink()
	}
	return view
}

// leftOutRow is the export's part of the same.
func (c comparison) leftOutRow() exportRow {
	calls := c.all().LeftOutLink()
	note := "Left out as not patients: " + calls.Text + "."
	if calls.URL != "" {
		note += " Callvault lists them at " + calls.URL
	}
	return exportRow{"section": "note", "name": "Left out", "note": note}
}
