// Package callbacks serves the list of callers who are owed a call, and what staff do about them.
package callbacks

import (
	"callvault/internal/access/auth"
	"callvault/internal/insight/callback"
	"callvault/internal/platform/live"
	"callvault/internal/server"
)

// Handlers serves the area.
type Handlers struct {
	*server.Server
	Callbacks *callback.Service
	Watcher   *callback.Watcher
	// Hub is apart from the board's, whose heartbeat says nothing of this list.
	Hub *live.Hub
	// Changed has every instance read the list again.
	Changed func()
}

// Routes is the area's part of the routing table.
func (h *Handlers) Routes() []server.Route {
	return []server.Route{
		{Pattern: "GET /callbacks", MinRole: auth.Staff, Handle: h.page, Audit: "callback.list"},
		{Pattern: "POST /callbacks", MinRole: auth.Staff, Handle: h.act, Audit: "callback.act"},
		{Pattern: "GET /callbacks/ws", MinRole: auth.Staff, Handle: h.socket, Stream: true},
		{Pattern: "GET /callbacks/closed", MinRole: auth.Manager, Handle: h.closedPage, Audit: "callback.search"},
		{Pattern: "GET /api/v1/callbacks", MinRole: auth.Staff, Handle: h.apiList, Audit: "callback.list"},
	}
}
