package server

import (
	"net/http"
	"strconv"

	"callvault/internal/access/auth"
	"callvault/internal/server/board"
	"callvault/web/templates"
)

func audienceOf(v auth.Viewer) board.Audience {
	return board.Audience{Scope: v.Scope, TotalsOnly: !v.Role.AtLeast(auth.Staff)}
}

func totalsAudience(v auth.Viewer) board.Audience {
	return board.Audience{Scope: v.Scope, TotalsOnly: true}
}

func boardFrame(v auth.Viewer, view templates.BoardView) templates.Frame {
	frame := frameFor(v)
	frame.Section, frame.Banner = templates.SectionBoard, view.Frame.Banner
	return frame
}

func (s *Server) boardPage(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	// Someone who has just added a site expects to see it.
	if _, err := s.Practice.Refresh(r.Context(), s.Queries); err != nil {
		return err
	}
	view, err := s.Board.View(r.Context(), audienceOf(v))
	if err != nil {
		return err
	}
	view.Frame, view.Socket = boardFrame(v, view), "/ws"
	return render(w, r, http.StatusOK, templates.Board(view))
}

// demoFeed cuts or restores one site's simulated calls.
func (s *Server) demoFeed(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	if s.Demo == nil {
		return errNotFound
	}
	cut, err := strconv.ParseBool(r.PostFormValue("cut"))
	if err != nil {
		return badParam("cut", "give true or false")
	}
	site, ok := s.Practice.Current().SiteBySlug(r.PostFormValue("site"))
	if !ok || !v.Scope.Allows(site.ID) {
		return errSiteForbidden
	}
	s.Demo.SetFeedCut(site.Slug, cut)
	s.Board.Changed()
	http.Redirect(w, r, "/", http.StatusSeeOther)
	return nil
}
