package sso

// This file takes a browser back from the provider.

import (
	"context"
	"crypto/subtle"
	"errors"
	"net/http"

	"github.com/jackc/pgx/v5"
	"golang.org/x/oauth2"

	"callvault/internal/access/accessdb"
	"callvault/internal/platform/refusal"
)

var errReplaced = refusal.Conflict("the settings of single sign-on changed while you were signing in; start again")

// Arrival is what came of a trip, as far as it got.
type Arrival struct {
	Purpose
	Email string // the user, once that is known
	// Label is what the provider calls them, once its token has passed the checks.
	Label string
	// ByRule says what a rule did to their account, if anything.
	ByRule string
	// Again is the provider's address, if the browser has to go there once more.
	Again string
}

// Finish signs in the browser that has come back. Besides a refusal, it may return what auth.Sessions.StartConfirmed does.
func (s *Service) Finish(w http.ResponseWriter, r *http.Request) (Arrival, error) {
	t, err := s.takeTrip(w, r)
	if err != nil {
		return Arrival{}, err
	}
	a := admission{Service: s, Arrival: Arrival{Purpose: t.Purpose}}
	if err := a.hear(r, t); err != nil {
		return a.Arrival, err
	}
	err = pgx.BeginFunc(r.Context(), s.Pool, func(tx pgx.Tx) error { return a.admit(r.Context(), tx) })
	if errors.Is(err, errNoRefreshToken) && !t.Consent {
		t.consent = true
		a.Again, err = s.Begin(w, r, t.Purpose)
		return a.Arrival, err
	}
	if err != nil {
		return a.Arrival, err
	}
	// A sign-in shows that the provider is back, even when nobody is left to check.
	if err := accessdb.New(s.Pool).ProviderTroubleSet(r.Context(), accessdb.ProviderTroubleSetParams{ID: a.client.id}); err != nil {
		return a.Arrival, err
	}
	a.confirmed.Present, a.confirmed.CodeGiven = a.client.CanAskAgain(), t.Connect != nil && t.Connect.CodeGiven
	a.confirmed.Unlocking = t.Unlock != 0
	return a.Arrival, s.Sessions.StartConfirmed(w, r, a.confirmed)
}

// hear exchanges the code for tokens, and checks that they answer this trip.
func (a *admission) hear(r *http.Request, t trip) error {
	ctx, answer := a.withHTTP(r.Context()), r.URL.Query()
	p, err := a.provider(ctx, !t.Trial)
	switch {
	case err != nil:
		return err
	case p.id != t.ProviderID:
		return errReplaced
	case answer.Has("error"):
		return p.refusedWith(answer.Get("error"), answer.Get("error_description"))
	}
	if a.client, err = a.connect(ctx, p); err != nil {
		return err
	}
	if answer.Has("iss") && answer.Get("iss") != p.Issuer {
		return a.client.badToken("the answer names another issuer")
	}
	token, err := a.client.oauth.Exchange(ctx, answer.Get("code"), oauth2.VerifierOption(t.Verifier))
	if err != nil {
		return p.fault(err)
	}
	if a.person, err = a.client.identify(ctx, token); err != nil {
		return err
	}
	if subtle.ConstantTimeCompare([]byte(a.person.nonce), []byte(t.Nonce)) != 1 {
		return a.client.badToken("the token answers another sign-in")
	}
	a.Label, a.refreshToken = a.person.address, token.RefreshToken
	if p.CanAskAgain() {
		if err := a.client.checkFresh(a.person, a.Now().Sub(t.Began)); err != nil {
			return err
		}
	}
	if t.Trial && a.refreshToken != "" {
		return a.tryCheck(ctx)
	}
	return nil
}

// tryCheck makes one check at once. A provider that failed it would sign everyone out every hour.
func (a *admission) tryCheck(ctx context.Context) error {
	token, err := a.client.refresh(ctx, a.refreshToken)
	if err != nil {
		return a.client.fault(err)
	}
	a.refreshToken = token.RefreshToken
	_, err = a.client.identifyAgain(ctx, token, a.person.subject)
	return err
}

// holdProvider fails if the provider has been replaced or removed, and otherwise keeps it until tx ends.
func holdProvider(ctx context.Context, tx pgx.Tx, p Provider) error {
	_, err := accessdb.New(tx).ProviderHold(ctx, p.id)
	if errors.Is(err, pgx.ErrNoRows) {
		return errReplaced
	}
	return err
}
