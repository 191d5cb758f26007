package board

import (
	"context"
	"errors"
	"net/http"

	"callvault/internal/access/auth"
	"callvault/internal/platform/refusal"
	"callvault/internal/server"
	pages "callvault/web/templates/board"
)

var errNoWall = refusal.NotFound("It has been revoked, was mistyped, or is not a display token’s. An administrator can make a new one.").
	Titled("This wallboard link does not work")

// wallAudience takes only a display token: an address ends up in bookmarks and
// on screens, which is no place for one that opens more than totals.
func (s *Handlers) wallAudience(ctx context.Context, r *http.Request) (Audience, error) {
	ctx, cancel := context.WithTimeout(ctx, server.ViewerTimeout)
	defer cancel()
	v, err := s.Accounts.TokenViewer(ctx, r.PathValue("token"))
	if err == nil && v.Role != auth.Display {
		err = auth.ErrAnonymous
	}
	return TotalsAudience(v), err
}

func (s *Handlers) wallPage(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	w.Header().Set("Referrer-Policy", "no-referrer")
	w.Header().Set("X-Robots-Tag", "noindex")
	var view pages.BoardView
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
	return server.Render(w, r, http.StatusOK, pages.Wall(view))
}

func (s *Handlers) wallSocket(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	return s.ServeBoard(w, r, func(ctx context.Context) (Audience, error) { return s.wallAudience(ctx, r) })
}
