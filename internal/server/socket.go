package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/a-h/templ"
	"github.com/gorilla/websocket"

	"callvault/internal/access/auth"
	"callvault/internal/platform/live"
	"callvault/internal/platform/refusal"
)

// ServeSocket keeps a page current from the feed that watch opens, for as long as same reports that
// its viewer may see exactly what they could at first. An error from same that refuses the viewer ends it too.
func ServeSocket(w http.ResponseWriter, r *http.Request, hub *live.Hub, watch func() (*live.Feed, func(), error), same func(context.Context) (bool, error)) error {
	if !websocket.IsWebSocketUpgrade(r) {
		return refusal.Invalid("open this address as a websocket")
	}
	feed, stop, err := watch()
	if err != nil {
		return err
	}
	defer stop()
	hub.Serve(w, r, feed, func(ctx context.Context) error {
		switch ok, err := same(ctx); {
		case errors.Is(err, auth.ErrAnonymous):
			return live.ErrSignedOut
		case errors.Is(err, ErrForbidden), errors.Is(err, ErrSiteForbidden), errors.Is(err, ErrNotFound), err == nil && !ok:
			return live.ErrAccessChanged
		default:
			return err
		}
	})
	return nil
}

// DrawFragment draws a part of a live page.
func DrawFragment(ctx context.Context, id string, part templ.Component) (live.Fragment, error) {
	var html bytes.Buffer
	if err := part.Render(ctx, &html); err != nil {
		return live.Fragment{}, fmt.Errorf("draw %s: %w", id, err)
	}
	return live.Fragment{ID: id, HTML: html.Bytes()}, nil
}
