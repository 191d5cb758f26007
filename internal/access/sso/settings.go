package sso

// This file holds what an admin changes. New details are only ever a draft, so a slip cannot lock everyone out.

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"callvault/internal/access/accessdb"
	"callvault/internal/access/auth"
	"callvault/internal/platform/refusal"
	"callvault/internal/platform/secret"
)

// SaveDraft checks the details and that the provider answers, and keeps them for a trial.
// An empty secret keeps that of the same registration, if it is in use.
func (s *Service) SaveDraft(ctx context.Context, p Provider, clientSecret string) (Provider, error) {
	p, err := p.completed()
	if err == nil && clientSecret == "" {
		clientSecret, err = s.keptSecret(ctx, p)
	}
	if err == nil {
		err = checkLine(clientSecret)
	}
	if err == nil {
		_, err = s.discover(ctx, p)
	}
	if err != nil {
		return p, err
	}
	key, err := s.Keys.Make(ctx)
	if err != nil {
		return p, err
	}
	err = pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
		if _, err := accessdb.New(tx).ProviderDelete(ctx, false); err != nil {
			return err
		}
		return accessdb.New(tx).ProviderDraftInsert(ctx, accessdb.ProviderDraftInsertParams{
			Kind: string(p.Kind), Name: p.Name, Issuer: p.Issuer, Organisation: p.Organisation, ClientID: p.ClientID, RoleClaim: p.RoleClaim,
			SecretSealed: key.Seal([]byte(clientSecret), secret.SingleSignOn.Label("")), SecretExpires: p.SecretExpires,
		})
	})
	if err != nil {
		return p, fmt.Errorf("save the identity provider: %w", err)
	}
	return p, nil
}

func (s *Service) keptSecret(ctx context.Context, p Provider) (string, error) {
	inUse, err := s.InUse(ctx)
	if errors.Is(err, ErrOff) || err == nil && (inUse.Issuer != p.Issuer || inUse.ClientID != p.ClientID) {
		return "", refusal.Invalid("give the client secret")
	}
	if err != nil {
		return "", err
	}
	_, kept, err := s.openSecret(inUse)
	return kept, err
}

// DiscardDraft leaves the provider in use as it is.
func (s *Service) DiscardDraft(ctx context.Context) error {
	if _, err := accessdb.New(s.Pool).ProviderDelete(ctx, false); err != nil {
		return fmt.Errorf("discard the draft: %w", err)
	}
	return nil
}

// putInUse replaces the provider with the draft. Identities and rules mean nothing at another, so they go.
func putInUse(ctx context.Context, tx pgx.Tx, draft Provider) error {
	replaced, err := accessdb.New(tx).ProviderDelete(ctx, true)
	if err != nil {
		return err
	}
	var former accessdb.SsoProvider
	if len(replaced) > 0 {
		former = replaced[0]
	}
	if former.Issuer != draft.Issuer || former.Organisation != draft.Organisation {
		if err := accessdb.New(tx).RulesDelete(ctx); err != nil {
			return err
		}
	}
	if err := auth.DropIdentities(ctx, tx, draft.Issuer); err != nil {
		return err
	}
	return accessdb.New(tx).ProviderPutInUse(ctx, accessdb.ProviderPutInUseParams{ID: draft.id, Required: former.Required})
}

// Require turns passwords off or on again. Turning them off ends every session that began with one.
func (s *Service) Require(ctx context.Context, by auth.Viewer, required bool) error {
	connected, err := s.Connected(ctx, by.UserID)
	if err != nil {
		return err
	}
	if required && !connected {
		return refusal.Conflict("connect your own work account first, so that you are sure to get back in")
	}
	return pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
		n, err := accessdb.New(tx).ProviderRequire(ctx, required)
		switch {
		case err != nil:
			return fmt.Errorf("require single sign-on: %w", err)
		case n == 0:
			return ErrOff
		case required:
			return accessdb.New(tx).UsersWithoutIdentitySignOut(ctx)
		}
		return nil
	})
}

// TurnOff forgets the provider, its identities and its rules. It returns a link with which the admin chooses a password.
func (s *Service) TurnOff(ctx context.Context, by auth.Viewer) (auth.Link, error) {
	if _, err := s.InUse(ctx); err != nil {
		return auth.Link{}, err
	}
	link, err := s.Accounts.NewLink(ctx, by.Name)
	if err != nil {
		return link, err
	}
	return link, pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
		if _, err := accessdb.New(tx).ProviderDelete(ctx, true); err != nil {
			return err
		}
		if err := accessdb.New(tx).RulesDelete(ctx); err != nil {
			return err
		}
		return auth.DropIdentities(ctx, tx, "")
	})
}
