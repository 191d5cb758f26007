package auth

// This file lets a page that was in use all through an outage say so afterwards.
//
// While the server or its database is away, no use can be recorded, and the session seems idle.
// So each page is given the session's proof of use, which it keeps in memory only, and forgets once
// nobody has touched it for IdleLock. Whoever finds a screen unattended therefore cannot have it.

import (
	"crypto/subtle"
	"fmt"
	"net/http"

	"callvault/internal/access/accessdb"
)

const keyUseProof = "use_proof"

// Resume starts the idle time again for a page that still holds its proof of use, even
// if the session has locked. It returns ErrLocked for any other, and ErrAnonymous for no session.
func (s *Sessions) Resume(r *http.Request, proof string) (Viewer, error) {
	v, _, err := s.ViewerEvenIfLocked(r.Context(), r)
	if err != nil {
		return Viewer{}, err
	}
	if v.UseProof == "" || subtle.ConstantTimeCompare([]byte(v.UseProof), []byte(proof)) != 1 {
		return v, ErrLocked
	}
	if _, err := accessdb.New(s.accounts.pool).SessionUse(r.Context(), accessdb.SessionUseParams{TokenHash: hashToken(s.token(r)), Now: s.accounts.now()}); err != nil {
		return v, fmt.Errorf("note a session's use: %w", err)
	}
	return v, nil
}
