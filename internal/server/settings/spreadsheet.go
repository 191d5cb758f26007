package settings

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"io"
	"net/http"

	"callvault/internal/access/auth"
	"callvault/internal/access/setupsheet"
	"callvault/internal/platform/refusal"
	"callvault/internal/platform/scratch"
	"callvault/internal/platform/table"
	"callvault/internal/server"
	pages "callvault/web/templates/settings"
)

// spreadsheetLimit has room for the largest file as base64, in which a preview hands it on.
const spreadsheetLimit = 2 * setupsheet.MaxSize

func (h *Handlers) spreadsheetPage(f *server.Form, refused error) error {
	return h.drawSpreadsheet(f, pages.SpreadsheetView{}, refused)
}

func (h *Handlers) drawSpreadsheet(f *server.Form, view pages.SpreadsheetView, refused error) (err error) {
	if view.SetupFrame, err = h.frame(f, "Set up from a spreadsheet", refused); err != nil {
		return err
	}
	view.Checklist = nil // It would push the preview, or links that are shown once, out of sight.
	return f.Render(pages.Spreadsheet(view))
}

// withUpload gives a form with a file the time that it needs.
func (h *Handlers) withUpload(serve func(*server.Form) error) server.Handler {
	return func(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
		ctx, cancel := server.ExtendDeadline(w, r)
		defer cancel()
		f, err := h.NewForm(w, r.WithContext(ctx), v)
		if err != nil {
			return err
		}
		return serve(f)
	}
}

func (h *Handlers) spreadsheetImporter(f *server.Form) setupsheet.Importer {
	return setupsheet.Importer{Edit: h.EditPractice, Rehearse: h.RehearsePractice, Accounts: h.Accounts.As(f.Viewer), By: h.AuditBy(f.R, f.Viewer), UserID: f.Viewer.UserID}
}

func (h *Handlers) spreadsheetPreview(f *server.Form) error {
	var upload scratch.Buffer
	defer upload.Close()
	if _, _, err := server.ReadUpload(f.R, &upload); errors.Is(err, table.ErrTooLarge) {
		return h.spreadsheetPage(f, setupsheet.ErrTooLarge)
	} else if err != nil {
		return h.spreadsheetPage(f, err)
	}
	var content bytes.Buffer
	file, err := setupsheet.Read(io.TeeReader(upload.Reader(), &content))
	if err != nil {
		return h.spreadsheetPage(f, err)
	}
	plan, err := h.spreadsheetImporter(f).Preview(f.Context(), file)
	if err != nil {
		return h.spreadsheetPage(f, err)
	}
	server.AuditDetail(f.R, plan.Summary())
	return h.drawSpreadsheet(f, pages.SpreadsheetView{Plan: &plan, Content: base64.StdEncoding.EncodeToString(content.Bytes())}, nil)
}

// spreadsheetApply gets the file back from the preview's form, so nothing is kept between the two, and any instance can answer.
func (h *Handlers) spreadsheetApply(f *server.Form) error {
	err := f.R.ParseMultipartForm(spreadsheetLimit)
	view := pages.SpreadsheetView{Content: f.Value("content")}
	content, undecoded := base64.StdEncoding.DecodeString(view.Content)
	if cmp.Or(err, undecoded) != nil || f.Value("digest") == "" {
		return h.spreadsheetPage(f, refusal.Invalid("the preview did not arrive whole; choose the file again"))
	}
	file, err := setupsheet.Read(bytes.NewReader(content))
	if err != nil {
		return h.spreadsheetPage(f, err)
	}
	plan, err := h.spreadsheetImporter(f).Apply(f.Context(), file, f.Value("digest"))
	server.AuditDetail(f.R, plan.Summary())
	view.Plan, view.Applied = &plan, err == nil
	for _, link := range plan.Links {
		view.Links = append(view.Links, pages.WelcomeLink{Email: link.Email, URL: h.PublicOrigin() + link.Path()})
	}
	return h.drawSpreadsheet(f, view, err)
}

func (h *Handlers) spreadsheetExport(name, mediaType string, write func(setupsheet.Export, io.Writer) error) server.Handler {
	return h.WithForm(func(f *server.Form) error {
		users, err := h.Accounts.Users(f.Context())
		if err != nil {
			return err
		}
		var file bytes.Buffer
		if err := write(setupsheet.NewExport(f.Directory, users), &file); err != nil {
			return err
		}
		f.W.Header().Set("Content-Disposition", `attachment; filename="`+name+`"`)
		server.Send(f.W, http.StatusOK, mediaType, file.Bytes())
		return nil
	})
}
