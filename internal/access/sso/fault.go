package sso

// This file words what goes wrong at the provider. Of the provider's own text it repeats only codes.

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"callvault/internal/platform/refusal"
)

var (
	entraCode = regexp.MustCompile(`AADSTS\d{5,7}`)
	oauthCode = regexp.MustCompile(`^[a-z_]{1,40}$`)
)

const wrongSecret = "does not accept Callvault’s client ID and secret; an administrator must enter them again under Settings, Single sign-on"

// meanings follow the provider's name. Entra's codes are more exact than OAuth's, so they are tried first.
var meanings = map[string]string{
	"AADSTS7000222": "says that Callvault’s client secret has expired; an administrator must make a new one, and enter it under Settings, Single sign-on",
	"AADSTS7000215": wrongSecret + ", taking the secret’s Value and not its ID",
	"AADSTS50105":   "says that you have not been assigned to Callvault; ask whoever looks after your computers",
	"AADSTS50057":   "says that the account is disabled",

	"invalid_client": wrongSecret,
	"invalid_scope":  "does not let Callvault ask for openid, profile, email and offline_access; an administrator must allow them there",
	"access_denied":  "did not sign you in, or you cancelled",
}

// refusedWith words an OAuth error.
func (p Provider) refusedWith(code, description string) *refusal.Error {
	exact := entraCode.FindString(description)
	for _, known := range []string{exact, code} {
		if meaning, ok := meanings[known]; ok {
			return refusal.Conflict("%s %s", p.Name, meaning)
		}
	}
	if !oauthCode.MatchString(code) {
		code = "an error"
	}
	if exact != "" {
		code += " (" + exact + ")"
	}
	return refusal.Conflict("%s answered with %s; try again, and tell an administrator if it goes on", p.Name, code)
}

// fault is a refusal for a page, with the cause wrapped beside it for the log.
func (p Provider) fault(cause error) error {
	words := refusal.Conflict("%s did not give a usable answer; try again, and tell an administrator if it goes on", p.Name)
	if refused, ok := errors.AsType[*oauth2.RetrieveError](cause); ok && refused.ErrorCode != "" {
		words = p.refusedWith(refused.ErrorCode, refused.ErrorDescription)
	} else if mismatch, ok := errors.AsType[*oidc.IssuerMismatchError](cause); ok {
		words = refusal.Conflict("%s says that its issuer is %.200q; give exactly that", p.Name, mismatch.Discovered)
	} else if _, ok := errors.AsType[*tls.CertificateVerificationError](cause); ok {
		words = refusal.Conflict("Callvault’s server does not trust the certificate of %s", p.Name)
	} else if _, ok := errors.AsType[net.Error](cause); ok {
		words = refusal.Conflict("Callvault’s server cannot reach %s; try again, and tell an administrator if it goes on", p.Name)
	}
	// The cause is only quoted, so that nothing takes a lost connection to the provider for one to the database.
	return fmt.Errorf("%w (%.300s)", words, cause.Error())
}

// turnsPersonDown tells a provider that says no to one person from one that cannot answer, or refuses Callvault itself.
func turnsPersonDown(err error) bool {
	refused, ok := errors.AsType[*oauth2.RetrieveError](err)
	return ok && refused.Response.StatusCode < 500 &&
		slices.Contains([]string{"invalid_grant", "access_denied", "interaction_required", "login_required", "consent_required"}, refused.ErrorCode)
}
