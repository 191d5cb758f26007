package server

func (s *Server) importRoutes() []route { return nil }

// ImportDeps is what importing needs.
type ImportDeps struct{}
