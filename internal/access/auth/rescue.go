package auth

// This file lets whoever holds the server get an admin back in without the identity provider.

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5"

	"callvault/internal/access/accessdb"
	"callvault/internal/platform/refusal"
)

// The link is made to be used at once, and its session to put one thing right.
const (
	RescueLinkLifetime    = 15 * time.Minute
	RescueSessionLifetime = time.Hour
)

// RescuePath is followed by a rescue link's secret.
const RescuePath = "/login/rescue/"

// keyRescue marks a session that counts whatever single sign-on says.
const keyRescue = "rescue"

var errNoRescue = refusal.NotFound(`It has been used or has expired. Run "callvault sso recover" on the server for a new one.`).Titled("This link no longer works")

// NewRescueLink returns the secret of a link that signs an admin in, once. It replaces any earlier one.
func (a *Accounts) NewRescueLink(ctx context.Context, email string) (secret string, err error) {
	if email, err = CleanEmail(email); err != nil {
		return "", err
	}
	user, err := a.lockUser(ctx, a.pool, email)
	if err != nil {
		return "", err
	}
	if Role(user.Role) != Admin {
		return "", refusal.Invalid("%s is not an admin", email).WithCommand(`"callvault user list" shows who is`)
	}
	secret = rand.Text()
	err = accessdb.New(a.pool).RescueLinkPut(ctx, accessdb.RescueLinkPutParams{
		UserID: user.ID, Generation: user.Generation, LinkHash: hashSecret(secret), ExpiresAt: a.now().Add(RescueLinkLifetime),
	})
	if err != nil {
		return "", fmt.Errorf("make a link for %s: %w", email, err)
	}
	return secret, nil
}

// RescueLinkHolder says whom a link signs in, without using it up.
func (a *Accounts) RescueLinkHolder(ctx context.Context, secret string) (email string, err error) {
	user, err := a.rescued(ctx, secret)
	return user.Email, err
}

func (a *Accounts) rescued(ctx context.Context, secret string) (accessdb.User, error) {
	user, err := accessdb.New(a.pool).RescueLinkHolder(ctx, accessdb.RescueLinkHolderParams{LinkHash: hashSecret(secret), Now: a.now()})
	if errors.Is(err, pgx.ErrNoRows) {
		return user, errNoRescue
	}
	return user, linkError(err)
}

// UseRescueLink asks for no code: whoever made the link holds the database, and the key may be what is lost.
func (s *Sessions) UseRescueLink(w http.ResponseWriter, r *http.Request, secret string) error {
	user, err := s.accounts.rescued(r.Context(), secret)
	if err != nil {
		return err
	}
	used, err := accessdb.New(s.accounts.pool).RescueLinkUse(r.Context(), hashSecret(secret))
	if err != nil {
		return fmt.Errorf("use a link: %w", err)
	}
	if used == 0 {
		return errNoRescue
	}
	return s.write(w, r, keyUser, user, s.accounts.now().Add(RescueSessionLifetime), keyRescue)
}
