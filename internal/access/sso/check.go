package sso

// This file keeps asking the provider about the people who are signed in, by spending their refresh tokens.

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"callvault/internal/access/accessdb"
	"callvault/internal/access/audit"
	"callvault/internal/access/auth"
	"callvault/internal/platform/refusal"
)

const (
	// checkLease keeps other instances from a token that one is spending, and is the pause before another try.
	checkLease   = 2 * time.Minute
	checkTimeout = 2 * requestTimeout
)

// CheckDue asks about everyone whose turn has come. Any number of instances may run it at once.
func (s *Service) CheckDue(ctx context.Context) error {
	var failed error
	for ctx.Err() == nil {
		now := s.Now()
		identity, err := accessdb.New(s.Pool).IdentityClaim(ctx, accessdb.IdentityClaimParams{
			Now: now, ClaimedUntil: now.Add(checkLease), SignedInAfter: now.Add(-auth.SessionLifetime),
		})
		if errors.Is(err, pgx.ErrNoRows) {
			break
		}
		if err != nil {
			return fmt.Errorf("find who is due a check with the identity provider: %w", err)
		}
		if err := s.checkAndNote(ctx, identity); err != nil {
			failed = fmt.Errorf("check a person with the identity provider: %w", err)
		}
	}
	return failed
}

// checkAndNote outlasts a shutdown, which could otherwise lose a token that the provider has just replaced.
func (s *Service) checkAndNote(ctx context.Context, identity accessdb.SsoIdentity) error {
	ctx, cancel := context.WithTimeout(s.withHTTP(context.WithoutCancel(ctx)), checkTimeout)
	defer cancel()
	p, err := s.InUse(ctx)
	if err != nil {
		return err
	}
	err = s.check(ctx, p, identity)
	var trouble string
	if refused, ok := refusal.As(err); ok {
		trouble = refused.Words()
	}
	return errors.Join(err, accessdb.New(s.Pool).ProviderTroubleSet(ctx, accessdb.ProviderTroubleSetParams{ID: p.id, Trouble: trouble}))
}

// check changes nobody's access when it returns an error: their last confirmation then runs out by itself.
func (s *Service) check(ctx context.Context, p Provider, held accessdb.SsoIdentity) error {
	userID, asked := *held.UserID, s.Now()
	c, err := s.connect(ctx, p)
	if err != nil {
		return err
	}
	refreshToken, err := c.key.Open(held.RefreshSealed, refreshLabel(userID))
	if err != nil {
		return errKeyLost
	}
	token, err := c.refresh(ctx, string(refreshToken))
	if turnsPersonDown(err) {
		return s.whileHeld(ctx, held, func(tx pgx.Tx, user accessdb.User) error {
			return s.turnDown(ctx, tx, user, p.Name+" no longer confirms their sign-in")
		})
	}
	if err != nil {
		return p.fault(err)
	}
	// The next token is stored before anything else can fail, since the old one may be void.
	next := sealRefreshToken(c.key, userID, token.RefreshToken)
	_, err = accessdb.New(s.Pool).IdentityRefreshReplace(ctx, accessdb.IdentityRefreshReplaceParams{UserID: userID, Former: held.RefreshSealed, RefreshSealed: next})
	if err != nil {
		return err
	}
	held.RefreshSealed = next
	said, err := c.identifyAgain(ctx, token, held.Subject)
	if err != nil {
		return err
	}
	return s.whileHeld(ctx, held, func(tx pgx.Tx, user accessdb.User) error { return s.stillWelcome(ctx, tx, user, held, said, asked) })
}

// whileHeld acts on an answer, unless a sign-in or a removal has overtaken the token that it was about.
func (s *Service) whileHeld(ctx context.Context, held accessdb.SsoIdentity, act func(pgx.Tx, accessdb.User) error) error {
	return pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
		user, identity, err := lockIdentity(ctx, tx, *held.UserID)
		if errors.Is(err, pgx.ErrNoRows) || err == nil && !bytes.Equal(identity.RefreshSealed, held.RefreshSealed) {
			return nil
		}
		if err != nil {
			return err
		}
		return act(tx, user)
	})
}

func (s *Service) stillWelcome(ctx context.Context, tx pgx.Tx, user accessdb.User, held accessdb.SsoIdentity, said person, at time.Time) error {
	if held.ByRule {
		change, err := s.applyRules(ctx, tx, user.ID, said)
		if _, refused := refusal.As(err); refused {
			return s.turnDown(ctx, tx, user, "no rule gives them the access that they had")
		}
		if err == nil && change != "" {
			err = s.record(ctx, tx, user, "user.change", change)
		}
		if err != nil {
			return err
		}
	}
	_, err := confirm(ctx, tx, user, held, said.address, nil, at)
	return err
}

// turnDown ends a user's sessions and links and pauses their tokens, but keeps the account: a provider
// gives the same answer after a change of password, and they can then simply sign in again.
func (s *Service) turnDown(ctx context.Context, tx pgx.Tx, user accessdb.User, why string) error {
	if err := accessdb.New(tx).IdentityTurnDown(ctx, user.ID); err != nil {
		return err
	}
	return s.record(ctx, tx, user, "sso.ended", why)
}

func (s *Service) record(ctx context.Context, tx pgx.Tx, user accessdb.User, action, detail string) error {
	_, err := audit.Write(ctx, tx, audit.Entry{At: s.Now(), Actor: user.Email, Via: audit.SignOn, Action: action, Detail: detail, Outcome: audit.Done})
	return err
}
