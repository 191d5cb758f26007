package server

import (
	"cmp"
	"context"
	_ "embed"
	"net/http"
	"time"

	"callvault/internal/access/auth"
	"callvault/web/static"
)

// Anyone marks a route that needs no sign-in. Its handler gets the zero Viewer.
const Anyone auth.Role = "anyone"

// Handler serves a request whose viewer has passed the route's role check.
// Checking the site is the handler's job. It returns an error instead of
// writing one, and only before it has written anything.
type Handler func(w http.ResponseWriter, r *http.Request, v auth.Viewer) error

// Route is one row of the routing table.
type Route struct {
	Pattern string    // as for http.ServeMux
	MinRole auth.Role // a route that leaves it out is closed to everyone
	Handle  Handler
	Stream  bool // the request stays open, so its context has no deadline
	// BodyLimit replaces the usual limit on the request's body, for uploads.
	BodyLimit int64
	// InOutage keeps an admin's route open to recent admins while the database is away.
	InOutage bool
	// Audit names the action for the audit log. Without it the request is not recorded,
	// and a form that is sent twice runs twice.
	Audit string
	// AuditOnceIn spares a request its line if the viewer did the same to the same thing so lately.
	AuditOnceIn time.Duration
}

// Mount adds routes, each behind the guard. It is called before the first request.
func (s *Server) Mount(routes []Route) {
	for _, rt := range routes {
		s.mux.Handle(rt.Pattern, s.guard(rt))
	}
	s.routes = append(s.routes, routes...)
}

// Table returns every route that was mounted.
func (s *Server) Table() []Route { return s.routes }

func (s *Server) coreRoutes() []Route {
	return []Route{
		{Pattern: "GET /openapi.yaml", MinRole: Anyone, Handle: describeAPI},
		{Pattern: "GET /healthz", MinRole: Anyone, Handle: s.healthz},
		{Pattern: "GET /readyz", MinRole: Anyone, Handle: s.readyz},
		{Pattern: "GET " + static.Prefix, MinRole: Anyone, Handle: Plain(static.Handler())},
		{Pattern: "/", MinRole: Anyone, Handle: s.noRoute},
		{Pattern: "GET " + idlePath, MinRole: auth.Staff, Handle: s.idleTime},
		{Pattern: "POST " + idlePath, MinRole: auth.Staff, Handle: s.idleTime},
		{Pattern: "POST " + idlePath + "/resume", MinRole: Anyone, Handle: s.resume, Audit: "session.resume"},
	}
}

// Plain serves a route with a handler that needs no viewer.
func Plain(h http.Handler) Handler {
	return func(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
		h.ServeHTTP(w, r)
		return nil
	}
}

// noRoute stands in for ServeMux's own 404 and 405, which are plain text.
func (s *Server) noRoute(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	var problem error = ErrNotFound
	for _, method := range []string{http.MethodGet, http.MethodPost} {
		probe := *r
		probe.Method = method
		if _, pattern := s.mux.Handler(&probe); pattern != r.Pattern {
			w.Header().Add("Allow", method)
			problem = errWrongMethod
		}
	}
	// Someone who is signed in keeps their navigation. Failing to tell is no matter.
	v, _ := s.Viewer(r.Context(), r)
	s.fail(w, r, v, problem)
	return nil
}

// readyTimeout answers before a load balancer's own patience runs out.
const readyTimeout = 2 * time.Second

// InstallationHeader, on /healthz, lets doctor tell this installation from
// another. It is a hash that says nothing else, or InstallationUnknown.
const (
	InstallationHeader  = "Callvault-Installation"
	InstallationUnknown = "unknown"
)

func (s *Server) healthz(w http.ResponseWriter, _ *http.Request, _ auth.Viewer) error {
	w.Header().Set(InstallationHeader, cmp.Or(s.Trust.Current().Installation, InstallationUnknown))
	sendText(w, http.StatusOK, "ok")
	return nil
}

// readyz keeps the cause to itself, because anyone may ask. The status page has it.
func (s *Server) readyz(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	ctx, cancel := context.WithTimeout(r.Context(), readyTimeout)
	defer cancel()
	if s.Ready(ctx) == nil {
		sendText(w, http.StatusOK, "ok")
	} else {
		sendText(w, http.StatusServiceUnavailable, "cannot store webhooks")
	}
	return nil
}

//go:embed openapi.yaml
var openAPI []byte

// describeAPI needs no token, since the description is the same for every practice.
func describeAPI(w http.ResponseWriter, _ *http.Request, _ auth.Viewer) error {
	Send(w, http.StatusOK, "application/yaml", openAPI)
	return nil
}
