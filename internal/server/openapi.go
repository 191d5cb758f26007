package server

import (
	_ "embed"
	"net/http"

	"callvault/internal/access/auth"
)

//go:embed openapi.yaml
var openAPI []byte

// The description is the same for every practice, so it needs no token.
func (s *Server) openAPIRoutes() []route {
	return []route{{pattern: "GET /openapi.yaml", least: anyone, handle: func(w http.ResponseWriter, _ *http.Request, _ auth.Viewer) error {
		send(w, http.StatusOK, "application/yaml", openAPI)
		return nil
	}}}
}
