package settings

import (
	"context"
	"io"

	"callvault/internal/platform/refusal"
	"callvault/internal/platform/scratch"
	"callvault/internal/platform/table"
	"callvault/internal/practice/patient"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/settings"
)

const (
	patientsPath = string(templates.TabPatients)
	// patientsLimit leaves room for the form around the largest file.
	patientsLimit = table.MaxSize + server.BodyLimit
)

var errUploadingPatients = refusal.Conflict("another list is being read; try again in a moment")

func (h *Handlers) patientsPage(f *server.Form) error { return h.showPatients(f, "") }

func (h *Handlers) showPatients(f *server.Form, region string) error {
	ctx, cancel := context.WithTimeout(f.Context(), server.RequestTimeout)
	defer cancel()
	list, err := patient.Current(ctx, h.DB)
	if err != nil {
		return err
	}
	view := pages.PatientsView{Frame: h.PageFrame(f.Viewer, templates.SectionSettings, "Patients"), Result: f.Result, List: list, Region: region}
	if list.Exists() {
		view.Uploaded = "Uploaded " + f.When(list.UploadedAt) + " by " + list.UploadedBy
	}
	switch done := f.R.URL.Query().Get("done"); {
	case done == "uploaded" && list.Exists():
		view.Result.Done = list.Summary() + " Their names now appear beside their numbers."
	case done == "cleared" && !list.Exists():
		view.Result.Done = "The list is removed. Backups made earlier still have it."
	}
	return f.Render(pages.Patients(view))
}

func (h *Handlers) patientsUpload(f *server.Form) error {
	region, err := h.replacePatients(f)
	if err == nil {
		return f.Finish(patientsPath, "uploaded")
	}
	if !f.Refuse("Nothing was changed", err) {
		return err
	}
	// A browser that is still sending shows a broken connection instead of our answer.
	_, _ = io.Copy(io.Discard, f.R.Body)
	return h.showPatients(f, region)
}

func (h *Handlers) replacePatients(f *server.Form) (region string, err error) {
	if f.R.ContentLength > patientsLimit {
		return "", table.ErrTooLarge
	}
	if !h.uploadingPatients.TryLock() {
		return "", errUploadingPatients
	}
	defer h.uploadingPatients.Unlock()
	var file scratch.Buffer
	defer file.Close()
	_, fields, err := server.ReadUpload(f.R, &file)
	if region = fields.Get("region"); err != nil {
		return region, err
	}
	list, err := h.Patients.Replace(f.Context(), patient.Upload{File: file.Reader(), By: f.Viewer.Name, Region: region})
	if err == nil {
		server.AuditDetail(f.R, list.Summary())
	}
	return region, err
}

func (h *Handlers) patientsClear(f *server.Form) error {
	if _, err := h.Patients.Clear(f.Context()); err != nil {
		return err
	}
	return f.Finish(patientsPath, "cleared")
}
