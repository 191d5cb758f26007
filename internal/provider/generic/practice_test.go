package generic_test

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/providertest"
)

// practice is a running server with one site, and an admin who is signed in.
type practice struct {
	*apptest.App
	t       *testing.T
	browser *http.Client
	token   string
}

func newPractice(t *testing.T) *practice {
	t.Parallel()
	return startPractice(t)
}

func startPractice(t *testing.T) *practice {
	p := &practice{App: apptest.Start(t), t: t}
	p.AddSite("north", "Northside", line)
	p.AddUser("admin@example.org", auth.Admin)
	jar, err := cookiejar.New(nil)
	p.must(err)
	p.browser, p.token = &http.Client{Jar: jar}, p.AddToken("tests", auth.Admin)
	p.page("/login", url.Values{"email": {"admin@example.org"}, "password": {apptest.Password}})
	return p
}

func (p *practice) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *practice) addSource(name string) (hookURL string) {
	return p.AddSource(name, "generic", secretOf(0))
}

// send posts the events under a call id, and waits for the workers.
func (p *practice) send(hookURL, id string, events ...providertest.Event) {
	p.t.Helper()
	for _, e := range events {
		if status, _, _ := providertest.Send(p.t, sign(hookURL, strings.ReplaceAll(e.Body, providertest.CallID, id), 0, time.Now())); status != http.StatusOK {
			p.t.Fatalf("%s got %d", e.Body, status)
		}
	}
	p.Settle()
}

// page gets a page, or posts a form to it.
func (p *practice) page(path string, form url.Values) string {
	p.t.Helper()
	method := http.MethodPost
	if form == nil {
		method = http.MethodGet
	}
	req, err := http.NewRequestWithContext(p.t.Context(), method, p.Address+path, strings.NewReader(form.Encode()))
	p.must(err)
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if strings.HasPrefix(path, "/api/") {
		req.Header.Set("Authorization", "Bearer "+p.token)
	}
	res, err := p.browser.Do(req)
	p.must(err)
	defer func() { _ = res.Body.Close() }()
	body, err := io.ReadAll(res.Body)
	p.must(err)
	if res.StatusCode != http.StatusOK {
		p.t.Fatalf("%s: %d: %s", path, res.StatusCode, body)
	}
	return string(body)
}
