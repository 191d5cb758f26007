package auth

import (
	"context"
	"encoding/base64"
	"errors"
	"time"

	"github.com/alexedwards/scs/v2"
	"github.com/jackc/pgx/v5"

	"callvault/internal/access/accessdb"
	"callvault/internal/platform/postgres"
)

// sessionStore keeps scs's sessions in PostgreSQL, under their tokens' hashes.
type sessionStore struct {
	// scs calls only the methods that take a context, but its interface lists the others too.
	scs.Store

	q   postgres.Querier
	now func() time.Time
}

var _ scs.CtxStore = sessionStore{}

func (s sessionStore) FindCtx(ctx context.Context, token string) ([]byte, bool, error) {
	data, err := accessdb.New(s.q).SessionFind(ctx, accessdb.SessionFindParams{TokenHash: hashToken(token), Now: s.now()})
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, false, nil
	}
	return data, err == nil, err
}

// CommitCtx only inserts: see Sessions.
func (s sessionStore) CommitCtx(ctx context.Context, token string, data []byte, expiry time.Time) error {
	return accessdb.New(s.q).SessionInsert(ctx, accessdb.SessionInsertParams{TokenHash: hashToken(token), Data: data, ExpiresAt: expiry, Now: s.now()})
}

func (s sessionStore) DeleteCtx(ctx context.Context, token string) error {
	return accessdb.New(s.q).SessionDelete(ctx, hashToken(token))
}

func hashToken(token string) string { return base64.RawURLEncoding.EncodeToString(hashSecret(token)) }
