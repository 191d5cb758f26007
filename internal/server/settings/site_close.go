package settings

import (
	"context"
	"net/http"

	"callvault/internal/access/auth"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/settings"
)

// siteStanding is what someone should know before closing, removing or reopening a site.
func (s *Handlers) siteStanding(ctx context.Context, site practice.Site) (standing pages.SiteStanding, err error) {
	if site.Closed() {
		standing.ClosedSince = siteMinute(site.ClosedAt, site)
	}
	if standing.HasHistory, err = practice.HasHistory(ctx, s.DB, site.ID); err != nil {
		return standing, err
	}
	owed, err := s.Callbacks.Open(ctx, []practice.Site{site})
	standing.Owed = len(owed)
	return standing, err
}

// editSiteInPath makes a change, which returns what the list of sites is to say of it.
func (s *Handlers) editSiteInPath(w http.ResponseWriter, r *http.Request, v auth.Viewer, change func(*practice.Editor, practice.Site) (string, error)) error {
	var news string
	err := s.EditPractice(r.Context(), func(e *practice.Editor) error {
		site, err := ownSite(e.Before, v, r.PathValue("site"))
		if err != nil {
			return err
		}
		server.AuditDetail(r, "site "+site.Slug)
		news, err = change(e, site)
		return err
	})
	if err != nil {
		return err
	}
	return onwardTo(w, r, string(templates.TabSites), news)
}

func (s *Handlers) siteRemove(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	return s.editSiteInPath(w, r, v, func(e *practice.Editor, site practice.Site) (string, error) {
		closed, err := e.RemoveSite(r.Context(), site, s.Now())
		if closed {
			return "site-closed", err
		}
		return "site-removed", err
	})
}

func (s *Handlers) siteReopen(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	return s.editSiteInPath(w, r, v, func(e *practice.Editor, site practice.Site) (string, error) {
		return "site-reopened", e.ReopenSite(r.Context(), site.ID, s.Now())
	})
}
