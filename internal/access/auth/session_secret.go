package auth

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
)

// keySecret holds the secret of a session that was renewed, masked by its present token.
const keySecret = "secret"

// Secret returns what r's browser knows and nobody else does, the database included,
// until its user next gives their password. It is empty without a session.
func (s *Sessions) Secret(r *http.Request) string { return s.token(r) }

// LastingSecret is as private as Secret, but stays the same until its user signs out.
func (s *Sessions) LastingSecret(r *http.Request) ([]byte, error) {
	ctx, err := s.load(r.Context(), r)
	if err != nil {
		return nil, err
	}
	if !s.manager.Exists(ctx, keyUser) {
		return nil, ErrAnonymous
	}
	return s.secret(ctx), nil
}

// secret is made from the first token of the loaded session.
func (s *Sessions) secret(ctx context.Context) []byte {
	return masked(s.manager.GetBytes(ctx, keySecret), s.manager.Token(ctx))
}

// renew gives the loaded session a new token. Its secret carries over only if it stays the same user's.
func (s *Sessions) renew(ctx context.Context, userID int32) error {
	secret, same := s.secret(ctx), s.manager.GetInt32(ctx, keyUser) == userID
	if err := s.manager.RenewToken(ctx); err != nil {
		return err
	}
	if s.manager.Remove(ctx, keySecret); same {
		s.manager.Put(ctx, keySecret, masked(secret, s.manager.Token(ctx)))
	}
	return nil
}

// masked is its own inverse. Each token masks one secret only, and the database holds another hash of it.
func masked(secret []byte, token string) []byte {
	mask := sha256.Sum256([]byte("session secret\x00" + token))
	subtle.XORBytes(mask[:], mask[:], secret)
	return mask[:]
}
