// Package server is the core of Callvault over HTTP: routing, sessions, the audit
// log and errors. Each area of the product is a package below it, whose handlers
// embed a Server and leave the thinking to the layers above.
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
	"callvault/internal/access/removal"
	"callvault/internal/insight/trust"
	"callvault/internal/platform/installation"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
)

// Deps is what the core needs, and every area may use.
type Deps struct {
	Log       *slog.Logger
	Now       func() time.Time
	PublicURL *url.URL
	IdleLock  time.Duration
	Grace     time.Duration // added to the time that the database gets for the short queries around each request

	Accounts *auth.Accounts
	TOTPKeys auth.Keys
	DB       postgres.Querier // on a pool that ingest does not use
	Practice *practice.Cache
	Trust    *trust.Monitor

	// LacksMailbox reports whether a source is of a phone system that does not give its voicemails.
	LacksMailbox func(sourceID int32) bool
	// Hooks gets every request under /hooks/, exactly as it arrived.
	Hooks http.Handler
	// Ready returns nil while this instance can take custody of a webhook.
	Ready func(context.Context) error
	// Unusable returns nil unless the database is one that an operator has to put right.
	Unusable func() *installation.Error
	// CheckRemovals is a removal.Syncer's Check, for which requests wait.
	CheckRemovals func(context.Context) (removal.Restored, error)
}

// Server answers every request that Callvault gets.
type Server struct {
	Deps

	admins      recentAdmins
	Sessions    *auth.Sessions
	routes      []Route
	mux         *http.ServeMux
	crossOrigin *http.CrossOriginProtection
	headers     map[string]string

	anonymousLines *rate.Limiter
	forms          formLimits
}

// New returns a server with only its own routes. Mount adds those of the areas.
func New(deps Deps) *Server {
	s := &Server{
		Deps:        deps,
		Sessions:    auth.NewSessions(deps.Accounts, deps.PublicURL.Scheme == "https"),
		mux:         http.NewServeMux(),
		crossOrigin: http.NewCrossOriginProtection(),
		headers:     securityHeaders(deps.PublicURL),

		anonymousLines: newAnonymousLines(),
		forms:          newFormLimits(),
	}
	s.Sessions.IdleLock, s.Sessions.Keys = deps.IdleLock, deps.TOTPKeys
	// Behind a proxy that rewrites Host, our own forms would look foreign.
	if err := s.crossOrigin.AddTrustedOrigin(s.PublicOrigin()); err != nil {
		s.Log.Warn("the public URL is not an origin, so forms may fail behind a proxy", "error", err)
	}
	s.Mount(s.coreRoutes())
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

// PublicOrigin is the public URL as a browser writes it in an Origin header.
func (s *Server) PublicOrigin() string {
	defaultPort := ":80"
	if s.PublicURL.Scheme == "https" {
		defaultPort = ":443"
	}
	return s.PublicURL.Scheme + "://" + strings.ToLower(strings.TrimSuffix(s.PublicURL.Host, defaultPort))
}

// Directory returns the practice as it is now, since another instance or a command may just have changed it.
func (s *Server) Directory(ctx context.Context) (*practice.Directory, error) {
	return s.Practice.Refresh(ctx, s.DB)
}

// securityHeaders returns the headers on every answer but a webhook's.
func securityHeaders(public *url.URL) map[string]string {
	headers := map[string]string{
		"Content-Security-Policy": contentPolicy(public),
		// Pages hold callers' numbers, and a front desk's computer is shared.
		"Cache-Control":                "no-store",
		"Cross-Origin-Opener-Policy":   "same-origin",
		"Cross-Origin-Resource-Policy": "same-origin",
		"Permissions-Policy":           "camera=(), geolocation=(), microphone=()",
		// Not no-referrer: browsers would then send our own forms with a null Origin.
		"Referrer-Policy":        "same-origin",
		"X-Content-Type-Options": "nosniff",
		"X-Frame-Options":        "DENY",
	}
	if public.Scheme == "https" {
		headers["Strict-Transport-Security"] = "max-age=31536000"
	}
	return headers
}

func contentPolicy(public *url.URL) string {
	// Older browsers do not count a websocket as 'self'. A policy cannot name an IPv6 address.
	connect := "'self'"
	if !strings.HasPrefix(public.Host, "[") {
		connect += " " + strings.Replace(public.Scheme, "http", "ws", 1) + "://" + public.Host
	}
	return "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; media-src 'self'; connect-src " + connect +
		"; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
}
