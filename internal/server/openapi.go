package server

import (
	_ "embed"
	"net/http"

	"callvault/internal/access/auth"
)

//go:embed openapi.yaml
var openAPI []byte

// describeAPI needs no token, since the description is the same for every practice.
func describeAPI(w http.ResponseWriter, _ *http.Request, _ auth.Viewer) error {
	Send(w, http.StatusOK, "application/yaml", openAPI)
	return nil
}
