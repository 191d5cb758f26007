package server

// PrivacyDeps is what the privacy routes need.
type PrivacyDeps struct{}

func (s *Server) privacyRoutes() []route { return nil }
