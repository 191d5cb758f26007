package source

import (
	"cmp"
	"crypto/rand"

	"callvault/internal/platform/refusal"
	"callvault/internal/provider"
)

// Enter gives a source all of its credentials at once, as they were typed.
func (s *Source) Enter(secret string, api provider.API, pollOnly bool) error {
	s.Credentials = Credentials{}
	if s.SetAPI(api, secret); !s.Reconciled() && (pollOnly || s.Provider.Info().Subscribes) {
		return refusal.Invalid("fill in the API credentials, without which this source can learn of no call")
	}
	if pollOnly {
		return nil
	}
	return s.AddSecret(secret)
}

// SetAPI takes API credentials, and any signing secret that was typed beside them. A secret left empty
// stays as it is, unless the address has changed: a stored secret must not be sent wherever someone likes.
func (s *Source) SetAPI(api provider.API, signingSecret string) {
	held := s.Credentials
	if api.URL != held.API.URL {
		held = Credentials{}
	}
	if api == (provider.API{}) && held.API == api {
		s.Credentials.API = api
		return
	}
	if api.User == held.API.User {
		api.Secret, api.JWT = cmp.Or(api.Secret, held.API.Secret), cmp.Or(api.JWT, held.API.JWT)
	}
	if s.Provider.Info().SecretOpensAPI && api.User == "" {
		if api.Secret = cmp.Or(api.Secret, signingSecret); api.Secret == "" && len(held.Secrets) > 0 {
			api.Secret = held.Secrets[len(held.Secrets)-1]
		}
	}
	s.Credentials.API = api
}

// AddSecret adds a secret that was typed, or makes one up for a provider that Callvault or the admin hands it to.
func (s *Source) AddSecret(typed string) error {
	switch info := s.Provider.Info(); {
	case info.Subscribes:
		typed = rand.Text()
	case typed == "" && info.NewSecret != nil:
		typed = info.NewSecret()
	case typed == "":
		return refusal.Invalid("fill in “%s”", info.Secret.Label)
	}
	return s.Credentials.AddSecret(typed)
}
