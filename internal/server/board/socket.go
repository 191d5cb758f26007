package board

import (
	"context"
	"net/http"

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
	watch := func() (*live.Feed, func(), error) { return s.Board.Watch(ctx, audience) }
	return server.ServeSocket(w, r, s.Hub, watch, func(ctx context.Context) (bool, error) {
		current, err := allowed(ctx)
		return current.Equal(audience), err
	})
}
