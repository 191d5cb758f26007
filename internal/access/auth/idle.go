package auth

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"callvault/internal/access/accessdb"
)

// IdleLockDefault is the usual limit for a screen that shows patients' details.
const IdleLockDefault = 15 * time.Minute

// ErrLocked means that a session has gone unused for too long. It is an
// ErrAnonymous, so code that knows nothing of the lock still refuses the request.
var ErrLocked = fmt.Errorf("locked for lack of use: %w", ErrAnonymous)

// Viewer returns the user whose cookie r carries, or ErrLocked or ErrAnonymous. It reads
// the database each time and ignores r's own context, so a socket can ask again later.
func (s *Sessions) Viewer(ctx context.Context, r *http.Request) (Viewer, error) {
	v, locked, err := s.ViewerEvenIfLocked(ctx, r)
	if locked {
		return Viewer{}, ErrLocked
	}
	return v, err
}

// NoteUse starts the idle time again, and returns how long that is. It never opens
// a session that has locked: only signing in again does.
func (s *Sessions) NoteUse(r *http.Request) (time.Duration, error) {
	now := s.accounts.now()
	n, err := accessdb.New(s.accounts.pool).SessionUse(r.Context(), accessdb.SessionUseParams{
		TokenHash: hashToken(s.token(r)), Now: now, ActiveAfter: now.Add(-s.IdleLock),
	})
	if err != nil {
		return 0, fmt.Errorf("note a session's use: %w", err)
	}
	if n == 0 {
		return 0, ErrLocked
	}
	return s.IdleLock, nil
}
