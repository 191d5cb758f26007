package server

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/ingest/importer"
	"callvault/internal/platform/refusal"
	"callvault/internal/provider/calllog"
)

const (
	// uploadLimit leaves room for the form around the largest file.
	uploadLimit = calllog.MaxSize + bodyLimit
	// importTimeout covers sending the largest file on a slow line, and storing it.
	importTimeout = 10 * time.Minute
	// importPatience is enough for an upload that a second click has just cancelled to let go.
	importPatience = 5 * time.Second
)

func (s *Server) importRoutes() []route {
	return []route{
		{pattern: "GET /import", least: auth.Admin, handle: s.importPage},
		{pattern: "POST /import", least: auth.Admin, handle: s.importUpload, stream: true, bodyLimit: uploadLimit, audit: "import.run"},
		{pattern: "GET /import/{id}", least: auth.Admin, handle: s.importSummaryPage},
		{pattern: "POST /import/{id}/undo", least: auth.Admin, handle: s.importUndo, stream: true, audit: "import.undo"},
		{pattern: "GET /calls.csv", least: auth.Manager, handle: s.pageExport, stream: true, audit: "call.export"},
		{pattern: "POST /calls.csv", least: auth.Manager, handle: s.pageExport, stream: true, audit: "call.export"},
		{pattern: "GET /api/v1/imports", least: auth.Admin, handle: s.apiImports},
		{pattern: "POST /api/v1/imports", least: auth.Admin, handle: s.apiImportUpload, stream: true, bodyLimit: uploadLimit, audit: "import.run"},
		{pattern: "GET /api/v1/imports/{id}", least: auth.Admin, handle: s.apiImport},
		{pattern: "POST /api/v1/imports/{id}/undo", least: auth.Admin, handle: s.apiImportUndo, stream: true, audit: "import.undo"},
	}
}

// ImportDeps is what importing needs.
type ImportDeps struct {
	importer *importer.Importer
	// importing has room for one, because a file is held in memory while it is checked.
	importing chan struct{}
}

// NewImportDeps returns ImportDeps that store files with im.
func NewImportDeps(im *importer.Importer) ImportDeps {
	return ImportDeps{importer: im, importing: make(chan struct{}, 1)}
}

var (
	errImportBusy = &problemError{http.StatusConflict, "Another import is under way",
		"Callvault checks one file at a time. Try again in a moment."}
	errImportTooLarge = importTooLarge(calllog.ErrTooLarge)
)

func importTooLarge(cause error) *problemError {
	return &problemError{http.StatusRequestEntityTooLarge, "Too large", cause.Error()}
}

// upload is a file on its way in.
type upload struct {
	body io.Reader
	name string
	importer.Options
}

// fileError is a fault in an uploaded file, in words that name the command's flags.
type fileError struct{ error }

// importFile checks and stores the file that open finds in the request.
func (s *Server) importFile(w http.ResponseWriter, r *http.Request, v auth.Viewer, open func() (upload, error)) (importer.Import, error) {
	if r.ContentLength > uploadLimit {
		return importer.Import{}, errImportTooLarge
	}
	ctx, cancel := takeLonger(w, r)
	defer cancel()
	select {
	case s.importing <- struct{}{}:
		defer func() { <-s.importing }()
	case <-time.After(importPatience):
		return importer.Import{}, errImportBusy
	}

	u, err := open()
	if err != nil {
		return importer.Import{}, err
	}
	directory, err := s.Practice.Refresh(ctx, s.Queries)
	if err != nil {
		return importer.Import{}, err
	}
	u.Now = s.Now()
	file, err := importer.Check(u.body, u.Options, directory)
	if _, cut := errors.AsType[*http.MaxBytesError](err); cut {
		return importer.Import{}, errImportTooLarge
	}
	if refusal.Is(err, refusal.KindTooLarge) {
		return importer.Import{}, importTooLarge(err)
	}
	if err != nil {
		return importer.Import{}, fileError{err}
	}
	stored, err := s.importer.Store(ctx, file, u.name, v.Name)
	if refusal.Is(err, refusal.KindInvalid) {
		return importer.Import{}, fileError{err}
	}
	if err == nil {
		auditDetail(r, importPath(stored))
	}
	return stored, err
}

// takeLonger moves the server's deadlines, which suit a page and not a file.
func takeLonger(w http.ResponseWriter, r *http.Request) (context.Context, context.CancelFunc) {
	deadline, control := time.Now().Add(importTimeout), http.NewResponseController(w)
	// These fail only on a connection that is gone, which the next read finds too.
	_, _ = control.SetReadDeadline(deadline), control.SetWriteDeadline(deadline.Add(requestTimeout))
	return context.WithDeadline(r.Context(), deadline)
}

func (s *Server) undoImportInPath(w http.ResponseWriter, r *http.Request, v auth.Viewer) (importer.Import, error) {
	ctx, cancel := takeLonger(w, r)
	defer cancel()
	found, err := s.importInPath(r.WithContext(ctx))
	if err == nil {
		err = s.importer.Undo(ctx, found.ID, v.Name)
	}
	if err != nil {
		return found, err
	}
	return importer.Get(ctx, s.Queries, found.ID)
}

func (s *Server) importInPath(r *http.Request) (importer.Import, error) {
	id, err := strconv.ParseInt(r.PathValue("id"), 10, 64)
	if err != nil {
		return importer.Import{}, errNotFound
	}
	found, err := importer.Get(r.Context(), s.Queries, id)
	if errors.Is(err, importer.ErrNoImport) {
		return found, errNotFound
	}
	return found, err
}

func importPath(i importer.Import) string { return "/import/" + strconv.FormatInt(i.ID, 10) }
