package server

// This file ends what is already open, a page or a download, when its viewer loses
// a site, a role or the account. Gaining one ends nothing.

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/platform/refusal"
	"callvault/internal/platform/wake"
	"callvault/internal/practice"
)

const streamCheckEvery = 2 * time.Second

// ErrAccessLost is the cause with which a context from WhileAllowed ends.
var ErrAccessLost = refusal.Forbidden("Your access changed while this was under way, so it was stopped.")

// WhileAllowed returns a context for a download, which ends once its viewer may
// see less than at the start. A database that cannot tell ends nothing, and nor does the
// idle lock: nobody has to stand by an export.
func (s *Server) WhileAllowed(r *http.Request, admitted auth.Viewer) (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(r.Context())
	credentials := &http.Request{Header: r.Header.Clone()}
	go func() {
		for wake.Pause(ctx, streamCheckEvery); ctx.Err() == nil; wake.Pause(ctx, streamCheckEvery) {
			v, err := s.viewerEvenIfLocked(ctx, credentials)
			if errors.Is(err, auth.ErrAnonymous) || err == nil && !v.Covers(admitted.Role, admitted.Scope) {
				cancel(ErrAccessLost)
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

// viewerEvenIfLocked is like Viewer, but also tells whose a locked session is.
func (s *Server) viewerEvenIfLocked(ctx context.Context, r *http.Request) (auth.Viewer, error) {
	if secret, ok := BearerToken(r); ok {
		return s.Accounts.TokenViewer(ctx, secret)
	}
	v, _, err := s.Sessions.ViewerEvenIfLocked(ctx, r)
	return v, err
}

// accessMark says what a page was drawn for, such as "manager.1.3". The page's script
// sends it back every few seconds. It opens nothing, so it needs no signature.
func accessMark(v auth.Viewer) string {
	parts := []string{string(v.Role)}
	if v.Scope.All {
		parts = append(parts, "all")
	}
	for _, id := range v.Scope.Sites {
		parts = append(parts, strconv.Itoa(int(id)))
	}
	return strings.Join(parts, ".")
}

// coversMark reports whether v may still see a page with that mark.
func coversMark(v auth.Viewer, mark string) bool {
	parts := strings.Split(mark, ".")
	var scope practice.Scope
	for _, part := range parts[1:] {
		if id, err := strconv.ParseInt(part, 10, 32); err == nil {
			scope.Sites = append(scope.Sites, int32(id))
		} else {
			scope.All = true
		}
	}
	return v.Covers(auth.Role(parts[0]), scope)
}
