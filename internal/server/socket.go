package server

import (
	"context"
	"errors"
	"net/http"

	"github.com/gorilla/websocket"

	"callvault/internal/auth"
	"callvault/internal/live"
)

// socket sends the viewer's board for as long as they may see exactly that.
func (s *Server) socket(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	if !websocket.IsWebSocketUpgrade(r) {
		return badRequest("open this address as a websocket")
	}
	audience := audienceOf(v)
	ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
	defer cancel()
	feed, stop, err := s.Board.Watch(ctx, audience)
	if err != nil {
		return err
	}
	defer stop()

	s.Hub.Serve(w, r, feed, func(ctx context.Context) error {
		current, err := s.viewer(ctx, r)
		switch {
		case errors.Is(err, auth.ErrAnonymous):
			return live.ErrSignedOut
		case err != nil:
			return err
		case !audienceOf(current).Equal(audience):
			return live.ErrAccessChanged
		default:
			return nil
		}
	})
	return nil
}
