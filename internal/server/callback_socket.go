package server

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"reflect"

	"github.com/a-h/templ"
	"github.com/gorilla/websocket"

	"callvault/internal/access/auth"
	"callvault/internal/insight/callback"
	"callvault/internal/platform/live"
	"callvault/internal/server/board"
	"callvault/web/templates"
)

// callbackSocket sends one viewer's list for as long as they may see exactly that.
// Unlike the board it is drawn for each screen, since a claim reads differently to its holder.
func (s *Server) callbackSocket(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	q, err := s.readCallbackQuery(r, v)
	if err != nil {
		return err
	}
	if !websocket.IsWebSocketUpgrade(r) {
		return badRequest("open this address as a websocket")
	}
	screen := &callbackScreen{server: s, query: q}
	defer s.CallbackWatcher.Watch(screen)()

	s.CallbackHub.Serve(w, r, &screen.feed, func(ctx context.Context) error {
		current, err := s.viewer(ctx, r)
		switch {
		case errors.Is(err, auth.ErrAnonymous):
			return live.ErrSignedOut
		case err == nil && (current.Role != v.Role || !audienceOf(current).Equal(audienceOf(v))):
			return live.ErrAccessChanged
		default:
			return err
		}
	})
	return nil
}

// callbackScreen is one open page, and what was last drawn for it.
type callbackScreen struct {
	server *Server
	query  callbackQuery
	feed   live.Feed
	drawn  templates.CallbacksView
	parts  []live.Fragment
}

func (c *callbackScreen) Want() callback.Want {
	// A site that has been removed reads as one with no calls.
	c.query, _ = c.query.in(c.server.Practice.Current())
	return c.query.want()
}

func (c *callbackScreen) Show(list callback.View, read bool) {
	if err := c.publish(context.Background(), list, read); err != nil {
		c.server.Log.Error("cannot draw the call-back list", "error", err)
	}
}

func (c *callbackScreen) publish(ctx context.Context, list callback.View, read bool) error {
	if view := c.query.view(list); read && !reflect.DeepEqual(view, c.drawn) {
		parts, err := drawCallbacks(ctx, view)
		if err != nil {
			return err
		}
		c.drawn, c.parts = view, parts
	}
	warning := board.Banner(c.server.Trust.Current(), c.query.viewer.Scope, c.query.directory.Sites())
	banner, err := drawCallbackPart(ctx, templates.BannerID, templates.Banner(warning))
	if err == nil {
		c.feed.Publish(append([]live.Fragment{banner}, c.parts...))
	}
	return err
}

func drawCallbacks(ctx context.Context, view templates.CallbacksView) (parts []live.Fragment, err error) {
	add := func(id string, part templ.Component) {
		fragment, failure := drawCallbackPart(ctx, id, part)
		parts, err = append(parts, fragment), errors.Join(err, failure)
	}
	add(templates.CallbackSummaryID, templates.CallbackFigures(view.Summary))
	add(templates.CallbackFootID, templates.CallbackPages(view.Foot))
	add(templates.CallbackRowsID, templates.CallbackOrder(view.Rows))
	for _, row := range view.Rows {
		add(row.ID(), templates.CallbackItem(row, view.Form))
	}
	return parts, err
}

func drawCallbackPart(ctx context.Context, id string, part templ.Component) (live.Fragment, error) {
	var html bytes.Buffer
	err := part.Render(ctx, &html)
	return live.Fragment{ID: id, HTML: html.Bytes()}, err
}
