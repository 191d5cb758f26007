package server

import "callvault/internal/access/auth"

// StatusDeps is what the status routes need.
type StatusDeps struct{}

func (s *Server) statusRoutes() []route {
	return []route{
		{pattern: "POST /status/instances/{instance}/retire", least: auth.Admin, handle: confirmedPost(s.instanceRetire), audit: "instance.retire"},
		{pattern: "POST /status/instances/{instance}/confirm-clock", least: auth.Admin, handle: confirmedPost(s.instanceConfirmClock), audit: "clock.confirm"},
	}
}
