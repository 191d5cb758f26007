package sso

// This file holds how the kinds of provider differ, and the rules for their details.

import (
	"cmp"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/google/uuid"
	"golang.org/x/oauth2"

	"callvault/internal/platform/refusal"
)

// Kind is a family of identity providers.
type Kind string

// The kinds.
const (
	Entra  Kind = "entra"
	Google Kind = "google"
	Other  Kind = "other"
)

// Provider is an identity provider, and Callvault's registration with it.
type Provider struct {
	Kind         Kind
	Name         string // as in "Sign in with Microsoft"
	Issuer       string
	Organisation string // Entra's tenant id, or Google's hosted domain
	ClientID     string
	RoleClaim    string // the claim that rules look at; Google has none
	// SecretExpires is the client secret's last day as YYYY-MM-DD, if the admin gave one. No provider tells it.
	SecretExpires string

	Required bool
	Trouble  string // why the latest check of a person got no answer

	id           int32
	secretSealed []byte
}

// CanAskAgain reports whether the provider can be made to have someone sign in afresh, and says when they did.
func (p Provider) CanAskAgain() bool { return p.Kind != Google }

const (
	nameMax  = 30
	valueMax = 500
)

var domainName = regexp.MustCompile(`^([a-z0-9]([a-z0-9-]*[a-z0-9])?\.)+[a-z][a-z0-9-]+$`)

// completed checks the details that an admin gives for the kind, and works out the rest.
func (p Provider) completed() (Provider, error) {
	if p.ClientID == "" {
		return p, refusal.Invalid("give the client ID")
	}
	if _, err := time.Parse(time.DateOnly, p.SecretExpires); p.SecretExpires != "" && err != nil {
		return p, refusal.Invalid("enter the day on which the secret expires as YYYY-MM-DD, or leave it empty")
	}
	for _, value := range []string{p.Name, p.Issuer, p.Organisation, p.ClientID, p.RoleClaim} {
		if err := checkLine(value); err != nil {
			return p, err
		}
	}
	switch p.Kind {
	case Entra:
		// Any other spelling, such as "common", would let other organisations in or fail the issuer's check.
		tenant, err := uuid.Parse(p.Organisation)
		if err != nil {
			return p, refusal.Invalid("give the directory (tenant) ID as Entra shows it, with 32 letters and digits in five groups")
		}
		p.Name, p.Organisation, p.RoleClaim = "Microsoft", tenant.String(), "roles"
		p.Issuer = "https://login.microsoftonline.com/" + p.Organisation + "/v2.0"
	case Google:
		p.Name, p.Issuer, p.RoleClaim = "Google", "https://accounts.google.com", ""
		p.Organisation = strings.ToLower(strings.TrimPrefix(p.Organisation, "@"))
		if !domainName.MatchString(p.Organisation) || p.Organisation == "gmail.com" {
			return p, refusal.Invalid("give your Google Workspace domain, such as example.org")
		}
	case Other:
		p.Organisation, p.RoleClaim = "", cmp.Or(p.RoleClaim, "roles")
		p.Issuer = strings.TrimSuffix(p.Issuer, "/.well-known/openid-configuration")
		return p, p.checkOther()
	default:
		return p, refusal.Invalid("choose Microsoft Entra ID, Google Workspace or another provider")
	}
	return p, nil
}

func (p Provider) checkOther() error {
	issuer, err := url.Parse(p.Issuer)
	switch {
	case p.Name == "" || utf8.RuneCountInString(p.Name) > nameMax:
		return refusal.Invalid("give the name that staff know it by, in up to %d characters", nameMax)
	case err != nil || !isPrivateChannel(p.Issuer) || issuer.RawQuery != "" || issuer.Fragment != "" || issuer.User != nil:
		return refusal.Invalid("give the issuer as an address that starts with https://")
	case strings.EqualFold(issuer.Hostname(), "accounts.google.com"), strings.EqualFold(issuer.Hostname(), "login.microsoftonline.com"):
		return refusal.Invalid("use the page for Google Workspace or Microsoft Entra ID, which also checks that people belong to your organisation")
	}
	return nil
}

func checkLine(value string) error {
	if len(value) > valueMax || !utf8.ValidString(value) || strings.ContainsFunc(value, unicode.IsControl) {
		return refusal.Invalid("each box takes one line of up to %d characters", valueMax)
	}
	return nil
}

// isPrivateChannel reports whether nobody on the network can read what is sent to the address.
func isPrivateChannel(address string) bool {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return false
	}
	ip, _ := netip.ParseAddr(u.Hostname())
	return u.Scheme == "https" || u.Scheme == "http" && (u.Hostname() == "localhost" || ip.IsLoopback())
}

func (p Provider) scopes() []string {
	scopes := []string{oidc.ScopeOpenID, "profile", "email"}
	if p.Kind == Google {
		return scopes // It refuses offline_access, and takes access_type for it.
	}
	return append(scopes, oidc.ScopeOfflineAccess)
}

// prompts asks for a fresh sign-in every time. If only unlocking did, whoever found a locked
// screen could sign out and in again, on the strength of the browser's session at the provider.
func (p Provider) prompts(consent bool) []oauth2.AuthCodeOption {
	prompt, options := "login", []oauth2.AuthCodeOption{}
	switch p.Kind {
	case Entra:
		consent = false // It gives a refresh token without, and many tenants let only admins consent.
	case Google:
		prompt, options = "select_account", append(options, oauth2.AccessTypeOffline, oauth2.SetAuthURLParam("hd", p.Organisation))
	case Other:
		options = append(options, oauth2.SetAuthURLParam("max_age", "0"))
	}
	if consent {
		prompt += " consent"
	}
	return append(options, oauth2.SetAuthURLParam("prompt", prompt))
}
