package callbacks

import (
	"context"
	"errors"
	"net/http"
	"reflect"
	"sync/atomic"
	"time"

	"github.com/a-h/templ"

	"callvault/internal/access/auth"
	"callvault/internal/insight/callback"
	"callvault/internal/platform/live"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/callbacks"
)

// socket sends one viewer's list for as long as they may see exactly that.
// Unlike the board it is drawn for each screen, since a claim reads differently to its holder.
func (h *Handlers) socket(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	q, err := h.readListQuery(r, v)
	if err != nil {
		return err
	}
	open := &screen{handlers: h, query: q}
	if err := open.readPeople(r.Context(), v); err != nil {
		return err
	}
	watch := func() (*live.Feed, func(), error) { return &open.feed, h.Watcher.Watch(open), nil }
	return server.ServeSocket(w, r, h.Hub, watch, func(ctx context.Context) (bool, error) {
		current, err := h.Viewer(ctx, r)
		if err == nil {
			err = open.readPeople(ctx, v)
		}
		// The list of a region that was renamed or removed would read as nobody being owed a call.
		_, errRegion := q.Region(h.Practice.Current(), v.Scope)
		return errRegion == nil && current.Covers(v.Role, v.Scope) && v.Covers(current.Role, current.Scope), err
	})
}

// screen is one open page, and what was last drawn for it.
type screen struct {
	handlers *Handlers
	query    Query
	feed     live.Feed
	drawn    pages.ListView
	parts    []live.Fragment
	// people is renewed by the socket, and read by the watcher.
	people atomic.Pointer[screenPeople]
}

type screenPeople struct {
	names      auth.Names
	colleagues []auth.Account
	readAt     time.Time
}

// peopleLife is how long an open page goes without learning of a new colleague or a new name.
const peopleLife = 30 * time.Second

func (c *screen) readPeople(ctx context.Context, viewer auth.Viewer) error {
	now := c.handlers.Now()
	if held := c.people.Load(); held != nil && now.Sub(held.readAt).Abs() < peopleLife {
		return nil
	}
	names, err := c.handlers.Accounts.Names(ctx)
	if err != nil {
		return err
	}
	colleagues, err := c.handlers.colleagues(ctx, viewer, names)
	if err == nil {
		c.people.Store(&screenPeople{names, colleagues, now})
	}
	return err
}

func (c *screen) Query() callback.Query {
	// A site that has been removed reads as one with no calls.
	c.query, _ = c.query.in(c.handlers.Practice.Current())
	return c.query.want()
}

func (c *screen) Show(list callback.View, read bool) {
	if err := c.publish(context.Background(), list, read); err != nil {
		c.handlers.Log.Error("cannot draw the call-back list", "error", err)
	}
}

func (c *screen) publish(ctx context.Context, list callback.View, read bool) error {
	people := c.people.Load()
	c.query.people = people.names
	if view := c.query.view(list, people.colleagues); read && !reflect.DeepEqual(view, c.drawn) {
		parts, err := drawFragments(ctx, view)
		if err != nil {
			return err
		}
		c.drawn, c.parts = view, parts
	}
	warning := server.Banner(c.handlers.Trust.Current(), c.query.viewer.Scope, c.query.Directory.Sites())
	banner, err := server.DrawFragment(ctx, templates.BannerID, templates.Banner(warning))
	if err == nil {
		c.feed.Publish(append([]live.Fragment{banner}, c.parts...))
	}
	return err
}

func drawFragments(ctx context.Context, view pages.ListView) (parts []live.Fragment, err error) {
	add := func(id string, part templ.Component) {
		fragment, failure := server.DrawFragment(ctx, id, part)
		parts, err = append(parts, fragment), errors.Join(err, failure)
	}
	add(pages.SummaryID, pages.Figures(view.Summary))
	add(templates.ListFootID, templates.DrawListFoot(view.Foot))
	add(pages.RowsID, pages.Order(view.Rows))
	for _, row := range view.Rows {
		add(row.ID(), pages.Item(row, view.Form))
	}
	return parts, err
}
