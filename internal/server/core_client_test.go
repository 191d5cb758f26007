package server_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"

	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// client sends the same headers with every request, and follows no redirect.
type client struct {
	t      *testing.T
	base   string
	header http.Header
}

type reply struct {
	status int
	header http.Header
	body   string
}

func stranger(t *testing.T, a *apptest.App) client {
	return client{t: t, base: a.Address, header: http.Header{}}
}

func (c client) with(name, value string) client {
	c.header = c.header.Clone()
	c.header.Set(name, value)
	return c
}

func (c client) bearing(token string) client { return c.with("Authorization", "Bearer "+token) }

func (c client) signedInAs(email string) client {
	c.t.Helper()
	r := c.post("/login", url.Values{"email": {email}, "password": {apptest.Password}})
	cookie, err := http.ParseSetCookie(r.header.Get("Set-Cookie"))
	if err != nil || r.status != http.StatusSeeOther {
		c.t.Fatalf("sign in as %s: status %d, %v", email, r.status, err)
	}
	return c.with("Cookie", cookie.Name+"="+cookie.Value)
}

func (c client) get(path string) reply {
	c.t.Helper()
	return c.do(http.MethodGet, path, "")
}

func (c client) post(path string, form url.Values) reply {
	c.t.Helper()
	return c.do(http.MethodPost, path, form.Encode())
}

func (c client) do(method, path, form string) reply {
	c.t.Helper()
	return c.sendAs(method, path, "application/x-www-form-urlencoded", form)
}

func (c client) sendAs(method, path, contentType, form string) reply {
	c.t.Helper()
	req, err := http.NewRequestWithContext(c.t.Context(), method, c.base+path, strings.NewReader(form))
	if err != nil {
		c.t.Fatal(err)
	}
	req.Header = c.with("Content-Type", contentType).header
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		c.t.Fatalf("%s %s: %v", method, path, err)
	}
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		c.t.Fatalf("%s %s: %v", method, path, err)
	}
	return reply{resp.StatusCode, resp.Header, string(body)}
}

// fetch decodes an answer of 200 from the API.
func fetch[T any](c client, path string) T {
	c.t.Helper()
	var decoded T
	r := c.get("/api/v1/" + path)
	if err := json.Unmarshal([]byte(r.body), &decoded); err != nil || r.status != http.StatusOK {
		c.t.Fatalf("%s: status %d, %v: %s", path, r.status, err, r.body)
	}
	return decoded
}

// wantAPIError checks the status and the shape of a refusal.
func (c client) wantAPIError(path string, status int) {
	c.t.Helper()
	var decoded map[string]string
	r := c.get("/api/v1/" + path)
	if err := json.Unmarshal([]byte(r.body), &decoded); err != nil || r.status != status || decoded["error"] == "" {
		c.t.Errorf("%s: got %d %.200s, want %d with an error", path, r.status, r.body, status)
	}
}
