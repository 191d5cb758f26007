package board

import (
	"callvault/internal/access/auth"
	"callvault/internal/insight/report"
	"callvault/internal/platform/live"
	"callvault/internal/server"
)

// Handlers serves the area.
type Handlers struct {
	*server.Server
	Board   *Board
	Hub     *live.Hub
	Reports *report.Reader
	Demo    Demo // nil outside the demo
}

// Routes lists the screens and the socket.
func (s *Handlers) Routes() []server.Route {
	return []server.Route{
		{Pattern: "GET /{$}", MinRole: auth.Staff, Handle: s.boardPage},
		{Pattern: "GET /ws", MinRole: auth.Display, Handle: s.socket, Stream: true},
		{Pattern: "GET /sites/{site}", MinRole: auth.Staff, Handle: s.sitePage},
		{Pattern: "GET /wall/{token}", MinRole: server.Anyone, Handle: s.wallPage},
		{Pattern: "GET /wall/{token}/ws", MinRole: server.Anyone, Handle: s.wallSocket, Stream: true},
		{Pattern: "POST /demo/feed", MinRole: auth.Staff, Handle: s.demoFeed, Audit: "demo.feed"},
		{Pattern: "GET /api/v1/live", MinRole: auth.Display, Handle: s.apiLive},
	}
}

// Demo is the controls that only the demo has.
type Demo interface {
	FeedCut(siteSlug string) bool
	SetFeedCut(siteSlug string, cut bool)
}
