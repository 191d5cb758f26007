package server

import "callvault/internal/access/auth"

func (s *Server) historyRoutes() []route {
	return []route{
		{pattern: "GET /calls", least: auth.Staff, handle: s.callsPage, audit: "call.search"},
		{pattern: "POST /calls", least: auth.Staff, handle: s.orByID(s.callsSearch)},
		{pattern: "GET /calls/{id}", least: auth.Staff, handle: s.callPage, audit: "call.view"},
	}
}
