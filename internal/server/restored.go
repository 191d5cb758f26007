package server

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/access/sso"
	"callvault/internal/platform/wake"
)

// restoredWait is how long a request waits for erased callers to be taken out of a restored database.
const restoredWait = 10 * time.Second

var errRestored = &ProblemError{http.StatusServiceUnavailable, "Callvault is finishing a restore",
	"Callers who were erased after the backup are being erased again. The phones are not affected. Try again in a few minutes."}

// awaitRemovals keeps a request from using what a restore has brought back. The database
// may be restored at any moment and by any means, so each request asks.
func (s *Server) awaitRemovals(r *http.Request) error {
	readsEvents := strings.HasPrefix(r.URL.Path, "/vault") || strings.HasPrefix(r.URL.Path, "/api/v1/events")
	for began := time.Now(); ; {
		ctx, cancel := context.WithTimeout(r.Context(), ViewerTimeout+s.Grace)
		back, err := s.CheckRemovals(ctx)
		cancel()
		switch {
		case err != nil:
			return fmt.Errorf("%w: %w", ErrUnavailable, err)
		case !back.Calls && (!back.Events || !readsEvents):
			return nil
		case time.Since(began) > restoredWait, !wake.Pause(r.Context(), 100*time.Millisecond):
			return errRestored
		}
	}
}

func (s *Server) viewerAfterRemovals(r *http.Request) (auth.Viewer, error) {
	if err := s.awaitRemovals(r); err != nil {
		return auth.Viewer{}, err
	}
	return s.Viewer(r.Context(), r)
}

// awaitRemovalsOnEntry is awaitRemovals for the routes that need no sign-in, where they take a password or a link instead.
func (s *Server) awaitRemovalsOnEntry(r *http.Request) error {
	if r.PathValue("token") == "" && !strings.HasPrefix(r.Pattern, "POST /login") && r.URL.Path != sso.ReturnPath {
		return nil
	}
	return s.awaitRemovals(r)
}

// saveRemovals puts any removal that a request made in the data folder before its answer is complete.
func (s *Server) saveRemovals(r *http.Request, v auth.Viewer) {
	if r.Method != http.MethodPost || v.Name == "" && r.PathValue("token") == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), ViewerTimeout+s.Grace)
	defer cancel()
	_, _ = s.CheckRemovals(ctx) // The upkeep tries again within a second, and logs a failure.
}
