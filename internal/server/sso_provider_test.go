package server_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"golang.org/x/oauth2"
)

const (
	idpClient = "callvault-client"
	idpSecret = "the-client-secret-for-tests"
	idpTenant = "11111111-2222-4333-8444-555555555555"
)

// idClaims are an ID token's. A nil value leaves a claim out.
type idClaims map[string]any

// fakeIdP is an identity provider that will say anything. It is the app's transport, so it can have any address and opens no connection.
type fakeIdP struct {
	issuer string
	now    func() time.Time
	key    *ecdsa.PrivateKey

	mu       sync.Mutex
	people   map[string]idClaims // by subject; anyone else is disabled
	codes    map[string]idpCode
	refresh  map[string]string // the subject of each unspent token
	spent    int
	replayed int
	failed   int // requests, while it is down or has a tokenError

	down         bool
	tokenError   [2]string // a code and its description, for every request
	needsConsent bool      // before it gives a refresh token
	noRefresh    bool
	sign         func(claims string) string
}

type idpCode struct {
	subject string
	asked   url.Values
	claims  idClaims
}

func newFakeIdP(issuer string, now func() time.Time) *fakeIdP {
	return &fakeIdP{issuer: issuer, now: now, key: newSigningKey(), people: map[string]idClaims{}, codes: map[string]idpCode{}, refresh: map[string]string{}}
}

func newSigningKey() *ecdsa.PrivateKey {
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader) // It never fails.
	return key
}

func (p *fakeIdP) set(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
}

// authorize signs someone in at the address that Callvault sent a browser to, and returns the address that leads back.
func (p *fakeIdP) authorize(address, subject string, claims idClaims) string {
	_, query, _ := strings.Cut(address, "?")
	asked, _ := url.ParseQuery(query)
	code, all := rand.Text(), idClaims{"nonce": asked.Get("nonce"), "auth_time": p.now().Unix()}
	maps.Copy(all, claims)
	p.set(func() { p.codes[code] = idpCode{subject, asked, all} })
	return asked.Get("redirect_uri") + "?" + url.Values{"code": {code}, "state": {asked.Get("state")}}.Encode()
}

func (p *fakeIdP) RoundTrip(r *http.Request) (*http.Response, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	path, ours := strings.CutPrefix(r.URL.String(), p.issuer)
	if p.down || !ours {
		p.failed++
		return nil, &net.OpError{Op: "dial", Err: errors.New("connection refused")}
	}
	w := httptest.NewRecorder()
	w.Header().Set("Content-Type", "application/json")
	switch path {
	case "/.well-known/openid-configuration":
		_ = json.NewEncoder(w).Encode(idClaims{
			"issuer": p.issuer, "authorization_endpoint": p.issuer + "/auth", "token_endpoint": p.issuer + "/token", "jwks_uri": p.issuer + "/keys",
			"id_token_signing_alg_values_supported": []string{oidc.ES256}, "token_endpoint_auth_methods_supported": []string{"client_secret_post"},
		})
	case "/keys":
		keys := oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: p.key.Public(), KeyID: "key", Algorithm: oidc.ES256}}}
		keys.ServeHTTP(w, httptest.NewRequestWithContext(r.Context(), http.MethodGet, path, nil))
	case "/token":
		reply := p.token(r.Clone(r.Context()))
		if reply["error"] != nil {
			w.WriteHeader(http.StatusBadRequest)
		}
		_ = json.NewEncoder(w).Encode(reply)
	default:
		w.WriteHeader(http.StatusNotFound)
	}
	return w.Result(), nil
}

func (p *fakeIdP) token(r *http.Request) idClaims {
	if r.PostFormValue("client_id") != idpClient || r.PostFormValue("client_secret") != idpSecret {
		return idClaims{"error": "invalid_client"}
	}
	if p.tokenError[0] != "" {
		p.failed++
		return idClaims{"error": p.tokenError[0], "error_description": p.tokenError[1]}
	}
	if token := r.PostFormValue("refresh_token"); token != "" {
		subject, unspent := p.refresh[token]
		if delete(p.refresh, token); !unspent {
			p.replayed++
		}
		p.spent++
		return p.issue(subject, nil, true)
	}
	code, known := p.codes[r.PostFormValue("code")]
	delete(p.codes, r.PostFormValue("code"))
	if !known || code.asked.Get("code_challenge") != oauth2.S256ChallengeFromVerifier(r.PostFormValue("code_verifier")) {
		return idClaims{"error": "invalid_grant"}
	}
	offline := strings.Contains(code.asked.Get("scope"), "offline_access") || code.asked.Get("access_type") == "offline"
	return p.issue(code.subject, code.claims, offline && !p.noRefresh && (!p.needsConsent || strings.Contains(code.asked.Get("prompt"), "consent")))
}

func (p *fakeIdP) issue(subject string, extra idClaims, withRefresh bool) idClaims {
	if p.people[subject] == nil {
		return idClaims{"error": "invalid_grant", "error_description": "AADSTS50057: The user account is disabled."}
	}
	claims := idClaims{"iss": p.issuer, "aud": idpClient, "sub": subject, "iat": p.now().Unix(), "exp": p.now().Add(time.Hour).Unix()}
	maps.Copy(claims, p.people[subject])
	maps.Copy(claims, extra)
	maps.DeleteFunc(claims, func(_ string, value any) bool { return value == nil })
	text, _ := json.Marshal(claims)
	reply := idClaims{"access_token": rand.Text(), "token_type": "Bearer", "id_token": oidctest.SignIDToken(p.key, "key", oidc.ES256, string(text))}
	if p.sign != nil {
		reply["id_token"] = p.sign(string(text))
	}
	if withRefresh {
		token := "refresh-" + rand.Text()
		p.refresh[token], reply["refresh_token"] = subject, token
	}
	return reply
}
