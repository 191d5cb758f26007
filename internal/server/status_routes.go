package server

// StatusDeps is what the status routes need.
type StatusDeps struct{}

func (s *Server) statusRoutes() []route { return nil }
