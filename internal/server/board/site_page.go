package board

import (
	"net/http"
	"net/url"

	"callvault/internal/access/auth"
	"callvault/internal/practice"
	"callvault/internal/server"
	pages "callvault/web/templates/board"
)

// liveSite finds a site that the viewer may watch. Those with only some sites
// get the same answer for another's as for one that does not exist.
func (s *Handlers) liveSite(v auth.Viewer, slug string) (practice.Site, error) {
	site, ok := s.Practice.Current().SiteBySlug(slug)
	switch {
	case !ok && v.Scope.All, site.Closed() && v.Scope.Allows(site.ID):
		return site, server.ErrNotFound
	case !ok || !v.Scope.Allows(site.ID):
		return site, server.ErrSiteForbidden
	}
	return site, nil
}

func (s *Handlers) sitePage(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	if _, err := s.Directory(r.Context()); err != nil {
		return err
	}
	site, err := s.liveSite(v, r.PathValue("site"))
	if err != nil {
		return err
	}
	view, err := s.Board.SiteView(r.Context(), site)
	if err != nil {
		return err
	}
	query := url.Values{"site": {site.Slug}}.Encode()
	view.Frame, view.Socket, view.CallsURL = boardFrame(v, view.BoardView), "/ws?"+query, "/calls?"+query
	return server.Render(w, r, http.StatusOK, pages.SitePage(view))
}
