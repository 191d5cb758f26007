package server

// VaultDeps is what the vault routes need.
type VaultDeps struct{}

func (s *Server) vaultRoutes() []route { return nil }
