package ignored

import (
	"slices"
	"strings"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/insight/caller"
	"callvault/internal/insight/report"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/practice/ignore"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/ignored"
)

var errNoCaller = refusal.NotFound("None of the calls at your sites has that id. Open the caller again from Most frequent callers.")

// markPage asks why a number is not a patient's, and takes the answer. The number is
// that of the call in the address, or else is typed into the form.
func (h *Handlers) markPage(f *server.Form) error {
	view := pages.MarkView{
		Frame: h.PageFrame(f.Viewer, templates.SectionReports, "Mark a number as not a patient"), Action: templates.IgnorePath,
		Typed: f.Typed("number"), Reason: f.Typed("reason"), ReasonMax: ignore.ReasonMax,
		OfferAll: f.Viewer.Scope.All, All: f.Value("all") != "",
	}
	c, err := h.callAsked(f)
	if err != nil {
		return err
	}
	if f.Sent {
		err := h.mark(f, c)
		if err == nil {
			return f.Finish(templates.IgnoredPath, "marked")
		}
		if !f.Refuse("The number was not marked", err) {
			return err
		}
	}
	if c.ID != uuid.Nil {
		if err := h.describeCaller(f, c, &view); err != nil {
			return err
		}
	}
	for _, site := range f.Directory.InScope(f.Viewer.Scope) {
		if site.ID != call.Unassigned {
			ticked := slices.Contains(f.R.PostForm["site"], site.Slug) || !f.Sent && (site.ID == c.SiteID || !f.Viewer.Scope.All)
			view.Sites = append(view.Sites, templates.SiteTick{Slug: site.Slug, Name: site.Name, Ticked: ticked})
		}
	}
	view.Result = f.Result
	return f.Render(pages.Mark(view))
}

// callAsked is the zero call if the address names none.
func (h *Handlers) callAsked(f *server.Form) (call.Call, error) {
	asked := f.R.URL.Query().Get("call")
	if asked == "" {
		return call.Call{}, nil
	}
	id, err := uuid.Parse(asked)
	if err != nil {
		return call.Call{}, errNoCaller
	}
	c, err := h.Reports.Call(f.Context(), id)
	switch {
	case err != nil:
		return call.Call{}, err
	case !f.Viewer.Scope.Allows(c.SiteID):
		return call.Call{}, server.ErrSiteForbidden
	case c.Direction == call.Internal:
		return call.Call{}, refusal.Invalid("That call is between the practice’s own phones, and is in no figure.")
	}
	server.AuditDetail(f.R, "the caller of call "+id.String())
	return c.Call, ignore.CheckNumber(c.OutsideParty())
}

// describeCaller adds what a manager should weigh first.
func (h *Handlers) describeCaller(f *server.Form, c call.Call, view *pages.MarkView) error {
	all := report.Filter{Range: report.Range{Sites: f.Directory.InScope(f.Viewer.Scope)}, Party: c.OutsideParty(), Direction: call.Inbound}
	matches, err := h.Reports.Count(f.Context(), all)
	if err != nil {
		return err
	}
	query := "?call=" + c.ID.String()
	view.Number, view.Action, view.CallerURL = spell(f, c.OutsideParty()), templates.IgnorePath+query, "/caller"+query
	view.Calls, view.Answered = matches.Total(), matches[call.Answered]
	view.Patients, err = h.Reports.PatientsOf(f.Context(), f.Viewer.Scope, c)
	return err
}

func (h *Handlers) mark(f *server.Form, c call.Call) (err error) {
	request := ignore.Request{Number: c.OutsideParty(), Reason: f.Trimmed("reason"), By: f.Viewer.Name, At: h.Now()}
	who, where := "the caller of call "+c.ID.String(), []string{"all sites"}
	if c.ID == uuid.Nil {
		who = "a typed number"
		typed := f.Trimmed("number")
		if typed != "" && phone.IsWithheld(typed) {
			return ignore.ErrWithheld
		}
		if request.Number, err = caller.WholeNumber(typed, f.Directory, f.Directory.InScope(f.Viewer.Scope)); err != nil {
			return err
		}
	}
	if request.Where.All = f.Value("all") != ""; !request.Where.All {
		where = nil
		for _, slug := range f.R.PostForm["site"] {
			site, err := server.OwnSite(f.Directory, f.Viewer, slug)
			if err != nil {
				return err
			}
			request.Where.Sites, where = append(request.Where.Sites, site.ID), append(where, "site "+slug)
		}
	}
	server.AuditDetail(f.R, strings.Join(append([]string{who}, where...), ", "))
	return h.EditPractice(f.Context(), func(e *practice.Editor) error { return ignore.Add(f.Context(), e, f.Viewer.Scope, request) })
}
