// Package calls serves the call history, each call's page, and the export of calls.
package calls

import (
	"callvault/internal/access/auth"
	"callvault/internal/insight/lookup"
	"callvault/internal/insight/report"
	"callvault/internal/insight/voicemail"
	"callvault/internal/server"
)

// Handlers serves the area.
type Handlers struct {
	*server.Server
	Reports *report.Reader
	Finder  lookup.Finder

	Voicemails *voicemail.Fetcher
}

// Routes is the area's part of the routing table.
func (h *Handlers) Routes() []server.Route {
	return []server.Route{
		{Pattern: "GET /calls", MinRole: auth.Staff, Handle: h.listPage, Audit: "call.search"},
		{Pattern: "POST /calls", MinRole: auth.Staff, Handle: h.orByID(h.search)},
		{Pattern: "GET /calls/{id}", MinRole: auth.Staff, Handle: h.callPage, Audit: "call.view"},
		{Pattern: "GET /calls.csv", MinRole: auth.Manager, Handle: h.pageExport, Stream: true, Audit: "call.export"},
		{Pattern: "POST /calls.csv", MinRole: auth.Manager, Handle: h.pageExport, Stream: true, Audit: "call.export"},
		{Pattern: "GET /calls.xlsx", MinRole: auth.Manager, Handle: h.pageExport, Stream: true, Audit: "call.export"},
		{Pattern: "GET /api/v1/calls", MinRole: auth.Staff, Handle: h.apiList, Audit: "call.search"},
		{Pattern: "GET /api/v1/calls/{id}", MinRole: auth.Staff, Handle: h.apiCall, Audit: "call.view"},
		{Pattern: "GET /api/v1/calls.xlsx", MinRole: auth.Manager, Handle: h.apiExport, Stream: true, Audit: "call.export"},
		{Pattern: "GET /api/v1/calls.csv", MinRole: auth.Manager, Handle: h.apiExport, Stream: true, Audit: "call.export"},
	}
}
