package server

import "callvault/internal/replay"

// VaultDeps is what the vault routes need.
type VaultDeps struct {
	Replays *replay.Runner
}

func (s *Server) vaultRoutes() []route { return nil }
