package server

import (
	"callvault/internal/access/auth"
	"callvault/internal/practice"
	"callvault/internal/server/board"
	"callvault/web/templates"
)

// pageRoutes lists the screens and the socket.
func (s *Server) pageRoutes() []route {
	return []route{
		{pattern: "GET /{$}", least: auth.Staff, handle: s.boardPage},
		{pattern: "GET /ws", least: auth.Display, handle: s.socket, stream: true},
		{pattern: "GET /sites/{site}", least: auth.Staff, handle: s.sitePage},
		{pattern: "GET /wall/{token}", least: anyone, handle: s.wallPage},
		{pattern: "GET /wall/{token}/ws", least: anyone, handle: s.wallSocket, stream: true},
		{pattern: "GET /status", least: auth.Admin, handle: s.statusPage, inOutage: true},
		{pattern: "POST /status/sweep", least: auth.Admin, handle: s.sweepNow, audit: "reconcile.run"},
		{pattern: "POST /demo/feed", least: auth.Staff, handle: s.demoFeed, audit: "demo.feed"},
	}
}

// pageFrame is the viewer's frame, with the banner if any of their sites is stale now.
func (s *Server) pageFrame(v auth.Viewer, section templates.Section, title string) templates.Frame {
	frame := frameFor(v)
	frame.Section, frame.Title = section, title
	frame.Banner = board.Banner(s.Trust.Current(), v.Scope, s.Practice.Current().Sites())
	return frame
}

// homeSite is the site whose clock a page about several sites goes by.
func homeSite(directory *practice.Directory, sites []practice.Site) practice.Site {
	if len(sites) == 0 {
		return directory.Unassigned()
	}
	return sites[0]
}
