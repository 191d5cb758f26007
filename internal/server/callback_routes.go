package server

import (
	"callvault/internal/access/auth"
	"callvault/internal/insight/callback"
	"callvault/internal/platform/live"
)

func (s *Server) callbackRoutes() []route {
	return []route{
		{pattern: "GET /callbacks", least: auth.Staff, handle: s.callbacksPage, audit: "callback.list"},
		{pattern: "POST /callbacks", least: auth.Staff, handle: s.callbackAction, audit: "callback.act"},
		{pattern: "GET /callbacks/ws", least: auth.Staff, handle: s.callbackSocket, stream: true},
		{pattern: "GET /callbacks/closed", least: auth.Manager, handle: s.closedCallbacksPage, audit: "callback.search"},
		{pattern: "GET " + callbackReportPath, least: auth.Manager, handle: s.callbackReportPage, audit: "callback.search"},
		{pattern: "GET /api/v1/callbacks", least: auth.Staff, handle: s.apiCallbacks, audit: "callback.list"},
	}
}

// CallbackDeps is what the call-back list needs.
type CallbackDeps struct {
	Callbacks       *callback.Desk
	CallbackWatcher *callback.Watcher
	// CallbackHub is apart from the board's, whose heartbeat says nothing of this list.
	CallbackHub *live.Hub
	// CallbacksChanged has every instance read the list again.
	CallbacksChanged func()
}
