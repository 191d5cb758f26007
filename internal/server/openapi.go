package server

func (s *Server) openAPIRoutes() []route { return nil }
