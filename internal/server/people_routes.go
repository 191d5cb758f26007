package server

// PeopleDeps is what the people routes need.
type PeopleDeps struct{}

func (s *Server) peopleRoutes() []route { return nil }
