package calls

import (
	"callvault/internal/access/auth"
	"callvault/internal/insight/caller"
	"callvault/internal/provider"
	"callvault/internal/server"
)

// CallerHandlers serves all that is held on one caller, and the search of notes.
type CallerHandlers struct {
	*Handlers
	Callers   caller.Reader
	Providers provider.Set
}

// Routes has the export as a GET, since the reply to a form is stored for a while.
func (h *CallerHandlers) Routes() []server.Route {
	return []server.Route{
		{Pattern: "GET /caller", MinRole: auth.Manager, Handle: h.page, Audit: "caller.view"},
		{Pattern: "POST /caller", MinRole: auth.Manager, Handle: h.find},
		{Pattern: "GET /caller/print", MinRole: auth.Manager, Handle: h.complaintFile, Audit: "caller.print"},
		{Pattern: "GET /caller/export", MinRole: auth.Manager, Handle: h.reviewExport, Audit: "caller.review"},
		{Pattern: "GET /caller.csv", MinRole: auth.Manager, Handle: h.accessExport, Audit: "caller.export"},
		{Pattern: "GET /api/v1/caller", MinRole: auth.Manager, Handle: h.apiCaller, Audit: "caller.view"},
		{Pattern: "GET /notes", MinRole: auth.Manager, Handle: h.notesPage, Audit: "note.search"},
		{Pattern: "POST /notes", MinRole: auth.Manager, Handle: h.searchNotes},
	}
}
