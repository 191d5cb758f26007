package server

import (
	"context"
	"errors"
	"net/http"

	"callvault/internal/access/auth"
	"callvault/internal/server/board"
	"callvault/web/templates"
)

var errNoWall = &problemError{http.StatusNotFound, "This wallboard link does not work",
	"It has been revoked, was mistyped, or is not a display token’s. An administrator can make a new one."}

// wallAudience takes only a display token: an address ends up in bookmarks and
// on screens, which is no place for one that opens more than totals.
func (s *Server) wallAudience(ctx context.Context, r *http.Request) (board.Audience, error) {
	ctx, cancel := context.WithTimeout(ctx, viewerTimeout)
	defer cancel()
	v, err := s.Accounts.TokenViewer(ctx, r.PathValue("token"))
	if err == nil && v.Role != auth.Display {
		err = auth.ErrAnonymous
	}
	return totalsAudience(v), err
}

func (s *Server) wallPage(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	w.Header().Set("Referrer-Policy", "no-referrer")
	w.Header().Set("X-Robots-Tag", "noindex")
	var view templates.BoardView
	audience, err := s.wallAudience(r.Context(), r)
	if err == nil {
		view, err = s.Board.View(r.Context(), audience)
	}
	if errors.Is(err, auth.ErrAnonymous) {
		return errNoWall
	}
	if err != nil {
		w.Header().Set("Refresh", "5") // Nobody is there to reload a television.
		return err
	}
	view.Socket = r.URL.EscapedPath() + "/ws"
	return render(w, r, http.StatusOK, templates.Wall(view))
}

func (s *Server) wallSocket(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	return s.serveBoard(w, r, func(ctx context.Context) (board.Audience, error) { return s.wallAudience(ctx, r) })
}
