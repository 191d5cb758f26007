package settings

import (
	"net/http"
	"slices"
	"strconv"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/settings"
)

// everySiteValue cannot be a site's short name, which never begins with an underscore.
const everySiteValue = "_all"

func (s *Handlers) sitesSettings(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	return s.drawSites(w, r, v, pages.ClosureForm{}, nil)
}

func (s *Handlers) drawSites(w http.ResponseWriter, r *http.Request, v auth.Viewer, form pages.ClosureForm, refused error) error {
	frame, status, err := s.setupFrame(r, v, "Sites", refused)
	if err != nil {
		return err
	}
	directory := s.Practice.Current()
	view := pages.SitesSettingsView{SetupFrame: frame, Admin: v.Role == auth.Admin, Closure: form}
	if v.Scope.All {
		view.Closure.Site.Options = []templates.Option{{Value: everySiteValue, Label: "All sites"}}
	}
	for _, site := range directory.AllSites() {
		if !v.Scope.Allows(site.ID) {
			continue
		}
		if site.Closed() {
			view.Closed = append(view.Closed, pages.ClosedSiteRow{Slug: site.Slug, Name: site.Name, Since: siteMinute(site.ClosedAt, site)})
			continue
		}
		view.Closure.Site.Options = append(view.Closure.Site.Options, templates.Option{Value: site.Slug, Label: site.Name})
		today := site.Day(s.Now())
		row := pages.SiteSettingsRow{
			Slug: site.Slug, Name: site.Name, Zone: site.Zone.String(), Hours: site.HoursFrom(today), Target: site.TargetsFrom(today, "%d s"),
			Numbers: len(directory.Mapped(site.ID, call.PlaceNumber)), Now: templates.Badge{Text: "Closed", Tone: templates.Plain},
		}
		if site.OpenAt(s.Now()) {
			row.Now = templates.Badge{Text: "Open", Tone: templates.Good}
		}
		view.Sites = append(view.Sites, row)
	}
	for _, c := range directory.Closures(v.Scope) {
		row := pages.ClosureRow{ID: c.ID, When: c.When(), Reason: c.Reason, Site: closureSite(directory, c), CanRemove: mayClose(v, c.SiteID)}
		if c.Over(directory.Site(c.SiteID).Day(s.Now())) {
			view.Past = append(view.Past, row)
		} else {
			view.Coming = append(view.Coming, row)
		}
	}
	slices.Reverse(view.Past)
	return server.Render(w, r, status, pages.SitesSettings(view))
}

func closureSite(directory *practice.Directory, c practice.Closure) string {
	if c.SiteID == practice.EverySite {
		return "All sites"
	}
	return directory.Site(c.SiteID).Name
}

func mayClose(v auth.Viewer, siteID int32) bool {
	return v.Scope.All || siteID != practice.EverySite && v.Scope.Allows(siteID)
}

func (s *Handlers) closureAdd(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	form := pages.ClosureForm{
		Site: templates.Choice{Chosen: TypedIn(r, "site")}, Reason: TypedIn(r, "reason"), Yearly: TypedIn(r, "yearly") != "",
		First: TypedIn(r, "first"), From: TypedIn(r, "from"), Last: TypedIn(r, "last"), To: TypedIn(r, "to"),
	}
	err := s.EditPractice(r.Context(), func(e *practice.Editor) error {
		c, err := practice.ParseClosure(form.First, form.From, form.Last, form.To)
		if err != nil {
			return err
		}
		c.Reason, c.Yearly = form.Reason, form.Yearly
		if form.Site.Chosen != everySiteValue || !v.Scope.All {
			site, err := ownSite(e.Before, v, form.Site.Chosen)
			if err != nil {
				return err
			}
			c.SiteID = site.ID
		}
		server.AuditDetail(r, closureSite(e.Before, c)+": "+c.When())
		return e.AddClosure(r.Context(), c)
	})
	if err != nil {
		return s.drawSites(w, r, v, form, err)
	}
	return onwardTo(w, r, string(templates.TabSites), "closure-added")
}

func (s *Handlers) closureRemove(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	id, err := strconv.ParseInt(r.PathValue("closure"), 10, 32)
	if err != nil {
		return server.ErrNotFound
	}
	err = s.EditPractice(r.Context(), func(e *practice.Editor) error {
		c, ok := e.Before.Closure(int32(id))
		if !ok {
			return server.ErrNotFound
		}
		if !mayClose(v, c.SiteID) {
			return server.ErrSiteForbidden
		}
		server.AuditDetail(r, closureSite(e.Before, c)+": "+c.When())
		return e.RemoveClosure(r.Context(), c, s.Now())
	})
	if err != nil {
		return err
	}
	return onwardTo(w, r, string(templates.TabSites), "closure-removed")
}
