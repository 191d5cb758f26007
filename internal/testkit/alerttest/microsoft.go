package alerttest

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	netmail "net/mail"
	"slices"
	"strings"
	"sync"
	"testing"

	"callvault/internal/outbound/alert"
	"callvault/internal/outbound/mail"
)

// What a Microsoft knows besides its Settings.
const (
	ExpiredSecret = "0ld8Q~expiredClientSecret"
	// OtherMailbox exists, but is outside the app's role.
	OtherMailbox = "partner@clinic.example"
)

// Microsoft stands in for Entra's token endpoint and for Graph's sendMail, as Microsoft documents them.
type Microsoft struct {
	URLs     mail.MicrosoftURLs
	Settings alert.Mail // that work

	mu       sync.Mutex
	expired  bool
	refuse   http.HandlerFunc
	tokens   []string
	requests int
	letters  []Letter
}

// NewMicrosoft listens until the test ends.
func NewMicrosoft(t testing.TB) *Microsoft {
	m := &Microsoft{Settings: alert.Mail{To: []string{"it@clinic.example"}, Server: mail.Server{From: "callvault@clinic.example", Microsoft: mail.MicrosoftApp{
		Tenant: "7a1f0c52-3b6d-4e8a-9c21-5d4e6f7a8b90", Client: "c11e2d3f-4a5b-4c6d-8e7f-90a1b2c3d4e5", Secret: "aB38Q~the+client&secret.Value", Expires: "2027-09-01",
	}}}}
	serve := func(pattern string, handle http.HandlerFunc) string {
		mux := http.NewServeMux()
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			m.mu.Lock()
			defer m.mu.Unlock()
			handle(w, r)
		})
		server := httptest.NewServer(mux)
		t.Cleanup(server.Close)
		return server.URL
	}
	m.URLs = mail.MicrosoftURLs{Login: serve("POST /{tenant}/oauth2/v2.0/token", m.issueToken), Graph: serve("POST /v1.0/users/{mailbox}/sendMail", m.sendMail)}
	return m
}

func (m *Microsoft) issueToken(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	refuse := func(status int, kind string, code int) {
		w.WriteHeader(status)
		_, _ = fmt.Fprintf(w, `{"error":%q,"error_description":"AADSTS%d: Refused. Trace ID: 1","error_codes":[%[2]d]}`, kind, code)
	}
	switch app, secret := m.Settings.Microsoft, r.PostFormValue("client_secret"); {
	case r.PathValue("tenant") != app.Tenant:
		refuse(http.StatusBadRequest, "invalid_request", 90002)
	case r.PostFormValue("grant_type") != "client_credentials":
		refuse(http.StatusBadRequest, "unsupported_grant_type", 70003)
	case r.PostFormValue("scope") != "https://graph.microsoft.com/.default":
		refuse(http.StatusBadRequest, "invalid_scope", 70011)
	case r.PostFormValue("client_id") != app.Client:
		refuse(http.StatusBadRequest, "unauthorized_client", 700016)
	case secret == ExpiredSecret, m.expired:
		refuse(http.StatusUnauthorized, "invalid_client", 7000222)
	case secret != app.Secret:
		refuse(http.StatusUnauthorized, "invalid_client", 7000215)
	default:
		m.tokens = append(m.tokens, rand.Text())
		_, _ = fmt.Fprintf(w, `{"token_type":"Bearer","expires_in":3599,"ext_expires_in":3599,"access_token":%q}`, m.tokens[len(m.tokens)-1])
	}
}

// GraphError answers as Graph does when it refuses.
func GraphError(status int, code string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_, _ = fmt.Fprintf(w, `{"error":{"code":%q,"message":"Refused."}}`, code)
	}
}

func (m *Microsoft) sendMail(w http.ResponseWriter, r *http.Request) {
	m.requests++
	letter, unreadable := readLetter(base64.NewDecoder(base64.StdEncoding, r.Body))
	from, _ := netmail.ParseAddress(letter.Header.Get("From"))
	to, _ := netmail.ParseAddress(letter.Header.Get("To"))
	token, bearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	switch mailbox := r.PathValue("mailbox"); {
	case !bearer || !slices.Contains(m.tokens, token):
		GraphError(http.StatusUnauthorized, "InvalidAuthenticationToken")(w, r)
	case m.refuse != nil:
		m.refuse(w, r)
	case mailbox == OtherMailbox:
		GraphError(http.StatusForbidden, "ErrorAccessDenied")(w, r)
	case mailbox != m.Settings.From:
		GraphError(http.StatusNotFound, "ErrorInvalidUser")(w, r)
	case unreadable != nil || r.Header.Get("Content-Type") != "text/plain":
		GraphError(http.StatusBadRequest, "ErrorMimeContentInvalidBase64String")(w, r)
	case from == nil || from.Address != mailbox:
		GraphError(http.StatusForbidden, "ErrorSendAsDenied")(w, r)
	case to == nil:
		GraphError(http.StatusBadRequest, "ErrorInvalidRecipients")(w, r)
	default:
		letter.To = to.Address
		if m.letters = append(m.letters, letter); letter.To == Unanswered {
			panic(http.ErrAbortHandler)
		}
		w.WriteHeader(http.StatusAccepted)
	}
}

// Refuse answers every sendMail that has a good token with the handler, until it is given nil.
func (m *Microsoft) Refuse(with http.HandlerFunc) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.refuse = with
}

// ExpireSecret ends the secret of Settings and the tokens that it got, or brings the secret back.
func (m *Microsoft) ExpireSecret(expired bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.expired, m.tokens = expired, nil
}

// Letters returns what was accepted, in order.
func (m *Microsoft) Letters() []Letter {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.letters)
}

// Counts are of the tokens that are valid, and of all requests to send.
func (m *Microsoft) Counts() (tokens, requests int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.tokens), m.requests
}
