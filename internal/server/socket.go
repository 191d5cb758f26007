package server

import (
	"context"
	"errors"
	"net/http"

	"github.com/gorilla/websocket"

	"callvault/internal/access/auth"
	"callvault/internal/platform/live"
	"callvault/internal/server/board"
)

// socket sends the viewer's board, or with ?site= that site's own page.
func (s *Server) socket(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	return s.serveBoard(w, r, func(ctx context.Context) (board.Audience, error) {
		v, err := s.viewer(ctx, r)
		slug := r.URL.Query().Get("site")
		if err != nil || slug == "" {
			return audienceOf(v), err
		}
		if !v.Role.AtLeast(auth.Staff) {
			return board.Audience{}, errForbidden
		}
		site, err := s.liveSite(v, slug)
		return board.SiteAudience(site), err
	})
}

// serveBoard sends an audience's board for as long as allowed names exactly that audience.
func (s *Server) serveBoard(w http.ResponseWriter, r *http.Request, allowed func(context.Context) (board.Audience, error)) error {
	ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
	defer cancel()
	audience, err := allowed(ctx)
	if err != nil {
		return err
	}
	if !websocket.IsWebSocketUpgrade(r) {
		return badRequest("open this address as a websocket")
	}
	feed, stop, err := s.Board.Watch(ctx, audience)
	if err != nil {
		return err
	}
	defer stop()

	s.Hub.Serve(w, r, feed, func(ctx context.Context) error {
		current, err := allowed(ctx)
		switch {
		case errors.Is(err, auth.ErrAnonymous):
			return live.ErrSignedOut
		case errors.Is(err, errForbidden), errors.Is(err, errSiteForbidden), errors.Is(err, errNotFound):
			return live.ErrAccessChanged
		case err != nil:
			return err
		case !current.Equal(audience):
			return live.ErrAccessChanged
		default:
			return nil
		}
	})
	return nil
}
