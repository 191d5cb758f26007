// Package providertest is the suite that every provider must pass. A provider's own tests give Suite
// its fixtures, and this package's tests hold every provider in the list to doing so and to a whole description.
package providertest

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"testing"
	"time"

	"callvault/internal/provider"
	"callvault/internal/testkit/apptest"
	"callvault/internal/vault"
)

// Start is when every worked sequence begins.
var Start = time.Date(2026, 3, 3, 15, 0, 0, 0, time.UTC)

// The practice's line, and the phones that it rings.
const (
	Line   = "+12025550100"
	Phone1 = "+12025550111"
	Phone2 = "+12025550112"
)

// Suite is one provider's part in the shared tests.
type Suite struct {
	Provider provider.Provider
	// Secrets holds three different secrets, as an admin would enter them.
	Secrets [3]string
	// Sign makes the request that the provider would send at that time, with Secrets[secret].
	Sign func(url, body string, secret int, at time.Time) vault.Delivery
	// Sample is the body of an ordinary event. Samples with the same n are one event.
	Sample func(n int) string
	// Unreadable is a body that verifies but is no event of this provider's.
	// It is empty for a provider whose events are kept and never read.
	Unreadable string
	// Sequences are the calls that the provider's events must fold into.
	Sequences []Sequence
	// Joined are more of them, which are never played side by side: copies with one caller and one time would be joined to each other.
	Joined []Sequence
}

// Run runs every shared test.
func (s Suite) Run(t *testing.T) {
	if !s.Provider.Info().CustodyOnly && (s.Unreadable == "" || len(s.Sequences) == 0) {
		t.Fatal("a provider that tells of calls needs worked sequences and an unreadable body")
	}
	t.Run("StoresEachEventOnceAsItArrived", s.storesOnce)
	t.Run("StoresNothingUnverified", s.rejects)
	if s.Unreadable != "" {
		t.Run("KeepsWhatItCannotRead", s.keepsUnreadable)
	}
	for _, sequence := range slices.Concat(s.Sequences, s.Joined) {
		t.Run("AnyOrder/"+sequence.Name, func(t *testing.T) { s.anyOrder(t, sequence) })
	}
	if len(s.Sequences) > 0 {
		t.Run("CallerIDs", s.callerIDs)
		t.Run("ConcurrentWorkers", s.concurrentWorkers)
	}
}

// Send makes a request and returns the response with its body read.
func Send(t *testing.T, d vault.Delivery) (status int, header http.Header, body string) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), d.Method, d.URL, bytes.NewReader(d.Body))
	if err != nil {
		t.Fatal(err)
	}
	req.Header = d.Header
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = res.Body.Close() }()
	answer, err := io.ReadAll(res.Body)
	if err != nil {
		t.Fatal(err)
	}
	return res.StatusCode, res.Header, string(answer)
}

func (s Suite) start(t *testing.T) (a *apptest.App, url string) {
	t.Parallel()
	a = apptest.Start(t)
	return a, a.AddSource("main", s.Provider.Info().Name, s.Secrets[0], s.Secrets[1])
}

func (s Suite) mustAccept(t *testing.T, url, body string, secret int) {
	t.Helper()
	if status, _, _ := Send(t, s.Sign(url, body, secret, time.Now())); status/100 != 2 {
		t.Fatalf("a genuine delivery got %d", status)
	}
}

func entries(t *testing.T, a *apptest.App) []vault.Entry {
	t.Helper()
	list, _, err := vault.List(t.Context(), a.Pool, vault.Listing{Limit: 100})
	if err != nil {
		t.Fatal(err)
	}
	return list
}

func (s Suite) storesOnce(t *testing.T) {
	a, url := s.start(t)
	s.mustAccept(t, url, s.Sample(1), 0)
	s.mustAccept(t, url, s.Sample(1), 1)
	s.mustAccept(t, url, s.Sample(2), 1)
	a.Settle()

	list := entries(t, a)
	if len(list) != 2 || list[0].Deliveries != 1 || list[1].Deliveries != 2 || list[0].State != vault.Done || list[1].State != vault.Done {
		t.Fatalf("want two finished events, the first delivered twice; got %+v", list)
	}
	stored, err := vault.Get(t.Context(), a.Pool, list[1].ID)
	if err != nil {
		t.Fatal(err)
	}
	if string(stored.Body) != s.Sample(1) {
		t.Errorf("stored body = %q, want %q", stored.Body, s.Sample(1))
	}
	for name, values := range stored.Header {
		if values[0] == s.Secrets[0] {
			t.Errorf("the secret was stored in header %s", name)
		}
	}
}

func (s Suite) rejects(t *testing.T) {
	a, url := s.start(t)
	unsigned := s.Sign(url, s.Sample(1), 0, time.Now())
	unsigned.Header = http.Header{"Content-Type": unsigned.Header["Content-Type"]}
	for name, d := range map[string]vault.Delivery{"unsigned": unsigned, "another secret": s.Sign(url, s.Sample(1), 2, time.Now())} {
		if status, _, _ := Send(t, d); status != http.StatusForbidden {
			t.Errorf("%s: status %d, want 403", name, status)
		}
	}
	if list := entries(t, a); len(list) != 0 {
		t.Errorf("stored %+v", list)
	}
	if s.Provider.CheckSecret("") == nil {
		t.Error("an empty secret was allowed")
	}
}

func (s Suite) keepsUnreadable(t *testing.T) {
	a, url := s.start(t)
	s.mustAccept(t, url, s.Unreadable, 0)
	apptest.Eventually(t, "the failure to be recorded", func() bool { return entries(t, a)[0].LastError != "" })
	if calls := a.Calls(); len(calls) != 0 {
		t.Errorf("it made calls: %+v", calls)
	}
}
