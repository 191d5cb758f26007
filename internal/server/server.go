// Package server is Callvault over HTTP: the routes, who may use each, and
// short handlers that leave the thinking to other packages.
package server

import (
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"callvault/internal/access/auth"
	"callvault/internal/ingest/source"
	"callvault/internal/insight/report"
	"callvault/internal/insight/trust"
	"callvault/internal/platform/installation"
	"callvault/internal/platform/live"
	"callvault/internal/platform/store"
	"callvault/internal/practice"
	"callvault/internal/server/board"
)

// Deps is everything that the server needs. Only Demo may be left out.
type Deps struct {
	Log       *slog.Logger
	Now       func() time.Time
	PublicURL *url.URL
	IdleLock  time.Duration

	Accounts *auth.Accounts
	Queries  *store.Queries // on a pool that ingest does not use
	Practice *practice.Cache
	Sources  *source.Cache
	Reports  *report.Reader
	Trust    *trust.Monitor
	Board    *board.Board
	Hub      *live.Hub

	CallbackDeps
	ImportDeps
	SetupDeps
	PeopleDeps
	StatusDeps
	AlertDeps
	VaultDeps
	PrivacyDeps

	// Hooks gets every request under /hooks/, exactly as it arrived.
	Hooks http.Handler
	// Ready returns nil while this instance can take custody of a webhook.
	Ready func(context.Context) error
	// Unusable returns nil unless the database is one that an operator has to put right.
	Unusable func() *installation.Error

	Demo Demo
}

// Demo is the controls that only the demo has.
type Demo interface {
	FeedCut(siteSlug string) bool
	SetFeedCut(siteSlug string, cut bool)
}

// Server answers every request that Callvault gets.
type Server struct {
	Deps

	admins      recentAdmins
	sessions    *auth.Sessions
	mux         *http.ServeMux
	crossOrigin *http.CrossOriginProtection
	headers     map[string]string

	strangerLines *rate.Limiter
	forms         formLimits
}

// New returns a server with all its routes.
func New(deps Deps) *Server {
	s := &Server{
		Deps:        deps,
		sessions:    auth.NewSessions(deps.Accounts, deps.PublicURL.Scheme == "https"),
		mux:         http.NewServeMux(),
		crossOrigin: http.NewCrossOriginProtection(),
		headers:     securityHeaders(deps.PublicURL),

		strangerLines: newStrangerLines(),
		forms:         newFormLimits(),
	}
	s.sessions.IdleLock, s.sessions.Keys = deps.IdleLock, deps.TOTPKeys
	// Behind a proxy that rewrites Host, our own forms would look foreign.
	if err := s.crossOrigin.AddTrustedOrigin(s.publicOrigin()); err != nil {
		s.Log.Warn("the public URL is not an origin, so forms may fail behind a proxy", "error", err)
	}
	for _, rt := range s.routes() {
		s.mux.Handle(rt.pattern, s.guard(rt))
	}
	return s
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// A provider signs the exact URL and may not follow a redirect, so webhooks
	// must not meet ServeMux, which redirects any path that it finds untidy.
	if strings.HasPrefix(r.URL.Path, "/hooks/") {
		s.Hooks.ServeHTTP(w, r)
		return
	}
	for name, value := range s.headers {
		w.Header().Set(name, value)
	}
	s.mux.ServeHTTP(w, r)
}

// publicOrigin is the public URL as a browser writes it in an Origin header.
func (s *Server) publicOrigin() string {
	defaultPort := ":80"
	if s.PublicURL.Scheme == "https" {
		defaultPort = ":443"
	}
	return s.PublicURL.Scheme + "://" + strings.ToLower(strings.TrimSuffix(s.PublicURL.Host, defaultPort))
}
