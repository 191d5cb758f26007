// Package inspector serves the vault's raw events, and replays of them.
package inspector

import (
	"callvault/internal/access/auth"
	"callvault/internal/ingest/replay"
	"callvault/internal/insight/lookup"
	"callvault/internal/server"
)

// Handlers serves the area.
type Handlers struct {
	*server.Server
	Replays *replay.Runner
	Finder  lookup.Finder
}

// Routes is the area's part of the routing table.
func (h *Handlers) Routes() []server.Route {
	return []server.Route{
		{Pattern: "GET /vault", MinRole: auth.Admin, Handle: h.listPage, Audit: "event.search"},
		{Pattern: "POST /vault", MinRole: auth.Admin, Handle: h.search},
		{Pattern: "GET /vault/{id}", MinRole: auth.Admin, Handle: h.eventPage, Audit: "event.view"},
		{Pattern: "POST /vault/retry", MinRole: auth.Admin, Handle: h.retryDead, Audit: "event.retry"},
		{Pattern: "POST /vault/set-aside", MinRole: auth.Admin, Handle: h.setAsideDead, Audit: "event.set_aside"},
		{Pattern: "GET /vault/replay", MinRole: auth.Admin, Handle: h.replaysPage},
		{Pattern: "POST /vault/replay", MinRole: auth.Admin, Handle: h.replayStart, Audit: "replay.start"},
		// It reloads itself, so it shows no call and is not recorded.
		{Pattern: "GET /vault/replay/{id}", MinRole: auth.Admin, Handle: h.replayPage},
		{Pattern: "GET /vault/replay/{id}/changes", MinRole: auth.Admin, Handle: h.replayChanges, Audit: "replay.view"},
		{Pattern: "POST /vault/replay/{id}/stop", MinRole: auth.Admin, Handle: h.replayStop, Audit: "replay.stop"},
		{Pattern: "GET /api/v1/events", MinRole: auth.Admin, Handle: h.apiEvents, Audit: "event.search"},
		{Pattern: "GET /api/v1/events/{id}/raw", MinRole: auth.Admin, Handle: h.apiEventRaw, Audit: "event.view"},
	}
}
