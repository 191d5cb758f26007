package sso

// This file finds out whom the provider's tokens are about, and believes only what it can check.

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"callvault/internal/platform/refusal"
)

// person is what the provider says of someone.
type person struct {
	subject string
	// address and name only label them.
	address, name string
	roles         []string

	nonce              string
	issuedAt, authTime time.Time
}

// claims are an ID token's, or a user-info reply's.
type claims map[string]json.RawMessage

// text is empty for a claim that is missing, or is not one line of text.
func (c claims) text(name string) (value string) {
	if json.Unmarshal(c[name], &value) != nil || checkLine(value) != nil {
		return ""
	}
	return value
}

// list reads a claim that may be one value or several.
func (c claims) list(name string) (values []string) {
	if json.Unmarshal(c[name], &values) != nil {
		return []string{c.text(name)}
	}
	return values
}

func (c claims) moment(name string) time.Time {
	var seconds float64
	if json.Unmarshal(c[name], &seconds) != nil || seconds <= 0 {
		return time.Time{}
	}
	return time.Unix(int64(seconds), 0)
}

func (c client) badToken(why string) error {
	return fmt.Errorf("%w (%.300s)", refusal.Conflict("the answer from %s did not pass Callvault’s checks; try again, and tell an administrator if it goes on", c.Name), why)
}

func rawIDToken(token *oauth2.Token) string {
	raw, _ := token.Extra("id_token").(string)
	return raw
}

// identify checks the ID token. The library sees to its signature, issuer, audience and expiry.
func (c client) identify(ctx context.Context, token *oauth2.Token) (person, error) {
	id, err := c.discovered.Verifier(&oidc.Config{ClientID: c.ClientID, Now: c.now}).Verify(ctx, rawIDToken(token))
	var said claims
	if err == nil {
		err = id.Claims(&said)
	}
	if err != nil {
		return person{}, c.badToken(err.Error())
	}
	if party := said.text("azp"); party != c.ClientID && (party != "" || len(id.Audience) > 1) {
		return person{}, c.badToken("the token was issued to another client")
	}
	// A personal Google account can have a work address, but has no hosted domain.
	if c.Kind == Entra && !strings.EqualFold(said.text("tid"), c.Organisation) || c.Kind == Google && !strings.EqualFold(said.text("hd"), c.Organisation) {
		return person{}, refusal.Conflict("that %s account does not belong to your organisation; choose your work account", c.Name)
	}
	p := person{subject: said.text("sub"), nonce: id.Nonce, issuedAt: id.IssuedAt, authTime: said.moment("auth_time")}
	if c.Kind == Entra {
		p.subject = said.text("oid") // Its sub would change with a new registration.
	}
	if p.subject == "" {
		return person{}, c.badToken("the token names nobody")
	}
	return c.describe(ctx, token, p, said)
}

// identifyAgain is identify after a refresh, to which a provider need not add an ID token.
func (c client) identifyAgain(ctx context.Context, token *oauth2.Token, subject string) (person, error) {
	if rawIDToken(token) == "" && c.hasUserInfo() {
		return c.describe(ctx, token, person{subject: subject}, claims{})
	}
	p, err := c.identify(ctx, token)
	if err == nil && p.subject != subject {
		return person{}, c.badToken("the refreshed token is about someone else")
	}
	return p, err
}

// hasUserInfo is false for Entra and Google, which put all that they tell in the ID token.
func (c client) hasUserInfo() bool { return c.Kind == Other && c.discovered.UserInfoEndpoint() != "" }

func (c client) describe(ctx context.Context, token *oauth2.Token, p person, said claims) (person, error) {
	if c.hasUserInfo() {
		info, err := c.discovered.UserInfo(ctx, oauth2.StaticTokenSource(token))
		if err == nil {
			err = info.Claims(&said) // It adds to the ID token's.
		}
		if err != nil {
			return person{}, c.fault(err)
		}
		if info.Subject != p.subject {
			return person{}, c.badToken("the user information is about someone else")
		}
	}
	p.name, p.roles, p.address = said.text("name"), said.list(c.RoleClaim), said.text("email")
	if c.Kind == Entra {
		p.address = cmp.Or(said.text("preferred_username"), p.address) // Entra does not vouch for its email claim.
	} else if strings.Trim(string(said["email_verified"]), `"`) == "false" {
		p.address = ""
	}
	return p, nil
}

// freshLeeway allows for rounding, and for a provider's servers that differ slightly.
const freshLeeway = 30 * time.Second

// checkFresh refuses a sign-in that is older than the trip to the provider, since a browser can drop the
// request for a fresh one. It compares two of the provider's own times, so ours need not agree with them.
func (c client) checkFresh(p person, away time.Duration) error {
	switch {
	case p.authTime.IsZero() || p.issuedAt.IsZero():
		return refusal.Conflict("%s did not say when you signed in; an administrator must have it add the claim auth_time to ID tokens", c.Name)
	case p.issuedAt.Sub(p.authTime) > away+freshLeeway:
		return refusal.Conflict("%s did not ask you to sign in afresh; try again", c.Name)
	}
	return nil
}
