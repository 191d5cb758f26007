package server

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgconn"

	"callvault/internal/access/auth"
	"callvault/internal/ingest/source"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/server/settings/setup"
	"callvault/web/templates"
)

// SetupDeps is what the pages for sites, numbers and sources need.
type SetupDeps struct {
	Welcome        setup.Welcome
	SourceRegistry source.Registry
	// EditPractice returns once this instance goes by the change.
	EditPractice func(context.Context, func(*practice.Editor) error) error
	// TrySource asks a source's API, within its rate limit.
	TrySource func(context.Context, source.Source) error
}

// Pages that add something are not under their list's address, where "new" could be a name.
func (s *Server) setupRoutes() []route {
	return []route{
		{pattern: "GET " + setup.WelcomePath + "{secret}", least: anyone, handle: s.welcomePage},
		{pattern: "POST " + setup.WelcomePath + "{secret}", least: anyone, handle: posted(s.welcomeAdmin), audit: "user.first"},
		{pattern: "GET /settings/checklist", least: auth.Admin, handle: s.checklistPart},
		{pattern: "POST /settings/checklist/hide", least: auth.Admin, handle: confirmedPost(s.checklistHide), audit: "checklist.hide"},

		{pattern: "GET /settings/sites", least: auth.Manager, handle: s.sitesSettings},
		{pattern: "GET /settings/add-site", least: auth.Admin, handle: s.siteAddPage},
		{pattern: "POST /settings/add-site", least: auth.Admin, handle: posted(s.siteAdd), audit: "site.add"},
		{pattern: "GET /settings/sites/{site}", least: auth.Manager, handle: s.siteSettings},
		{pattern: "POST /settings/sites/{site}", least: auth.Manager, handle: posted(s.siteChange), audit: "site.change"},
		{pattern: "POST /settings/sites/{site}/remove", least: auth.Admin, handle: confirmedPost(s.siteRemove), audit: "site.remove"},
		{pattern: "POST /settings/sites/{site}/reopen", least: auth.Admin, handle: posted(s.siteReopen), audit: "site.reopen"},
		{pattern: "POST /settings/closures", least: auth.Manager, handle: posted(s.closureAdd), audit: "site.closure.add"},
		{pattern: "POST /settings/closures/{closure}/remove", least: auth.Manager, handle: posted(s.closureRemove), audit: "site.closure.remove"},

		{pattern: "GET /settings/numbers", least: auth.Admin, handle: s.numbersSettings},
		{pattern: "POST /settings/numbers", least: auth.Admin, handle: posted(s.numbersAdd), audit: "mapping.add"},
		{pattern: "POST /settings/numbers/seen", least: auth.Admin, handle: posted(s.numbersTake), audit: "mapping.add"},
		{pattern: "GET /settings/numbers/{mapping}", least: auth.Admin, handle: s.numberMovePage},
		{pattern: "POST /settings/numbers/{mapping}", least: auth.Admin, handle: posted(s.numberMove), audit: "mapping.move"},

		{pattern: "GET /settings/sources", least: auth.Admin, handle: s.sourcesSettings},
		{pattern: "GET /settings/add-source/{provider}", least: auth.Admin, handle: s.sourceAddPage},
		{pattern: "POST /settings/add-source/{provider}", least: auth.Admin, handle: posted(s.sourceAdd), audit: "source.add"},
		{pattern: "POST /settings/key-lost", least: auth.Admin, handle: confirmedPost(s.sourcesForget), audit: "source.forget"},
		{pattern: "GET /settings/sources/{source}", least: auth.Admin, handle: s.sourceSettings},
		{pattern: "GET /settings/sources/{source}/arrivals", least: auth.Admin, handle: s.arrivalsPart},
		{pattern: "POST /settings/sources/{source}/test", least: auth.Admin, handle: posted(s.sourceTest), audit: "source.test"},
		{pattern: "POST /settings/sources/{source}/credentials", least: auth.Admin, handle: posted(s.sourceSetAPI), audit: "source.change"},
		{pattern: "POST /settings/sources/{source}/credentials/remove", least: auth.Admin, handle: confirmedPost(s.sourceDropAPI), audit: "source.change"},
		{pattern: "POST /settings/sources/{source}/secrets", least: auth.Admin, handle: posted(s.sourceAddSecret), audit: "source.change"},
		{pattern: "POST /settings/sources/{source}/secrets/retire", least: auth.Admin, handle: confirmedPost(s.sourceRetireSecret), audit: "source.change"},
		{pattern: "POST /settings/sources/{source}/sites", least: auth.Admin, handle: posted(s.sourceSetSites), audit: "source.change"},
		{pattern: "POST /settings/sources/{source}/reenter", least: auth.Admin, handle: posted(s.sourceReenter), audit: "source.change"},
		{pattern: "POST /settings/sources/{source}/remove", least: auth.Admin, handle: confirmedPost(s.sourceRemove), audit: "source.remove"},
	}
}

// posted reads the form before the handler runs.
func posted(h handler) handler {
	return func(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
		if err := parseForm(r); err != nil {
			return err
		}
		return h(w, r, v)
	}
}

// confirmedPost is posted for what cannot be undone.
func confirmedPost(h handler) handler {
	return posted(func(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
		if r.PostForm.Get("confirm") != "yes" {
			return badParam("confirm", "this cannot be undone, so give yes")
		}
		return h(w, r, v)
	})
}

func typedIn(r *http.Request, name string) string {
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
func (s *Server) setupFrame(r *http.Request, v auth.Viewer, title string, refusal error) (frame templates.SetupFrame, status int, err error) {
	frame.Frame = s.pageFrame(v, templates.SectionSettings, title)
	frame.Result.Done, status = setupNews[r.URL.Query().Get("done")], http.StatusOK
	if refusal != nil {
		if !blamesTheForm(refusal) {
			return frame, 0, refusal
		}
		frame.Result.Error, status = asSentence(formText(refusal)), http.StatusBadRequest
	}
	// Another instance may have made the change that led here.
	directory, err := s.Practice.Refresh(r.Context(), s.Queries)
	if err != nil {
		return frame, 0, err
	}
	frame.Checklist, err = s.openChecklist(r.Context(), v, directory)
	return frame, status, err
}

// blamesTheForm tells what an edit refuses, in words written for whoever asked, from what goes wrong.
func blamesTheForm(err error) bool {
	if _, keyFile := errors.AsType[*fs.PathError](err); keyFile {
		return true // Only the admin can put that right.
	}
	_, database := errors.AsType[*pgconn.PgError](err)
	return !database && !errors.Is(err, context.Canceled) && problemOf(err) == errInternal
}

func formText(err error) string {
	if refused, ok := refusal.As(err); ok {
		return refused.Message
	}
	return err.Error()
}

func asSentence(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(text[size:], ".") + "."
}
