package server

import (
	"time"

	"callvault/internal/access/auth"
)

func (s *Server) apiRoutes() []route {
	return []route{
		{pattern: "GET /api/v1/live", least: auth.Display, handle: s.apiLive},
		{pattern: "GET /api/v1/calls", least: auth.Staff, handle: s.apiCalls, audit: "call.search"},
		{pattern: "GET /api/v1/calls/{id}", least: auth.Staff, handle: s.apiCall, audit: "call.view"},
		{pattern: "GET /api/v1/calls.csv", least: auth.Manager, handle: s.apiExport, stream: true, audit: "call.export"},
		{pattern: "GET /api/v1/report", least: auth.Manager, handle: s.apiReport},
		{pattern: "GET /api/v1/status", least: auth.Admin, handle: s.apiStatus, inOutage: true},
		{pattern: "GET /api/v1/events", least: auth.Admin, handle: s.apiEvents, audit: "event.search"},
		{pattern: "GET /api/v1/events/{id}/raw", least: auth.Admin, handle: s.apiEventRaw, audit: "event.view"},
	}
}

// nullText writes the empty string, which elsewhere means "not known", as null.
func nullText[T ~string](text T) *T {
	if text == "" {
		return nil
	}
	return &text
}

func nullTime(t time.Time) *string {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC().Format(time.RFC3339Nano))
}

func apiTrust(stale bool) string {
	if stale {
		return "stale"
	}
	return "live"
}
