package settings

import (
	"context"
	"slices"
	"strconv"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/internal/server/format"
	"callvault/web/templates"
	pages "callvault/web/templates/settings"
)

// everySiteValue cannot be a site's short name, which never begins with an underscore.
const everySiteValue = "_all"

func (h *Handlers) drawSites(f *server.Form, refused error) error {
	frame, err := h.frame(f, "Sites", refused)
	if err != nil {
		return err
	}
	directory := f.Directory
	view := pages.SitesView{SetupFrame: frame, Admin: f.Viewer.Role == auth.Admin, Closure: typedClosure(f)}
	if f.Viewer.Scope.All {
		view.Closure.Site.Options = []templates.Option{{Value: everySiteValue, Label: "All sites"}}
	}
	for _, site := range directory.AllSites() {
		if !f.Viewer.Scope.Allows(site.ID) || site.Merged() {
			continue
		}
		if site.Closed() {
			view.Closed = append(view.Closed, pages.ClosedSiteRow{Slug: site.Slug, Name: site.Name, Since: format.Minute(site.ClosedAt, site)})
			continue
		}
		view.Closure.Site.Options = append(view.Closure.Site.Options, templates.Option{Value: site.Slug, Label: site.Name})
		today := site.Day(h.Now())
		row := pages.SiteRow{
			Slug: site.Slug, Name: site.Name, Region: site.Region.Name, Zone: site.Zone.String(), Hours: site.HoursFrom(today), Target: site.TargetsFrom(today, "%d s"),
			Numbers: len(directory.Mapped(site.ID, call.PlaceNumber)), Now: templates.Badge{Text: "Closed", Tone: templates.Plain},
		}
		if site.OpenAt(h.Now()) {
			row.Now = templates.Badge{Text: "Open", Tone: templates.Good}
		}
		if !site.ClosesAt.IsZero() {
			row.Hours += "; closes for good on " + format.Date(site.Day(site.ClosesAt))
		}
		view.Sites = append(view.Sites, row)
	}
	for _, c := range directory.Closures(f.Viewer.Scope) {
		row := pages.ClosureRow{ID: c.ID, When: c.When(), Reason: c.Reason, Site: closureSite(directory, c), CanRemove: mayClose(f.Viewer, c.SiteID)}
		if c.Over(directory.Site(c.SiteID).Day(h.Now())) {
			view.Past = append(view.Past, row)
		} else {
			view.Coming = append(view.Coming, row)
		}
	}
	slices.Reverse(view.Past)
	view.Merged = mergedRows(directory, f.Viewer.Scope)
	return f.Render(pages.Sites(view))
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

func (h *Handlers) closureAdd(f *server.Form) error {
	form := typedClosure(f)
	err := h.EditPractice(f.Context(), func(e *practice.Editor) error {
		c, err := practice.ParseClosure(form.First, form.From, form.Last, form.To)
		if err != nil {
			return err
		}
		c.Reason, c.Yearly = form.Reason, form.Yearly
		if form.Site.Chosen != everySiteValue || !f.Viewer.Scope.All {
			site, err := server.OwnSite(e.Before, f.Viewer, form.Site.Chosen)
			if err != nil {
				return err
			}
			c.SiteID = site.ID
		}
		server.AuditDetail(f.R, closureSite(e.Before, c)+": "+c.When())
		return e.AddClosure(f.Context(), c)
	})
	if err != nil {
		return h.drawSites(f, err)
	}
	return f.Finish(string(templates.TabSites), "closure-added")
}

func (h *Handlers) closureRemove(f *server.Form) error {
	id, err := strconv.ParseInt(f.R.PathValue("closure"), 10, 32)
	if err != nil {
		return server.ErrNotFound
	}
	err = h.EditPractice(f.Context(), func(e *practice.Editor) error {
		c, ok := e.Before.Closure(int32(id))
		if !ok {
			return server.ErrNotFound
		}
		if !mayClose(f.Viewer, c.SiteID) {
			return server.ErrSiteForbidden
		}
		server.AuditDetail(f.R, closureSite(e.Before, c)+": "+c.When())
		return e.RemoveClosure(f.Context(), c, h.Now())
	})
	if err != nil {
		return err
	}
	return f.Finish(string(templates.TabSites), "closure-removed")
}

func typedClosure(f *server.Form) pages.ClosureForm {
	return pages.ClosureForm{
		Site: templates.Choice{Chosen: f.Trimmed("site")}, Reason: f.Trimmed("reason"), Yearly: f.Trimmed("yearly") != "",
		First: f.Trimmed("first"), From: f.Trimmed("from"), Last: f.Trimmed("last"), To: f.Trimmed("to"),
	}
}

// siteStanding is what someone should know before closing, removing or reopening a site.
func (h *Handlers) siteStanding(ctx context.Context, site practice.Site) (standing pages.SiteStanding, err error) {
	if site.Closed() {
		standing.ClosedSince = format.Minute(site.ClosedAt, site)
	}
	if !site.ClosesAt.IsZero() {
		standing.ClosesOn = format.Date(site.Day(site.ClosesAt))
	}
	if standing.HasHistory, err = practice.HasHistory(ctx, h.DB, site.ID); err != nil {
		return standing, err
	}
	owed, err := h.Callbacks.Open(ctx, []practice.Site{site})
	standing.Owed = len(owed)
	return standing, err
}

// editSiteInPath makes a change, which returns what the list of sites is to say of it.
func (h *Handlers) editSiteInPath(f *server.Form, change func(*practice.Editor, practice.Site) (string, error)) error {
	var news string
	err := h.EditPractice(f.Context(), func(e *practice.Editor) error {
		site, err := server.OwnSite(e.Before, f.Viewer, f.R.PathValue("site"))
		if err != nil {
			return err
		}
		server.AuditDetail(f.R, "site "+site.Slug)
		news, err = change(e, site)
		return err
	})
	if err != nil {
		return err
	}
	return f.Finish(string(templates.TabSites), news)
}

func (h *Handlers) siteRemove(f *server.Form) error {
	return h.editSiteInPath(f, func(e *practice.Editor, site practice.Site) (string, error) {
		closed, err := e.RemoveSite(f.Context(), site, h.Now())
		if closed {
			return "site-closed", err
		}
		return "site-removed", err
	})
}

func (h *Handlers) siteClose(f *server.Form) error {
	return h.editSiteInPath(f, func(e *practice.Editor, site practice.Site) (string, error) {
		now := h.Now()
		since := now
		day, err := optionalDate(f.Trimmed("since"))
		if err != nil {
			return "", err
		}
		if !day.IsZero() {
			since = day.Start(site.Zone)
			server.AuditDetail(f.R, "site "+site.Slug+" from "+day.String())
		}
		if since.After(now) {
			return "site-closing", e.CloseSite(f.Context(), site, since, now)
		}
		return "site-closed", e.CloseSite(f.Context(), site, since, now)
	})
}

func (h *Handlers) siteReopen(f *server.Form) error {
	return h.editSiteInPath(f, func(e *practice.Editor, site practice.Site) (string, error) {
		return "site-reopened", e.ReopenSite(f.Context(), site.ID, h.Now())
	})
}
