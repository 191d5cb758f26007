package server

import (
	"context"
	"errors"
	"net/http"

	"github.com/gorilla/websocket"

	"callvault/internal/auth"
	"callvault/internal/board"
	"callvault/internal/live"
)

func (s *Server) socket(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	return s.serveBoard(w, r, func(ctx context.Context) (board.Audience, error) {
		current, err := s.viewer(ctx, r)
		return audienceOf(current), err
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
