package app_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"callvault/internal/app"
	"callvault/internal/ingest/source"
	"callvault/internal/insight/trust"
	"callvault/internal/provider"
	"callvault/internal/provider/rest"
	"callvault/internal/testkit/apptest"
)

var anyAPI = provider.API{Account: "AC" + strings.Repeat("0", 32), Secret: "secret"}

// endlessAPI answers every provider's every listing with the same row and a link to one more page.
func endlessAPI(t *testing.T) (url string, requests *atomic.Int64) {
	requests = new(atomic.Int64)
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n := requests.Add(1)
		if n > 2000 {
			w.WriteHeader(http.StatusGone) // so that a listing with no bound fails the test, and does not hang it
		}
		_, _ = fmt.Fprintf(w, `{"access_token": "token", "expires_in": 3600, "calls": [], "queues": [], "records": [], "data": [{}],
			"next_page_uri": "%[1]s?page=%[2]d", "navigation": {"nextPage": {"uri": "%[1]s?page=%[2]d"}}, "meta": {"total_pages": 1000000}}`, r.URL.Path, n)
	}))
	t.Cleanup(api.Close)
	return api.URL, requests
}

type noLimit struct{}

func (noLimit) Wait(context.Context, rest.Limit) error                { return nil }
func (noLimit) Hold(context.Context, rest.Limit, time.Duration) error { return nil }

func TestEveryListingOfEveryProviderEnds(t *testing.T) {
	t.Parallel()
	for name, api := range map[string]provider.API{
		"twilio": anyAPI, "telnyx": {Secret: "KEY1"}, "ringcentral": {User: "id", Secret: "secret", JWT: "jwt"},
	} {
		var requests *atomic.Int64
		api.URL, requests = endlessAPI(t)
		p, err := source.Registry{Providers: app.Defaults().Providers}.Provider(name)
		if err != nil {
			t.Fatal(err)
		}
		remote, _ := p.(provider.Remote)
		account, err := remote.Connect(api, rest.Env{Limiter: noLimit{}, Now: time.Now})
		if err != nil {
			t.Fatal(err)
		}
		check := func(listing string, err error) {
			// Telnyx's probes and polls read only the first few pages, whatever follows.
			glances := name == "telnyx" && listing != "sweep"
			if n := requests.Swap(0); n > 200 || !glances && !errors.Is(err, rest.ErrEndless) {
				t.Errorf("%s's %s made %d requests, and returned %v", name, listing, n, err)
			}
		}
		ctx, hourAgo := t.Context(), time.Now().Add(-time.Hour)
		check("sweep", account.Sweep(ctx, provider.Window{From: hourAgo, To: time.Now()}, func([]provider.Record) error { return nil }))
		_, err = account.Recent(ctx, hourAgo)
		check("probe", err)
		_, err = account.Poll(ctx, nil)
		check("poll", err)
		if lister, ok := account.(provider.Lister); ok {
			_, err = lister.Directory(ctx)
			check("directory", err)
		}
		if subscriber, ok := account.(provider.Subscriber); ok {
			_, err = subscriber.Subscribe(ctx, "https://calls.clinic.example/hooks", "secret", provider.Subscription{})
			check("subscription", err)
		}
	}
}

func TestASweepThatNeverEndsRaisesReconcile(t *testing.T) {
	t.Parallel()
	reconcileUntilRaised := func(c *clinic, url string, step time.Duration, want string) {
		api := anyAPI
		api.URL = url
		c.AddSourceWith("phones", "twilio", source.Credentials{Secrets: []string{"token"}, API: api})
		apptest.Eventually(c.t, "the reason", func() bool {
			c.Reconciling.Tick(c.t.Context())
			c.clock.Advance(step)
			return c.raised(trust.Reconcile)
		})
		if reasons := fmt.Sprint(c.Trust.Current().Reasons); !strings.Contains(reasons, want) {
			c.t.Errorf("the reasons are %s", reasons)
		}
	}
	byHand := func(c *app.Config) { c.ReconcileByHand = true }
	t.Run("its pages go on", func(t *testing.T) {
		url, _ := endlessAPI(t)
		reconcileUntilRaised(newClinic(t, byHand), url, time.Second, "pages never end")
	})
	t.Run("it is held up", func(t *testing.T) {
		api := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
		t.Cleanup(api.Close)
		reconcileUntilRaised(newClinic(t, byHand), api.URL, 30*time.Minute, "over two hours")
	})
}
