package settings

import (
	"net/http"
	"strings"

	"callvault/internal/access/auth"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/settings"
)

func TypedIn(r *http.Request, name string) string {
	return strings.TrimSpace(strings.ToValidUTF8(r.PostForm.Get(name), "\uFFFD"))
}

// setupNews is what a page says after a change. The address carries only the
// key, so a link cannot put words in Callvault's mouth.
var setupNews = map[string]string{
	"site-added": "The site was added.", "site-saved": "The site was saved.", "site-removed": "The site was removed.",
	"site-closed":   "The site was closed. Its history is kept, and callers who are owed a call stay on the call-back list.",
	"site-reopened": "The site is open again, with its history, its people and the numbers that it still had.",
	"closure-added": "The closure was added.", "closure-removed": "The closure was removed.",
	"mapped": "Saved. Calls that had no site are moving to it now.", "moved": "Saved. Calls from that time on are moving now.",
	"source-added": "The source was added.", "source-saved": "The source was saved.", "source-removed": "The source was removed. Its events and calls are kept.",
	"secret-added":   "The new secret is accepted beside the old. Retire the old one once the provider has changed over.",
	"secret-retired": "The secret was retired.",
	"forgotten":      "The locked secrets were forgotten. Open each source and enter them again.",

	"test-marked": "The call is marked as a test, and is leaving the figures and the call-back list.", "test-unmarked": "The call counts again.",
	"simulated-removed": "The simulated calls are leaving the figures now.",
}

func onwardTo(w http.ResponseWriter, r *http.Request, path, news string) error {
	http.Redirect(w, r, path+"?done="+news, http.StatusSeeOther)
	return nil
}

// setupFrame is what surrounds a page, and refreshes s.Practice for it. With a refusal, the page is a form that was sent and is shown again.
func (s *Handlers) setupFrame(r *http.Request, v auth.Viewer, title string, refused error) (frame pages.SetupFrame, status int, err error) {
	frame.Frame = s.PageFrame(v, templates.SectionSettings, title)
	if status, frame.Result, err = server.FormResult(refused); err != nil {
		return frame, 0, err
	}
	frame.Result.Done = setupNews[r.URL.Query().Get("done")]
	// Another instance may have made the change that led here.
	directory, err := s.Directory(r.Context())
	if err != nil {
		return frame, 0, err
	}
	frame.Checklist, err = s.OpenChecklist(r.Context(), v, directory)
	return frame, status, err
}
