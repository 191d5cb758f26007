package settings

import (
	"cmp"
	"context"
	"net/http"

	"callvault/internal/access/auth"
	"callvault/internal/platform/backup/nightly"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/internal/server/settings/setup"
	"callvault/web/templates"
	pages "callvault/web/templates/settings"
)

// doneMessages is what a page says after a change. The address carries only the
// key, so a link cannot put words in Callvault's mouth.
var doneMessages = map[string]string{
	"site-added": "The site was added.", "site-saved": "The site was saved.", "site-removed": "The site was removed.",
	"site-closed":   "The site was closed. Its history is kept, and callers who are owed a call stay on the call-back list.",
	"site-reopened": "The site is open again, with its history, its people and the numbers that it still had.",
	"region-added":  "The region was added.", "region-saved": "The region was saved.", "region-removed": "The region was removed.",
	"site-closing": "The site will close on that day. Until then nothing changes.",
	"site-merged":  "The sites were merged. The history is moving now, newest calls first.",
	"targets-set":  "Every site has the group’s targets from that date.", "targets-unlocked": "Managers can change their sites’ targets again.",
	"closure-added": "The closure was added.", "closure-removed": "The closure was removed.",
	"holidays-added": "The holidays were added as closures.", "holidays-held": "Those days were closed already.",
	"named":  "The name was saved.",
	"mapped": "Saved. Calls that had no site are moving to it now.", "moved": "Saved. Calls from that time on are moving now.",
	"source-added": "The source was added.", "source-saved": "The source was saved.", "source-removed": "The source was removed. Its events and calls are kept.",
	"secret-added":   "The new secret is accepted beside the old. Retire the old one once the provider has changed over.",
	"secret-retired": "The secret was retired.",
	"forgotten":      "The locked secrets were forgotten. Open each source and enter them again.",

	"test-marked": "The call is marked as a test, and is leaving the figures and the call-back list.", "test-unmarked": "The call counts again.",
	"simulated-removed": "The simulated calls are leaving the figures now.",

	"backups-saved": "Saved. A new folder gets its first backup now.", "backup-asked": "A backup is starting. Refresh this page to see how it went.",
	"sheet-kept": "The recovery sheet is confirmed.", "identity-made": "Later backups need the new recovery sheet. Save it now, and keep the old one until its backups are gone.",
}

// show serves a page that is also drawn for a refused form, when none was sent.
func (h *Handlers) show(draw func(f *server.Form, refused error) error) server.Handler {
	return func(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
		f, err := h.NewForm(w, r, v)
		if err != nil {
			return err
		}
		return draw(f, nil)
	}
}

// frame is what surrounds a page. With a refusal, the page is a form that was sent and is shown again.
func (h *Handlers) frame(f *server.Form, title string, refused error) (frame pages.SetupFrame, err error) {
	frame.Frame = h.PageFrame(f.Viewer, templates.SectionSettings, title)
	if f.Status, frame.Result, err = server.FormResult(refused); err != nil {
		return frame, err
	}
	frame.Result.Done = cmp.Or(f.Result.Done, doneMessages[f.R.URL.Query().Get("done")])
	frame.Checklist, err = h.OpenChecklist(f.Context(), f.Viewer, f.Directory)
	return frame, err
}

func (h *Handlers) checklist(ctx context.Context, directory *practice.Directory) (list pages.Checklist, hidden bool, err error) {
	p, err := setup.ReadProgress(ctx, h.DB, directory, h.Sources.Current(), h.Now())
	if err != nil {
		return nil, false, err
	}
	site, numbers, sources := pages.AddSitePath, "What patients dial", string(templates.TabSources)
	if p.HasSite {
		site = string(templates.TabSites)
	}
	if p.Stray && !p.FirstCall {
		numbers = "A call matched no site"
	}
	alerts, locked := h.Alerts.Settings()
	first := sources
	if p.Source != "" {
		first = templates.SourcePath(p.Source)
	}
	list = pages.Checklist{
		{Title: "Add a site", Hint: "Its time zone and hours", URL: site, Done: p.HasSite},
		{Title: "Give it numbers", Hint: numbers, URL: string(templates.TabNumbers), Done: p.HasPlaces},
		{Title: "Add a source", Hint: "Your phone provider", URL: sources, Done: p.Source != ""},
		{Title: "Ring the practice", Hint: "And see the call arrive", URL: first, Done: p.FirstCall},
		{Title: "Add your people", Hint: "Staff and managers", URL: string(templates.TabPeople), Done: p.HasPeople},
		{Title: "Set up alerts", Hint: "Hear of trouble first", URL: string(templates.TabAlerts), Done: locked == nil && len(alerts.Destinations()) > 0},
	}
	if h.Backups != nil {
		var sheet nightly.Confirmation
		sheet, err = nightly.ReadConfirmation(ctx, h.DB, h.Backups.Keyring)
		list = append(list, pages.ChecklistStep{Title: "Keep backups", Hint: "Save the recovery sheet", URL: backupsPath, Done: sheet.Current})
	}
	return list, p.Hidden, err
}

// OpenChecklist returns the checklist for a page, or nil if this viewer has none to see.
func (h *Handlers) OpenChecklist(ctx context.Context, v auth.Viewer, directory *practice.Directory) (pages.Checklist, error) {
	if v.Role != auth.Admin {
		return nil, nil
	}
	list, hidden, err := h.checklist(ctx, directory)
	if err != nil || hidden || list.Next() < 0 {
		return nil, err
	}
	return list, nil
}

func (h *Handlers) checklistPart(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	list, _, err := h.checklist(r.Context(), h.Practice.Current())
	if err != nil {
		return err
	}
	return server.Render(w, r, http.StatusOK, pages.ChecklistPart(list))
}

func (h *Handlers) checklistHide(f *server.Form) error {
	if err := setup.HideChecklist(f.Context(), h.DB); err != nil {
		return err
	}
	return server.Redirect(f.W, f.R, string(templates.TabSites))
}
