package callbacks

import (
	"context"
	"errors"
	"net/http"
	"reflect"

	"github.com/a-h/templ"

	"callvault/internal/access/auth"
	"callvault/internal/insight/callback"
	"callvault/internal/platform/live"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/callbacks"
)

// callbackSocket sends one viewer's list for as long as they may see exactly that.
// Unlike the board it is drawn for each screen, since a claim reads differently to its holder.
func (h *Handlers) callbackSocket(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	q, err := ReadQuery(h.Server, r, v)
	if err != nil {
		return err
	}
	screen := &callbackScreen{server: h, query: q}
	watch := func() (*live.Feed, func(), error) { return &screen.feed, h.Watcher.Watch(screen), nil }
	return server.ServeSocket(w, r, h.Hub, watch, func(ctx context.Context) (bool, error) {
		current, err := h.Viewer(ctx, r)
		return current.Covers(v.Role, v.Scope) && v.Covers(current.Role, current.Scope), err
	})
}

// callbackScreen is one open page, and what was last drawn for it.
type callbackScreen struct {
	server *Handlers
	query  callbackQuery
	feed   live.Feed
	drawn  pages.CallbacksView
	parts  []live.Fragment
}

func (c *callbackScreen) Query() callback.Query {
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
	banner, err := server.DrawFragment(ctx, templates.BannerID, templates.Banner(warning))
	if err == nil {
		c.feed.Publish(append([]live.Fragment{banner}, c.parts...))
	}
	return err
}

func drawCallbacks(ctx context.Context, view pages.CallbacksView) (parts []live.Fragment, err error) {
	add := func(id string, part templ.Component) {
		fragment, failure := server.DrawFragment(ctx, id, part)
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
