// Package reports serves the managers' reports. It words and links the figures, which package report works out.
package reports

import (
	"callvault/internal/access/auth"
	"callvault/internal/insight/callback"
	"callvault/internal/insight/report"
	"callvault/internal/server"
)

// Handlers serves the area.
type Handlers struct {
	*server.Server
	Reports   *report.Reader
	Callbacks *callback.Service
}

// Routes is the area's part of the routing table.
func (h *Handlers) Routes() []server.Route {
	return []server.Route{
		{Pattern: "GET /reports", MinRole: auth.Manager, Handle: h.page},
		{Pattern: "GET " + callersPath, MinRole: auth.Manager, Handle: h.callersPage, Audit: "call.search"},
		{Pattern: "GET /reports.csv", MinRole: auth.Manager, Handle: h.export, Audit: "report.export"},
		{Pattern: "GET /reports.xlsx", MinRole: auth.Manager, Handle: h.workbook, Audit: "report.export"},
		{Pattern: "GET /api/v1/report.xlsx", MinRole: auth.Manager, Handle: h.apiWorkbook, Audit: "report.export"},
		{Pattern: "GET /api/v1/report", MinRole: auth.Manager, Handle: h.apiReport},
		{Pattern: "GET " + callbacksPath, MinRole: auth.Manager, Handle: h.callbacksPage, Audit: "callback.search"},
		{Pattern: "GET " + dayNotesPath, MinRole: auth.Manager, Handle: h.WithForm(h.dayNotesPage)},
		{Pattern: "POST " + dayNotesPath, MinRole: auth.Manager, Handle: h.editDayNotes("added", h.addDayNote), Audit: "daynote.add"},
		{Pattern: "POST " + dayNoteChangePath, MinRole: auth.Manager, Handle: h.editDayNotes("changed", h.changeDayNote), Audit: "daynote.change"},
		{Pattern: "POST " + dayNoteDeletePath, MinRole: auth.Manager, Handle: h.editDayNotes("deleted", h.deleteDayNote), Audit: "daynote.delete"},
	}
}
