package sso

// This file sends a browser to the provider. All that its return needs is sealed in a cookie,
// so any instance can take it, and a stranger who starts many sign-ins stores nothing.

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"callvault/internal/access/auth"
	"callvault/internal/platform/refusal"
)

const (
	tripLifetime = 10 * time.Minute
	tripLabel    = "trip to the identity provider"
	// nextMax keeps the cookie within what browsers store.
	nextMax = 1000
)

// Purpose is why a browser goes to the provider. The zero value is an ordinary sign-in.
type Purpose struct {
	Next string // a path on this server, to go on to
	// Unlock is the user whose locked session the browser has. Nobody else will do.
	Unlock int32
	// Connect is the account that the identity is to open from now on.
	Connect *auth.Proof
	// Trial goes through the draft, which is put to use if that works. It needs Connect.
	Trial bool
	// consent is set on a second trip, when the first brought no refresh token.
	consent bool
}

type trip struct {
	Purpose
	Consent                bool
	ProviderID             int32
	State, Nonce, Verifier string
	Began                  time.Time
}

// Begin returns the provider's address for this browser. Reach it by a link or a link's
// redirect: the content security policy stops a form from leading to another site.
func (s *Service) Begin(w http.ResponseWriter, r *http.Request, purpose Purpose) (address string, err error) {
	p, err := s.provider(r.Context(), !purpose.Trial)
	if err != nil {
		return "", err
	}
	c, err := s.connect(r.Context(), p)
	if err != nil {
		return "", err
	}
	if len(purpose.Next) > nextMax {
		purpose.Next = "/"
	}
	t := trip{
		Purpose: purpose, Consent: purpose.consent || purpose.Connect != nil, ProviderID: p.id,
		State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier(), Began: s.Now(),
	}
	plain, err := json.Marshal(t)
	if err != nil {
		return "", fmt.Errorf("note a sign-in: %w", err)
	}
	http.SetCookie(w, s.tripCookie(base64.RawURLEncoding.EncodeToString(c.key.Seal(plain, tripLabel)), tripLifetime))
	return c.oauth.AuthCodeURL(t.State, append(p.prompts(t.Consent), oidc.Nonce(t.Nonce), oauth2.S256ChallengeOption(t.Verifier))...), nil
}

// tripCookie is Lax, which a browser sends when another site leads it here by GET. So the provider must not post its answer.
func (s *Service) tripCookie(value string, lifetime time.Duration) *http.Cookie {
	cookie := &http.Cookie{Name: "callvault_sign_on", Value: value, Path: "/", MaxAge: int(lifetime.Seconds()), HttpOnly: true, SameSite: http.SameSiteLaxMode}
	if strings.HasPrefix(s.Origin, "https:") {
		cookie.Name, cookie.Secure = "__Host-"+cookie.Name, true
	}
	return cookie
}

// takeTrip returns the trip that this browser began and r ends, and has the browser forget it.
func (s *Service) takeTrip(w http.ResponseWriter, r *http.Request) (trip, error) {
	t, ok := s.openTrip(r)
	if !ok || subtle.ConstantTimeCompare([]byte(t.State), []byte(r.URL.Query().Get("state"))) != 1 || s.Now().Sub(t.Began).Abs() > tripLifetime {
		return trip{}, refusal.Conflict("that sign-in took too long, or began in another window; start again at %s", s.Origin)
	}
	http.SetCookie(w, s.tripCookie("", -time.Second))
	return t, nil
}

func (s *Service) openTrip(r *http.Request) (t trip, ok bool) {
	cookie, err := r.Cookie(s.tripCookie("", 0).Name)
	if err != nil {
		return t, false
	}
	sealed, err := base64.RawURLEncoding.DecodeString(cookie.Value)
	key, keyErr := s.Keys.Keyring.Key()
	if err != nil || keyErr != nil {
		return t, false
	}
	plain, err := key.Open(sealed, tripLabel)
	ok = err == nil && json.Unmarshal(plain, &t) == nil
	return t, ok
}
