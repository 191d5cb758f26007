package sso

// This file reaches the provider.

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"callvault/internal/platform/refusal"
	"callvault/internal/platform/secret"
)

const (
	requestTimeout = 10 * time.Second
	replyLimit     = 1 << 20
	discoveryKept  = time.Hour
)

var errKeyLost = refusal.Conflict("the server’s encryption key does not open the secret for single sign-on; an administrator must put the key back, or enter the secret again")

// discovery is what a provider says of itself. It also keeps the provider's signing keys.
type discovery struct {
	*oidc.Provider
	authStyle oauth2.AuthStyle
	at        time.Time
}

// client is all that an exchange with one provider needs.
type client struct {
	Provider
	discovered *oidc.Provider
	oauth      oauth2.Config
	key        secret.Key
	now        func() time.Time
}

func (s *Service) connect(ctx context.Context, p Provider) (client, error) {
	key, clientSecret, err := s.openSecret(p)
	if err != nil {
		return client{}, err
	}
	d, err := s.discover(ctx, p)
	if err != nil {
		return client{}, err
	}
	endpoint := d.Endpoint()
	endpoint.AuthStyle = d.authStyle
	config := oauth2.Config{ClientID: p.ClientID, ClientSecret: clientSecret, Endpoint: endpoint, RedirectURL: s.ReturnURL(), Scopes: p.scopes()}
	return client{Provider: p, discovered: d.Provider, oauth: config, key: key, now: s.Now}, nil
}

func (s *Service) openSecret(p Provider) (secret.Key, string, error) {
	key, err := s.Keys.Keyring.Key()
	if err != nil {
		return key, "", errKeyLost
	}
	plain, err := key.Open(p.secretSealed, secret.SingleSignOn.Label(""))
	if err != nil {
		return key, "", errKeyLost
	}
	return key, string(plain), nil
}

func (s *Service) discover(ctx context.Context, p Provider) (discovery, error) {
	s.mu.Lock()
	maps.DeleteFunc(s.discovered, func(_ string, d discovery) bool { return s.Now().Sub(d.at).Abs() > discoveryKept })
	d, known := s.discovered[p.Issuer]
	s.mu.Unlock()
	if known {
		return d, nil
	}
	found, err := oidc.NewProvider(s.withHTTP(ctx), p.Issuer)
	var said struct {
		Keys        string   `json:"jwks_uri"`
		AuthMethods []string `json:"token_endpoint_auth_methods_supported"`
	}
	if err == nil {
		err = found.Claims(&said)
	}
	if err != nil {
		return d, p.fault(err)
	}
	addresses := []string{found.Endpoint().AuthURL, found.Endpoint().TokenURL, said.Keys}
	if found.UserInfoEndpoint() != "" {
		addresses = append(addresses, found.UserInfoEndpoint())
	}
	if slices.ContainsFunc(addresses, func(address string) bool { return !isPrivateChannel(address) }) {
		return d, refusal.Conflict("%s gives an address for signing in that is missing or does not start with https://", p.Name)
	}
	// Left to guess, the library sends a refused request twice, and a rotating token can be sent only once.
	d = discovery{Provider: found, authStyle: oauth2.AuthStyleInHeader, at: s.Now()}
	if slices.Contains(said.AuthMethods, "client_secret_post") && (p.Kind != Other || !slices.Contains(said.AuthMethods, "client_secret_basic")) {
		d.authStyle = oauth2.AuthStyleInParams
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.discovered == nil {
		s.discovered = map[string]discovery{}
	}
	s.discovered[p.Issuer] = d
	return d, nil
}

// withHTTP gives both libraries a client that follows no redirect, which could carry a secret elsewhere.
func (s *Service) withHTTP(ctx context.Context) context.Context {
	transport := s.Transport
	if transport == nil {
		transport = http.DefaultTransport
	}
	return oidc.ClientContext(ctx, &http.Client{
		Transport: limitedReplies{transport}, Timeout: requestTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	})
}

type limitedReplies struct{ http.RoundTripper }

func (l limitedReplies) RoundTrip(r *http.Request) (*http.Response, error) {
	reply, err := l.RoundTripper.RoundTrip(r)
	if err == nil {
		reply.Body = http.MaxBytesReader(nil, reply.Body, replyLimit)
	}
	return reply, err
}

// refresh spends a refresh token. What it returns holds the next one, or the same again.
func (c client) refresh(ctx context.Context, refreshToken string) (*oauth2.Token, error) {
	return c.oauth.TokenSource(ctx, &oauth2.Token{RefreshToken: refreshToken}).Token()
}
