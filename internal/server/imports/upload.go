package imports

import (
	"errors"
	"io"
	"net/http"
	"strconv"

	"callvault/internal/access/auth"
	"callvault/internal/ingest/importer"
	"callvault/internal/ingest/layout"
	"callvault/internal/provider/calllog"
	"callvault/internal/server"
)

// upload is a file on its way in.
type upload struct {
	body io.Reader
	name string
	importer.Options
}

// store checks and stores the file that open finds in the request. Its refusals name the command's flags.
func (h *Handlers) store(w http.ResponseWriter, r *http.Request, v auth.Viewer, open func() (upload, error)) (importer.Import, error) {
	if r.ContentLength > uploadLimit {
		return importer.Import{}, calllog.ErrTooLarge
	}
	ctx, cancel := server.ExtendDeadline(w, r)
	defer cancel()
	if err := server.AwaitUploadSlot(ctx, h.importing); err != nil {
		return importer.Import{}, err
	}
	defer h.importing.Release(1)

	u, err := open()
	if err != nil {
		return importer.Import{}, err
	}
	directory, err := h.Directory(ctx)
	if err != nil {
		return importer.Import{}, err
	}
	if u.Remembered, err = layout.List(ctx, h.DB); err != nil {
		return importer.Import{}, err
	}
	u.Now = h.Now()
	file, err := importer.Check(u.body, u.Options, directory)
	if _, cut := errors.AsType[*http.MaxBytesError](err); cut {
		return importer.Import{}, calllog.ErrTooLarge
	}
	if err != nil {
		return importer.Import{}, err
	}
	defer file.Close()
	stored, err := h.Importer.Store(ctx, file, u.name, v.Name)
	if err == nil {
		server.AuditDetail(r, importPath(stored))
	}
	return stored, err
}

func (h *Handlers) undoInPath(w http.ResponseWriter, r *http.Request, v auth.Viewer) (importer.Import, error) {
	ctx, cancel := server.ExtendDeadline(w, r)
	defer cancel()
	found, err := h.importInPath(r.WithContext(ctx))
	if err == nil {
		err = h.Importer.Undo(ctx, found.ID, v.Name)
	}
	if err != nil {
		return found, err
	}
	return importer.Get(ctx, h.DB, found.ID)
}

func (h *Handlers) importInPath(r *http.Request) (importer.Import, error) {
	id, err := strconv.ParseInt(r.PathValue("id"), 10, 64)
	if err != nil {
		return importer.Import{}, server.ErrNotFound
	}
	return importer.Get(r.Context(), h.DB, id)
}

func importPath(i importer.Import) string { return "/import/" + strconv.FormatInt(i.ID, 10) }
