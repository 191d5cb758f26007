package board

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"

	"callvault/internal/access/auth"
	"callvault/internal/platform/live"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/board"
)

func audienceOf(v auth.Viewer) Audience {
	return Audience{Scope: v.Scope, TotalsOnly: !v.Role.AtLeast(auth.Staff), Hidden: hiddenFrom(v)}
}

// TotalsAudience is the viewer's sites, with nothing about any one caller.
func TotalsAudience(v auth.Viewer) Audience {
	return Audience{Scope: v.Scope, TotalsOnly: true, Hidden: hiddenFrom(v)}
}

func frameOf(v auth.Viewer, view pages.View) templates.Frame {
	frame := server.FrameFor(v)
	frame.Section, frame.Banner = templates.SectionBoard, view.Frame.Banner
	return frame
}

func (h *Handlers) page(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	// Someone who has just added a site expects to see it.
	directory, err := h.Directory(r.Context())
	if err != nil {
		return err
	}
	query, err := regionQuery(r)
	if err != nil {
		return err
	}
	audience, err := h.regionAudience(v, query)
	if err != nil {
		return err
	}
	view, err := h.Board.View(r.Context(), audience)
	if err != nil {
		return err
	}
	view.Frame, view.Socket = frameOf(v, view), server.WithQuery("/ws", query)
	view.Region = server.RegionChoice(directory, v.Scope, query.Get("group"))
	return server.Render(w, r, http.StatusOK, pages.Board(view))
}

// demoFeed cuts or restores one site's simulated calls.
func (h *Handlers) demoFeed(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	if h.Demo == nil {
		return server.ErrNotFound
	}
	cut, err := strconv.ParseBool(r.PostFormValue("cut"))
	if err != nil {
		return server.BadParam("cut", "give true or false")
	}
	site, ok := h.Practice.Current().SiteBySlug(r.PostFormValue("site"))
	if !ok || !v.Scope.Allows(site.ID) {
		return server.ErrSiteForbidden
	}
	h.Demo.SetFeedCut(site.Slug, cut)
	h.Board.Changed()
	return server.Redirect(w, r, "/")
}

// liveSite finds a site that the viewer may watch, which a closed one is not.
func (h *Handlers) liveSite(v auth.Viewer, slug string) (practice.Site, error) {
	site, err := server.OwnSite(h.Practice.Current(), v, slug)
	if site.Closed() {
		return site, server.ErrNotFound
	}
	return site, err
}

func (h *Handlers) sitePage(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	if _, err := h.Directory(r.Context()); err != nil {
		return err
	}
	site, err := h.liveSite(v, r.PathValue("site"))
	if err != nil {
		return err
	}
	view, err := h.Board.siteView(r.Context(), site)
	if err != nil {
		return err
	}
	query := url.Values{"site": {site.Slug}}.Encode()
	view.Frame, view.Socket, view.CallsURL = frameOf(v, view.View), "/ws?"+query, "/calls?"+query
	return server.Render(w, r, http.StatusOK, pages.SitePage(view))
}

var errNoWall = refusal.NotFound("It has been revoked, was mistyped, or is not a display token’s. An administrator can make a new one.").
	Titled("This wallboard link does not work")

var errWallExpired = refusal.NotFound("An administrator can renew it under Settings, Links and tokens. This screen then comes back by itself.").
	Titled("This wallboard link has expired")

// wallAudience takes only a display token: an address ends up in bookmarks and
// on screens, which is no place for one that opens more than totals.
func (h *Handlers) wallAudience(ctx context.Context, r *http.Request) (Audience, error) {
	ctx, cancel := context.WithTimeout(ctx, server.ViewerTimeout+h.Grace)
	defer cancel()
	v, err := h.Accounts.UseToken(ctx, r.PathValue("token"))
	if err == nil && v.Role != auth.Display {
		err = auth.ErrAnonymous
	}
	return TotalsAudience(v), err
}

func (h *Handlers) wallPage(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	w.Header().Set("Referrer-Policy", "no-referrer")
	w.Header().Set("X-Robots-Tag", "noindex")
	var view pages.View
	audience, err := h.wallAudience(r.Context(), r)
	if err == nil {
		view, err = h.Board.View(r.Context(), audience)
	}
	if errors.Is(err, auth.ErrTokenExpired) {
		w.Header().Set("Refresh", "60")
		return errWallExpired
	}
	if errors.Is(err, auth.ErrAnonymous) {
		return errNoWall
	}
	if err != nil {
		w.Header().Set("Refresh", "5") // Nobody is there to reload a television.
		return err
	}
	view.Socket = r.URL.EscapedPath() + "/ws"
	return server.Render(w, r, http.StatusOK, pages.Wall(view))
}

func (h *Handlers) wallSocket(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	return h.ServeBoard(w, r, func(ctx context.Context) (Audience, error) { return h.wallAudience(ctx, r) })
}

// socket sends the viewer's board, with ?group= one region of it, or with ?site= that site's own page.
func (h *Handlers) socket(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	return h.ServeBoard(w, r, func(ctx context.Context) (Audience, error) {
		v, err := h.Viewer(ctx, r)
		if err != nil {
			return Audience{}, err
		}
		slug := r.URL.Query().Get("site")
		if slug == "" {
			return h.socketAudience(v, r)
		}
		if !v.Role.AtLeast(auth.Staff) {
			return Audience{}, server.ErrForbidden
		}
		site, err := h.liveSite(v, slug)
		return siteAudience(site), err
	})
}

// ServeBoard sends an audience's board for as long as allowed names exactly that audience.
func (h *Handlers) ServeBoard(w http.ResponseWriter, r *http.Request, allowed func(context.Context) (Audience, error)) error {
	ctx, cancel := context.WithTimeout(r.Context(), server.RequestTimeout)
	defer cancel()
	audience, err := allowed(ctx)
	if err != nil {
		return err
	}
	watch := func() (*live.Feed, func(), error) { return h.Board.Watch(ctx, audience) }
	return server.ServeSocket(w, r, h.Hub, watch, func(ctx context.Context) (bool, error) {
		current, err := allowed(ctx)
		return current.Equal(audience), err
	})
}
