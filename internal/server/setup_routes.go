package server

// SetupDeps is what the setup routes need.
type SetupDeps struct{}

func (s *Server) setupRoutes() []route { return nil }
