package people

import (
	"net/url"
	"time"

	"callvault/web/templates"
)

// The addresses of single sign-on that pages link to.
const (
	SignOnPath  = "/login/sso"
	UnlockPath  = "/login/sso/unlock"
	ConnectPath = "/login/connect"
)

func leadingTo(page, next string) string { return page + "?" + url.Values{"next": {next}}.Encode() }

// SignOn is what any page needs to know of single sign-on. Without a Name it is off.
type SignOn struct {
	Name     string
	Required bool
}

// LinkUse says what a one-time link lets its holder do.
func (s SignOn) LinkUse() string {
	switch {
	case s.Name == "":
		return "choose a password"
	case s.Required:
		return "connect their " + s.Name + " work account"
	default:
		return "connect their " + s.Name + " work account, or choose a password"
	}
}

// IdentityView is the work account with which someone signs in.
type IdentityView struct {
	Provider, Label    string
	ByRule, TurnedDown bool
}

func newAddressHint(p PersonRow) string {
	if p.Identity != nil {
		return "A new one keeps their work account and their notes."
	}
	return "They sign in with it. A new one keeps their password, their two-step sign-in and their notes."
}

// ProviderView is an identity provider. Without a Kind there is none.
type ProviderView struct {
	Kind, Name, Issuer, Organisation, ClientID, RoleClaim, SecretExpires string
	Required                                                             bool
	Trouble                                                              string
}

// SSOView is the settings of single sign-on.
type SSOView struct {
	Frame                   templates.Frame
	Result                  templates.FormResult
	InUse, Draft            ProviderView
	Connected, WithPassword int // people
	CheckEvery              time.Duration
	Rules                   []RuleRow
	RuleValue               string
	Grant                   GrantFields
}

// RuleRow is one rule. Without a Value it is for everyone in the organisation.
type RuleRow struct{ Value, Role, Sites, RemoveURL string }

// SSODetailsView is the guide and the form for one kind of provider.
type SSODetailsView struct {
	Frame     templates.Frame
	Result    templates.FormResult
	Provider  ProviderView
	ReturnURL string
	HasSecret bool // the one in use can be kept
	Secure    bool // the public URL is https
}

// providerKind is a kind of provider as the settings offer it.
type providerKind struct{ value, title, summary string }

var providerKinds = []providerKind{
	{"entra", "Microsoft Entra ID", "For practices on Microsoft 365."},
	{"google", "Google Workspace", "For practices whose work accounts are with Google."},
	{"other", "Another provider", "Any that speaks OpenID Connect."},
}

func kindTitle(kind string) string {
	for _, k := range providerKinds {
		if k.value == kind {
			return k.title
		}
	}
	return kind
}

func detailsPath(kind string) string { return string(templates.TabSSO) + "/provider/" + kind }
