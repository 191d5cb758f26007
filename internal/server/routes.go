package server

import (
	"net/http"
	"slices"

	"callvault/internal/access/auth"
	"callvault/web/static"
)

// anyone marks a route that needs no sign-in. Its handler gets the zero Viewer.
const anyone auth.Role = "anyone"

// handler serves a request whose viewer has passed the route's role check.
// Checking the site is the handler's job. It returns an error instead of
// writing one, and only before it has written anything.
type handler func(w http.ResponseWriter, r *http.Request, v auth.Viewer) error

// route is one row of the routing table.
type route struct {
	pattern string    // as for http.ServeMux
	least   auth.Role // a route that leaves it out is closed to everyone
	handle  handler
	stream  bool // the request stays open, so its context has no deadline
	// bodyLimit replaces the usual limit on the request's body, for uploads.
	bodyLimit int64
	// inOutage keeps an admin's route open to recent admins while the database is away.
	inOutage bool
	// audit names the action for the audit log. Without it the request is not recorded,
	// and a form that is sent twice runs twice.
	audit string
}

func (s *Server) routes() []route {
	return slices.Concat(s.coreRoutes(), s.apiRoutes(), s.pageRoutes(), s.idleRoutes(),
		s.callbackRoutes(), s.historyRoutes(), s.reportRoutes(), s.importRoutes(), s.testCallRoutes(),
		s.setupRoutes(), s.peopleRoutes(), s.statusRoutes(), s.alertRoutes(), s.vaultRoutes(), s.privacyRoutes(), s.openAPIRoutes())
}

func (s *Server) coreRoutes() []route {
	return []route{
		{pattern: "GET /login", least: anyone, handle: s.loginForm},
		{pattern: "POST /login", least: anyone, handle: s.login, audit: "session.signin"},
		{pattern: "POST /logout", least: anyone, handle: s.logout, audit: "session.signout"},
		{pattern: "GET /healthz", least: anyone, handle: s.healthz},
		{pattern: "GET /readyz", least: anyone, handle: s.readyz},
		{pattern: "GET " + static.Prefix, least: anyone, handle: plain(static.Handler())},
		{pattern: "/", least: anyone, handle: s.noRoute},
	}
}

func plain(h http.Handler) handler {
	return func(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
		h.ServeHTTP(w, r)
		return nil
	}
}

// noRoute stands in for ServeMux's own 404 and 405, which are plain text.
func (s *Server) noRoute(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	problem := errNotFound
	for _, method := range []string{http.MethodGet, http.MethodPost} {
		probe := *r
		probe.Method = method
		if _, pattern := s.mux.Handler(&probe); pattern != r.Pattern {
			w.Header().Add("Allow", method)
			problem = errWrongMethod
		}
	}
	// Someone who is signed in keeps their navigation. Failing to tell is no matter.
	v, _ := s.viewer(r.Context(), r)
	s.fail(w, r, v, problem)
	return nil
}
