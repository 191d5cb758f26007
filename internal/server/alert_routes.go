package server

// AlertDeps is what the alert routes need.
type AlertDeps struct{}

func (s *Server) alertRoutes() []route { return nil }
