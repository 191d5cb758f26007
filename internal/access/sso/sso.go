// Package sso signs people in through their organisation's OpenID Connect provider, and keeps asking
// that provider whether they are still welcome. A person is their issuer and subject, never an address.
package sso

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/access/accessdb"
	"callvault/internal/access/auth"
	"callvault/internal/platform/refusal"
)

const (
	// CheckEvery is how often the provider is asked about each person.
	CheckEvery = 10 * time.Minute
	// ConfirmationLasts is how long its last yes counts. So access ends within the hour even if it never answers again.
	ConfirmationLasts = 55 * time.Minute
)

// ReturnPath is where the provider sends a browser back to.
const ReturnPath = "/login/sso/return"

// ErrOff means that there is no provider to sign in through.
var ErrOff = refusal.Invalid("single sign-on is not set up")

// Service is single sign-on for one installation. It keeps nothing that another instance would need.
type Service struct {
	Pool      *pgxpool.Pool
	Accounts  *auth.Accounts
	Sessions  *auth.Sessions
	Keys      auth.Keys
	Origin    string            // of the public URL
	Transport http.RoundTripper // nil for the usual one
	Now       func() time.Time

	mu         sync.Mutex
	discovered map[string]discovery // by issuer
}

// ReturnURL is the redirect URI that the provider must know.
func (s *Service) ReturnURL() string { return s.Origin + ReturnPath }

// InUse returns the provider that people sign in through, or ErrOff.
func (s *Service) InUse(ctx context.Context) (Provider, error) { return s.provider(ctx, true) }

// Draft returns the provider that waits for an admin's first sign-in, or ErrOff.
func (s *Service) Draft(ctx context.Context) (Provider, error) { return s.provider(ctx, false) }

func (s *Service) provider(ctx context.Context, inUse bool) (Provider, error) {
	row, err := accessdb.New(s.Pool).ProviderGet(ctx, inUse)
	if errors.Is(err, pgx.ErrNoRows) {
		return Provider{}, ErrOff
	}
	if err != nil {
		return Provider{}, fmt.Errorf("read the identity provider: %w", err)
	}
	return Provider{
		Kind: Kind(row.Kind), Name: row.Name, Issuer: row.Issuer, Organisation: row.Organisation, ClientID: row.ClientID, RoleClaim: row.RoleClaim,
		SecretExpires: row.SecretExpires, Required: row.Required, Trouble: row.Trouble, id: row.ID, secretSealed: row.SecretSealed,
	}, nil
}

// Connected reports whether a user signs in through the provider.
func (s *Service) Connected(ctx context.Context, userID int32) (bool, error) {
	_, err := accessdb.New(s.Pool).IdentityOfUser(ctx, userID)
	if errors.Is(err, pgx.ErrNoRows) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("look up an identity: %w", err)
	}
	return true, nil
}
