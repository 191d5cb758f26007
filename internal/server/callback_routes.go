package server

func (s *Server) callbackRoutes() []route { return nil }

// CallbackDeps is what the call-back list needs.
type CallbackDeps struct{}
