// Package setup leads a new install from nothing to its first call: the link that
// creates the first admin, how far things have come, and what is left to map.
package setup

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/access/auth"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/server/serverdb"
)

// WelcomePath is where a link leads, with its secret on the end.
const WelcomePath = "/welcome/"

// welcomeLife is bounded because the link is in a log, which is kept and copied.
const welcomeLife = 7 * 24 * time.Hour

// ErrDeadLink means that a link was never given out, has expired, or that a user exists.
var ErrDeadLink = refusal.NotFound("It ends when the first account is made, or after seven days. Sign in if you have an account. If nobody has one, restart Callvault, and it prints a new link.").
	Titled("This link no longer works")

// Welcome gives out and honours links that create the first admin. They are kept
// in the database, so each works at every instance and after a restart.
type Welcome struct {
	// Pool must not be the accounts' own: those who wait for the lock could take all of it.
	Pool     *pgxpool.Pool
	Accounts *auth.Accounts
	Now      func() time.Time
	Grace    time.Duration // added to the time that the database gets
}

// NewSecret returns the secret of a new link, or "" if a user exists.
func (w Welcome) NewSecret(ctx context.Context) (string, error) {
	secret, now := rand.Text(), w.Now()
	added, err := serverdb.New(w.Pool).WelcomeAdd(ctx, serverdb.WelcomeAddParams{SecretHash: hash(secret), Now: now, ExpiresAt: now.Add(welcomeLife)})
	if err != nil {
		return "", fmt.Errorf("store a link for the first admin: %w", err)
	}
	if added == 0 {
		return "", nil
	}
	return secret, nil
}

// Awaited reports whether nobody can sign in yet. It only chooses a page's words,
// so a database that is slow or away counts as no.
func (w Welcome) Awaited(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, time.Second+w.Grace)
	defer cancel()
	awaited, err := serverdb.New(w.Pool).WelcomeAwaited(ctx)
	return err == nil && awaited
}

// Check returns ErrDeadLink unless the secret can still be used.
func (w Welcome) Check(ctx context.Context, secret string) error {
	return w.check(ctx, w.Pool, secret)
}

func (w Welcome) check(ctx context.Context, q postgres.Querier, secret string) error {
	valid, err := serverdb.New(q).WelcomeValid(ctx, serverdb.WelcomeValidParams{SecretHash: hash(secret), Now: w.Now()})
	if err != nil {
		return fmt.Errorf("look up a link: %w", err)
	}
	if !valid {
		return ErrDeadLink
	}
	return nil
}

// CreateAdmin uses a link up. Of any number who try at once, one succeeds.
func (w Welcome) CreateAdmin(ctx context.Context, secret, email, fullName, password string) error {
	return pgx.BeginFunc(ctx, w.Pool, func(tx pgx.Tx) error {
		if err := serverdb.New(tx).WelcomeLock(ctx); err != nil {
			return fmt.Errorf("wait for others with a link: %w", err)
		}
		if err := w.check(ctx, tx, secret); err != nil {
			return err
		}
		return w.Accounts.AddNamedUser(ctx, email, fullName, password, auth.Admin, practice.Scope{All: true})
	})
}

func hash(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}
