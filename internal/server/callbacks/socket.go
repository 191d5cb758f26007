package callbacks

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
	"callvault/internal/server"
	"callvault/internal/server/board"
	"callvault/web/templates"
	pages "callvault/web/templates/callbacks"
)

// callbackSocket sends one viewer's list for as long as they may see exactly that.
// Unlike the board it is drawn for each screen, since a claim reads differently to its holder.
func (s *Handlers) callbackSocket(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	q, err := ReadQuery(s.Server, r, v)
	if err != nil {
		return err
	}
	if !websocket.IsWebSocketUpgrade(r) {
		return server.BadRequest("open this address as a websocket")
	}
	screen := &callbackScreen{server: s, query: q}
	defer s.Watcher.Watch(screen)()

	s.Hub.Serve(w, r, &screen.feed, func(ctx context.Context) error {
		current, err := s.Viewer(ctx, r)
		switch {
		case errors.Is(err, auth.ErrAnonymous):
			return live.ErrSignedOut
		case err == nil && (current.Role != v.Role || !board.AudienceOf(current).Equal(board.AudienceOf(v))):
			return live.ErrAccessChanged
		default:
			return err
		}
	})
	return nil
}

// callbackScreen is one open page, and what was last drawn for it.
type callbackScreen struct {
	server *Handlers
	query  callbackQuery
	feed   live.Feed
	drawn  pages.CallbacksView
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
	warning := server.Banner(c.server.Trust.Current(), c.query.viewer.Scope, c.query.Directory.Sites())
	banner, err := drawCallbackPart(ctx, templates.BannerID, templates.Banner(warning))
	if err == nil {
		c.feed.Publish(append([]live.Fragment{banner}, c.parts...))
	}
	return err
}

func drawCallbacks(ctx context.Context, view pages.CallbacksView) (parts []live.Fragment, err error) {
	add := func(id string, part templ.Component) {
		fragment, failure := drawCallbackPart(ctx, id, part)
		parts, err = append(parts, fragment), errors.Join(err, failure)
	}
	add(pages.CallbackSummaryID, pages.CallbackFigures(view.Summary))
	add(templates.ListFootID, templates.DrawListFoot(view.Foot))
	add(pages.CallbackRowsID, pages.CallbackOrder(view.Rows))
	for _, row := range view.Rows {
		add(row.ID(), pages.CallbackItem(row, view.Form))
	}
	return parts, err
}

func drawCallbackPart(ctx context.Context, id string, part templ.Component) (live.Fragment, error) {
	var html bytes.Buffer
	err := part.Render(ctx, &html)
	return live.Fragment{ID: id, HTML: html.Bytes()}, err
}
