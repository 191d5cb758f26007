package board

import (
	"net/http"
	"strconv"

	"callvault/internal/access/auth"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/board"
)

func AudienceOf(v auth.Viewer) Audience {
	return Audience{Scope: v.Scope, TotalsOnly: !v.Role.AtLeast(auth.Staff)}
}

func TotalsAudience(v auth.Viewer) Audience {
	return Audience{Scope: v.Scope, TotalsOnly: true}
}

func boardFrame(v auth.Viewer, view pages.BoardView) templates.Frame {
	frame := server.FrameFor(v)
	frame.Section, frame.Banner = templates.SectionBoard, view.Frame.Banner
	return frame
}

func (s *Handlers) boardPage(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	// Someone who has just added a site expects to see it.
	if _, err := s.Directory(r.Context()); err != nil {
		return err
	}
	view, err := s.Board.View(r.Context(), AudienceOf(v))
	if err != nil {
		return err
	}
	view.Frame, view.Socket = boardFrame(v, view), "/ws"
	return server.Render(w, r, http.StatusOK, pages.Board(view))
}

// demoFeed cuts or restores one site's simulated calls.
func (s *Handlers) demoFeed(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	if s.Demo == nil {
		return server.ErrNotFound
	}
	cut, err := strconv.ParseBool(r.PostFormValue("cut"))
	if err != nil {
		return server.BadParam("cut", "give true or false")
	}
	site, ok := s.Practice.Current().SiteBySlug(r.PostFormValue("site"))
	if !ok || !v.Scope.Allows(site.ID) {
		return server.ErrSiteForbidden
	}
	s.Demo.SetFeedCut(site.Slug, cut)
	s.Board.Changed()
	http.Redirect(w, r, "/", http.StatusSeeOther)
	return nil
}
