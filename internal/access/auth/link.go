package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5"

	"callvault/internal/access/accessdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
)

// An invitation lasts over a weekend. A reset opens an account that is in use, so it is shorter.
const (
	InvitationLifetime = 72 * time.Hour
	ResetLifetime      = 24 * time.Hour
)

// ErrNoLink covers a link that was used, has expired, was replaced, has lapsed with its maker's access, or never was.
var ErrNoLink = refusal.NotFound("It has been used, has expired, or was replaced by a newer one. If you have chosen a password, sign in with it. Otherwise ask your manager or administrator for a new link.").
	Titled("This link no longer works")

// Link lets whoever holds it set one user's password, once. Only its hash is stored.
type Link struct {
	Email     string
	Secret    string
	ExpiresAt time.Time
}

// Path is where the link leads on the server.
func (l Link) Path() string { return "/password/" + l.Secret }

// Invite adds a user who cannot sign in until they have used the link.
func (a *Accounts) Invite(ctx context.Context, email, fullName string, role Role, scope practice.Scope) (link Link, err error) {
	if email, err = checkNewUser(email, role, scope); err != nil {
		return link, err
	}
	err = pgx.BeginFunc(ctx, a.pool, func(tx pgx.Tx) error {
		if err := a.insertUser(ctx, tx, email, "", role, scope); err != nil {
			return err
		}
		if err := setFullName(ctx, tx, email, fullName); err != nil {
			return err
		}
		link, err = a.newLink(ctx, tx, email)
		return err
	})
	return link, err
}

// NewLink replaces any link that the user has. Their password works until the link is used.
func (a *Accounts) NewLink(ctx context.Context, email string) (link Link, err error) {
	err = pgx.BeginFunc(ctx, a.pool, func(tx pgx.Tx) error {
		link, err = a.newLink(ctx, tx, email)
		return err
	})
	return link, err
}

// Recover lets a locked-out user back in. It ends their sessions, forgets their
// failed sign-ins on every instance, and returns a link that sets a new password.
func (a *Accounts) Recover(ctx context.Context, email string) (link Link, err error) {
	if email, err = CleanEmail(email); err != nil {
		return link, err
	}
	err = pgx.BeginFunc(ctx, a.pool, func(tx pgx.Tx) error {
		if err := accessdb.New(tx).UserSignOutEverywhere(ctx, email); err != nil {
			return fmt.Errorf("sign out %s: %w", email, err)
		}
		link, err = a.newLink(ctx, tx, email)
		return err
	})
	return link, err
}

func (a *Accounts) newLink(ctx context.Context, q postgres.Querier, email string) (Link, error) {
	user, err := a.lockUser(ctx, q, email)
	if err != nil {
		return Link{}, err
	}
	// With a reset, a manager could act under a colleague's name.
	if a.by.Role != Admin && user.PasswordHash != "" {
		return Link{}, errAdminsOwn
	}
	link := Link{Email: email, Secret: rand.Text(), ExpiresAt: a.now().Add(ResetLifetime)}
	if user.PasswordHash == "" {
		link.ExpiresAt = a.now().Add(InvitationLifetime)
	}
	if err := accessdb.New(q).UserLinkSet(ctx, accessdb.UserLinkSetParams{Email: email, LinkHash: hashSecret(link.Secret), ExpiresAt: link.ExpiresAt, LinkBy: a.by.UserID}); err != nil {
		return Link{}, fmt.Errorf("make a link for %s: %w", email, err)
	}
	return link, nil
}

// LinkHolder says whose password a link sets, without using it up: mail
// and chat programs open a link before its reader does.
func (a *Accounts) LinkHolder(ctx context.Context, secret string) (Account, error) {
	user, err := accessdb.New(a.pool).UserByLink(ctx, accessdb.UserByLinkParams{LinkHash: hashSecret(secret), Now: a.now()})
	if err == nil {
		err = checkLinkMaker(ctx, a.pool, user)
	}
	return Account{Viewer: Viewer{Name: user.Email, FullName: user.FullName}, Invited: user.PasswordHash == ""}, linkError(err)
}

// UseLink sets the password, ends the user's other sessions and signs this browser
// in. A link is no way round an authenticator: it then returns ErrCodeNeeded.
func (s *Sessions) UseLink(w http.ResponseWriter, r *http.Request, secret, password string) error {
	if err := s.accounts.checkPasswordsAllowed(r.Context()); err != nil {
		return err
	}
	hash, err := s.accounts.hasher.hash(r.Context(), password)
	if err != nil {
		return err
	}
	var user accessdb.User
	err = pgx.BeginFunc(r.Context(), s.accounts.pool, func(tx pgx.Tx) error {
		user, err = s.accounts.spendLink(r.Context(), tx, secret, hash)
		return err
	})
	if err != nil {
		return err
	}
	return s.passwordProved(w, r, user)
}

func (a *Accounts) spendLink(ctx context.Context, tx pgx.Tx, secret, passwordHash string) (accessdb.User, error) {
	user, err := accessdb.New(tx).UserLinkUse(ctx, accessdb.UserLinkUseParams{LinkHash: hashSecret(secret), PasswordHash: passwordHash, Now: a.now()})
	if err == nil {
		err = checkLinkMaker(ctx, tx, user)
	}
	return user, linkError(err)
}

func linkError(err error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return ErrNoLink
	}
	if err != nil {
		return fmt.Errorf("look up a link: %w", err)
	}
	return nil
}
