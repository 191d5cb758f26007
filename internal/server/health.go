package server

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"callvault/internal/access/auth"
)

// readyTimeout answers before a load balancer's own patience runs out.
const readyTimeout = 2 * time.Second

// InstallationHeader, on /healthz, lets doctor tell this installation from
// another. It is a hash that says nothing else, or InstallationUnknown.
const (
	InstallationHeader  = "Callvault-Installation"
	InstallationUnknown = "unknown"
)

func (s *Server) healthz(w http.ResponseWriter, _ *http.Request, _ auth.Viewer) error {
	w.Header().Set(InstallationHeader, cmp.Or(s.Trust.Current().Installation, InstallationUnknown))
	sendText(w, http.StatusOK, "ok")
	return nil
}

// readyz keeps the cause to itself, because anyone may ask. The status page has it.
func (s *Server) readyz(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	ctx, cancel := context.WithTimeout(r.Context(), readyTimeout)
	defer cancel()
	if s.Ready(ctx) == nil {
		sendText(w, http.StatusOK, "ok")
	} else {
		sendText(w, http.StatusServiceUnavailable, "cannot store webhooks")
	}
	return nil
}
