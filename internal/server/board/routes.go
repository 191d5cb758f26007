package board

import (
	"callvault/internal/access/auth"
	"callvault/internal/insight/report"
	"callvault/internal/insight/staffing"
	"callvault/internal/platform/live"
	"callvault/internal/server"
)

// Handlers serves the area.
type Handlers struct {
	*server.Server
	Board   *Board
	Hub     *live.Hub
	Reports *report.Reader
	Staff   *staffing.Reader
	Demo    Demo // nil outside the demo
}

// Routes lists the screens and the socket.
func (h *Handlers) Routes() []server.Route {
	return []server.Route{
		{Pattern: "GET /{$}", MinRole: auth.Staff, Handle: h.page},
		{Pattern: "GET /ws", MinRole: auth.Display, Handle: h.socket, Stream: true},
		{Pattern: "GET /sites/{site}", MinRole: auth.Staff, Handle: h.sitePage},
		{Pattern: "GET /wall/{token}", MinRole: server.Anyone, Handle: h.wallPage},
		{Pattern: "GET /wall/{token}/ws", MinRole: server.Anyone, Handle: h.wallSocket, Stream: true},
		{Pattern: "POST /demo/feed", MinRole: auth.Staff, Handle: h.demoFeed, Audit: "demo.feed"},
		{Pattern: "GET /api/v1/live", MinRole: auth.Display, Handle: h.apiLive},
		{Pattern: "GET /api/v1/staff", MinRole: auth.Staff, Handle: h.apiStaff},
	}
}

// Demo is the controls that only the demo has.
type Demo interface {
	FeedCut(siteSlug string) bool
	SetFeedCut(siteSlug string, cut bool)
}
