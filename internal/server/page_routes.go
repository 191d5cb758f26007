package server

// pageRoutes lists the screens and the socket.
func (s *Server) pageRoutes() []route {
	return []route{}
}
