package board

import (
	"context"
	"errors"
	"net/http"

	"github.com/gorilla/websocket"

	"callvault/internal/access/auth"
	"callvault/internal/platform/live"
	"callvault/internal/server"
)

// socket sends the viewer's board, or with ?site= that site's own page.
func (s *Handlers) socket(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	return s.ServeBoard(w, r, func(ctx context.Context) (Audience, error) {
		v, err := s.Viewer(ctx, r)
		slug := r.URL.Query().Get("site")
		if err != nil || slug == "" {
			return AudienceOf(v), err
		}
		if !v.Role.AtLeast(auth.Staff) {
			return Audience{}, server.ErrForbidden
		}
		site, err := s.liveSite(v, slug)
		return SiteAudience(site), err
	})
}

// ServeBoard sends an audience's board for as long as allowed names exactly that audience.
func (s *Handlers) ServeBoard(w http.ResponseWriter, r *http.Request, allowed func(context.Context) (Audience, error)) error {
	ctx, cancel := context.WithTimeout(r.Context(), server.RequestTimeout)
	defer cancel()
	audience, err := allowed(ctx)
	if err != nil {
		return err
	}
	if !websocket.IsWebSocketUpgrade(r) {
		return server.BadRequest("open this address as a websocket")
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
		case errors.Is(err, server.ErrForbidden), errors.Is(err, server.ErrSiteForbidden), errors.Is(err, server.ErrNotFound):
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
