// Package imports serves uploads of call logs, the questions about a layout that is not known, and undoing.
package imports

import (
	"golang.org/x/sync/semaphore"

	"callvault/internal/access/auth"
	"callvault/internal/ingest/importer"
	"callvault/internal/provider/calllog"
	"callvault/internal/server"
)

// uploadLimit leaves room for the form around the largest file.
const uploadLimit = calllog.MaxSize + server.BodyLimit

// Handlers serves the area.
type Handlers struct {
	*server.Server
	Importer *importer.Importer
	// importing has room for one, since checking a file takes a processor and scratch space.
	importing *semaphore.Weighted
}

// Routes is the area's part of the routing table.
func (h *Handlers) Routes() []server.Route {
	return []server.Route{
		{Pattern: "GET /import", MinRole: auth.Admin, Handle: h.page},
		{Pattern: "POST /import", MinRole: auth.Admin, Handle: h.upload, Stream: true, BodyLimit: uploadLimit, Audit: "import.run"},
		{Pattern: "GET /import/{id}", MinRole: auth.Admin, Handle: h.summaryPage},
		{Pattern: "POST /import/{id}/undo", MinRole: auth.Admin, Handle: h.undo, Stream: true, Audit: "import.undo"},
		{Pattern: "GET /import/drafts/{token}", MinRole: auth.Admin, Handle: h.withDraft(h.choicesPage), Stream: true, Audit: "import.view"},
		{Pattern: "POST /import/drafts/{token}/choices", MinRole: auth.Admin, Handle: server.Posted(h.withDraft(h.choose)), Stream: true, Audit: "import.choose"},
		{Pattern: "GET /import/drafts/{token}/preview", MinRole: auth.Admin, Handle: h.withDraft(h.previewPage), Stream: true, Audit: "import.view"},
		{Pattern: "POST /import/drafts/{token}/confirm", MinRole: auth.Admin, Handle: server.Posted(h.withDraft(h.confirmDraft)), Stream: true, Audit: "import.run"},
		{Pattern: "POST /import/drafts/{token}/discard", MinRole: auth.Admin, Handle: h.discardDraft, Audit: "import.discard"},
		{Pattern: "POST /import/layouts/{id}/forget", MinRole: auth.Admin, Handle: h.forget, Audit: "layout.forget"},
		{Pattern: "GET /api/v1/layouts", MinRole: auth.Admin, Handle: h.apiLayouts},
		{Pattern: "POST /api/v1/layouts/{id}/forget", MinRole: auth.Admin, Handle: h.apiForget, Audit: "layout.forget"},
		{Pattern: "GET /api/v1/imports", MinRole: auth.Admin, Handle: h.apiList},
		{Pattern: "POST /api/v1/imports", MinRole: auth.Admin, Handle: h.apiUpload, Stream: true, BodyLimit: uploadLimit, Audit: "import.run"},
		{Pattern: "GET /api/v1/imports/{id}", MinRole: auth.Admin, Handle: h.apiGet},
		{Pattern: "POST /api/v1/imports/{id}/undo", MinRole: auth.Admin, Handle: h.apiUndo, Stream: true, Audit: "import.undo"},
	}
}

// New returns handlers that store files with im.
func New(core *server.Server, im *importer.Importer) *Handlers {
	return &Handlers{Server: core, Importer: im, importing: semaphore.NewWeighted(1)}
}
