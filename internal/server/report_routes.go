package server

import "callvault/internal/access/auth"

func (s *Server) reportRoutes() []route {
	return []route{
		{pattern: "GET /reports", least: auth.Manager, handle: s.reportPage},
		{pattern: "GET " + callersPath, least: auth.Manager, handle: s.callersPage, audit: "call.search"},
		{pattern: "GET /reports.csv", least: auth.Manager, handle: s.reportExport, audit: "report.export"},
	}
}
