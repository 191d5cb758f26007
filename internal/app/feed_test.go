package app_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"callvault/internal/app"
	"callvault/internal/ingest/source"
	"callvault/internal/insight/trust"
	"callvault/internal/practice"
	"callvault/internal/provider"
	"callvault/internal/sim"
	"callvault/internal/sim/ringcentralsim"
	"callvault/internal/sim/telnyxsim"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/testkit/apptest"
)

func (c *clinic) serve(s source.Source, site practice.Site) {
	c.Change(func(e *practice.Editor) error {
		return e.SetSourceSites(c.t.Context(), s.ID, []int32{site.ID}, morning)
	})
}

func TestRemovingASitesLastSourceRaisesItsBanner(t *testing.T) {
	c := newClinic(t)
	south := c.AddSite("south", "Southgate", southLine)
	c.post(finished(1))
	c.Settle()
	spare := c.AddSourceWith("spare", "twilio", source.Credentials{Secrets: []string{"token"}})
	c.serve(spare, c.north)

	c.Change(func(e *practice.Editor) error { return c.Sources.Remove(t.Context(), e, spare.ID, morning) })
	c.awaitLive()
	c.Change(func(e *practice.Editor) error { return c.Sources.Remove(t.Context(), e, 1, morning) })
	c.stale(trust.NoFeed, "Northside is no longer connected")
	if c.Trust.Current().Stale(south.ID) {
		t.Error("a site that never had a source is stale")
	}
	c.serve(c.AddSourceWith("new", "twilio", source.Credentials{Secrets: []string{"token"}}), c.north)
	c.awaitLive()
}

func TestAPolledSourceThatFailsRaisesTheBanner(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]struct {
		status, polls int
	}{"refused at once": {http.StatusUnauthorized, 1}, "missed three times": {http.StatusNotFound, 3}} {
		t.Run(name, func(t *testing.T) {
			c := newClinic(t, func(config *app.Config) { config.ReconcileByHand = true })
			var failing atomic.Bool
			carrier := twiliosim.NewCarrier(twiliosim.Options{Token: "token", Plain: true, Now: c.clock.Now})
			api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if failing.Load() {
					w.WriteHeader(fault.status)
				} else {
					carrier.ServeHTTP(w, r)
				}
			}))
			defer api.Close()
			defer c.Stop()
			c.serve(c.AddSourceWith("polled", "twilio", source.Credentials{API: provider.API{URL: api.URL, Account: twiliosim.AccountSID(), Secret: "token"}}), c.north)
			poll := func() trust.Verdict {
				c.clock.Advance(3 * time.Second)
				c.Reconciling.Tick(t.Context())
				apptest.Eventually(t, "every task to finish or wait", func() bool { return c.Reconciling.Busy() == c.clock.Sleepers() })
				return c.Trust.Check(t.Context())
			}

			for range 10 {
				if v := poll(); v.AnyStale() {
					t.Fatalf("stale while polls work: %+v", v.Reasons)
				}
			}
			failing.Store(true)
			for n := 1; n <= fault.polls; n++ {
				if v := poll(); v.Stale(c.north.ID) != (n == fault.polls) {
					t.Fatalf("after %d failed polls: %+v", n, v.Reasons)
				}
			}
			c.stale(trust.NoFeed, http.StatusText(fault.status))
			failing.Store(false)
			if v := poll(); v.AnyStale() {
				t.Errorf("stale after a poll worked: %+v", v.Reasons)
			}
		})
	}
}

// sendAll delivers a call's webhooks, and returns how many were answered 403.
func (c *clinic) sendAll(from sim.Provider, id string) (forbidden int) {
	c.t.Helper()
	for _, w := range from.Webhooks(answered(id, c.clock.Now().Add(-time.Hour), time.Second)) {
		err := sim.Send(c.t.Context(), from, w)
		if refused, ok := errors.AsType[*sim.RefusedError](err); ok && refused.Status == http.StatusForbidden {
			forbidden++
		} else {
			c.must(err)
		}
	}
	return forbidden
}

func TestASecretChangedAtTheProviderRaisesTheBanner(t *testing.T) {
	t.Parallel()
	for name, p := range map[string]struct {
		secret  func(word string) string
		account func(url, word string) sim.Provider
	}{
		"twilio": {strings.ToUpper, func(url, word string) sim.Provider { return twiliosim.Account{URL: url, Token: strings.ToUpper(word)} }},
		"telnyx": {
			func(word string) string { return telnyxsim.PublicKey(telnyxsim.Key(word)) },
			func(url, word string) sim.Provider {
				return telnyxsim.Account{URL: url, PrivateKey: telnyxsim.Key(word)}
			},
		},
		"ringcentral": {strings.ToUpper, func(url, word string) sim.Provider {
			return ringcentralsim.Account{URL: url, Token: strings.ToUpper(word)}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := openClinic(t, apptest.NewClock(time.Now())) // Telnyx signs the real time.
			south := c.AddSite("south", "Southgate", southLine)
			s := c.AddSourceWith("phones", name, source.Credentials{Secrets: []string{p.secret("the-old-secret-word")}})
			url := s.HookURL(c.Address)
			before, after := p.account(url, "the-old-secret-word"), p.account(url, "the-new-secret-word")
			rejectAll := func() {
				apptest.Eventually(t, "the banner", func() bool {
					return c.sendAll(after, "CA2") > 0 && c.Trust.Check(t.Context()).AnyStale()
				})
				c.stale(trust.Rejected, "current secret")
			}
			c.sendAll(before, "CA1")
			c.Settle()
			rejectAll()
			if c.Trust.Current().Stale(south.ID) {
				t.Error("a site that the source does not feed is stale")
			}
			c.sendAll(before, "CA3")
			c.awaitLive()

			rejectAll()
			s.Credentials.Secrets = []string{p.secret("the-new-secret-word")}
			c.Change(func(e *practice.Editor) error { return c.Sources.Change(t.Context(), e, s) })
			c.sendAll(after, "CA4")
			c.awaitLive()
		})
	}
}

func TestStrangersAloneCannotRaiseTheBanner(t *testing.T) {
	c := newClinic(t)
	c.sendAll(c.twilio, "CA1")
	c.twilio.Token = "a guess"
	const tries = 20
	for n := range tries {
		if got := c.post(finished(n) + "&AccountSid=AC" + strings.Repeat("0", 32)); got != http.StatusForbidden {
			t.Fatalf("status %d", got)
		}
	}
	c.rejections(tries)
	if !c.raised(trust.Rejected) || c.Trust.Current().AnyStale() {
		t.Errorf("got %+v", c.Trust.Current().Reasons)
	}
}
