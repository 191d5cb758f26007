package server

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"reflect"
	"time"

	"github.com/a-h/templ"
	"github.com/gorilla/websocket"

	"callvault/internal/auth"
	"callvault/internal/board"
	"callvault/internal/callback"
	"callvault/internal/live"
	"callvault/web/templates"
)

// redrawAgesEvery spares a screen being drawn again for every change at a site that is not its viewer's.
const redrawAgesEvery = 10 * time.Second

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
	defer s.CallbackWatcher.Watch(func(list callback.List, read bool) {
		if err := screen.show(context.WithoutCancel(r.Context()), list, read); err != nil {
			s.Log.Error("cannot draw the call-back list", "error", err)
		}
	})()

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
	drawn  callback.List
	parts  []live.Fragment
}

func (c *callbackScreen) show(ctx context.Context, list callback.List, read bool) error {
	// A site that has been removed reads as one with no calls.
	q, _ := c.query.in(c.server.Practice.Current())
	if read {
		list = q.inScope(list)
		if list.At.Sub(c.drawn.At).Abs() >= redrawAgesEvery || len(list.Withheld) != len(c.drawn.Withheld) || !reflect.DeepEqual(list.Rows, c.drawn.Rows) {
			parts, err := drawCallbacks(ctx, q.view(list))
			if err != nil {
				return err
			}
			c.drawn, c.parts = list, parts
		}
	}
	warning := board.Banner(c.server.Trust.Current(), q.viewer.Scope, q.directory.Sites())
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
