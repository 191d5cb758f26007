package server

import (
	"callvault/internal/access/auth"
	"callvault/internal/ingest/replay"
)

// VaultDeps is what the vault routes need.
type VaultDeps struct {
	Replays *replay.Runner
}

func (s *Server) vaultRoutes() []route {
	return []route{
		{pattern: "GET /vault", least: auth.Admin, handle: s.vaultPage, audit: "event.search"},
		{pattern: "POST /vault", least: auth.Admin, handle: s.vaultSearch},
		{pattern: "GET /vault/{id}", least: auth.Admin, handle: s.eventPage, audit: "event.view"},
		{pattern: "POST /vault/retry", least: auth.Admin, handle: s.retryDead, audit: "event.retry"},
		{pattern: "POST /vault/set-aside", least: auth.Admin, handle: s.setAsideDead, audit: "event.set_aside"},
		{pattern: "GET /vault/replay", least: auth.Admin, handle: s.replaysPage},
		{pattern: "POST /vault/replay", least: auth.Admin, handle: s.replayStart, audit: "replay.start"},
		// It reloads itself, so it shows no call and is not recorded.
		{pattern: "GET /vault/replay/{id}", least: auth.Admin, handle: s.replayPage},
		{pattern: "GET /vault/replay/{id}/changes", least: auth.Admin, handle: s.replayChanges, audit: "replay.view"},
		{pattern: "POST /vault/replay/{id}/stop", least: auth.Admin, handle: s.replayStop, audit: "replay.stop"},
	}
}
