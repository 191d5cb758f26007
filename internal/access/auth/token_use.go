package auth

import (
	"context"
	"time"

	"callvault/internal/access/accessdb"
)

// useNotedEvery is how old a token's recorded last use gets before it is written again.
const useNotedEvery = time.Hour

// UseToken is TokenViewer for a request that the token's holder made, or a socket that they hold open.
func (a *Accounts) UseToken(ctx context.Context, secret string) (Viewer, error) {
	v, usedAt, err := a.findToken(ctx, secret)
	if now := a.now(); err == nil && (usedAt == nil || now.Sub(*usedAt).Abs() >= useNotedEvery) {
		// A database that takes no writes must not stop a wallboard. The next use tries again.
		_ = accessdb.New(a.pool).TokenUseNote(ctx, accessdb.TokenUseNoteParams{SecretHash: hashSecret(secret), Noted: usedAt, Now: now})
	}
	return v, err
}
