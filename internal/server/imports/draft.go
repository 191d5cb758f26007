package imports

import (
	"bytes"
	"context"
	"net/http"
	"strconv"

	"callvault/internal/access/auth"
	"callvault/internal/ingest/importer"
	"callvault/internal/ingest/layout"
	"callvault/internal/platform/refusal"
	"callvault/internal/platform/scratch"
	"callvault/internal/platform/table"
	"callvault/internal/practice"
	"callvault/internal/server"
)

var errChanged = refusal.Conflict("the choices were changed in another window, so look over the preview again")

// draft is a held file, open for one request.
type draft struct {
	layout.Draft
	viewer    auth.Viewer
	table     *table.File
	directory *practice.Directory
}

func draftPath(token string) string { return "/import/drafts/" + token }

func (h *Handlers) drafts(v auth.Viewer) layout.Drafts {
	return layout.Drafts{DB: h.Importer.Pool, Owner: v.Name, Now: h.Now()}
}

// hold keeps an uploaded file, and leads to the questions about it.
func (h *Handlers) hold(w http.ResponseWriter, r *http.Request, v auth.Viewer, name string, file *scratch.Buffer, q *layout.QuestionError) error {
	ctx, cancel := server.ExtendDeadline(w, r)
	defer cancel()
	token, err := h.drafts(v).Hold(ctx, name, file.Reader(), q)
	if err != nil {
		return err
	}
	server.AuditDetail(r, "held for questions, with nothing imported")
	return server.Redirect(w, r, draftPath(token))
}

// withDraft opens the file that the address names. Each step reads all of it, so it takes an upload's turn.
func (h *Handlers) withDraft(step func(http.ResponseWriter, *http.Request, *draft) error) server.Handler {
	return func(w http.ResponseWriter, r *http.Request, v auth.Viewer) (err error) {
		ctx, cancel := server.ExtendDeadline(w, r)
		defer cancel()
		if err := server.AwaitUploadSlot(ctx, h.importing); err != nil {
			return err
		}
		defer h.importing.Release(1)
		d := &draft{viewer: v}
		if d.Draft, err = h.drafts(v).Open(ctx, r.PathValue("token")); err != nil {
			return err
		}
		if d.directory, err = h.Directory(ctx); err != nil {
			return err
		}
		if d.table, err = table.Open(bytes.NewReader(d.File)); err != nil {
			return err
		}
		defer d.table.Close()
		d.File = nil
		return step(w, r.WithContext(ctx), d)
	}
}

func (h *Handlers) checkDraft(d *draft) (*importer.File, error) {
	return importer.CheckTable(d.table, importer.Options{Mapping: &d.Mapping, Now: h.Now()}, d.directory)
}

func (h *Handlers) confirmDraft(w http.ResponseWriter, r *http.Request, d *draft) error {
	// A draft whose form was never sent holds only a proposal.
	if d.Reason != "" {
		return server.Redirect(w, r, draftPath(d.Token))
	}
	if r.PostForm.Get("revision") != strconv.Itoa(int(d.Revision)) {
		return h.drawPreview(w, r, d, errChanged)
	}
	file, err := h.checkDraft(d)
	if err != nil {
		return h.drawChoices(w, r, d, err)
	}
	defer file.Close()
	stored, err := h.Importer.Store(r.Context(), file, d.FileName, d.viewer.Name)
	if err != nil {
		return h.drawChoices(w, r, d, err)
	}
	server.AuditDetail(r, importPath(stored))
	// The calls are stored, whatever becomes of this. A file that stays is pruned when its time is up.
	if err := h.drafts(d.viewer).Discard(context.WithoutCancel(r.Context()), d.Token); err != nil {
		h.Log.Warn("an imported file is still held", "error", err)
	}
	return server.Redirect(w, r, importPath(stored))
}

func (h *Handlers) discardDraft(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	if err := h.drafts(v).Discard(r.Context(), r.PathValue("token")); err != nil {
		return err
	}
	return server.Redirect(w, r, "/import")
}
