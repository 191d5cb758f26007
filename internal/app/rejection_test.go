package app_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/insight/trust"
	"callvault/internal/sim"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/testkit/apptest"
	"callvault/internal/vault"
)

const rejectedCaller = "2025550143"

// forward signs a callback for one address and delivers it to another, as a proxy does. It must be rejected.
func (c *clinic) forward(signedFor, token, to string, header http.Header) {
	c.t.Helper()
	const query = "?caller=" + rejectedCaller
	body := func() []byte { return []byte(finished(1) + "&From=%2B1" + rejectedCaller) }
	req, err := twiliosim.Account{URL: signedFor + query, Token: token}.Request(c.t.Context(), sim.Webhook{Body: body})
	c.must(err)
	req.URL, err = url.Parse(to + query)
	c.must(err)
	req.Host = header.Get("Host")
	for name := range header {
		req.Header.Set(name, header.Get(name))
	}
	c.wantForbidden(req)
}

func (c *clinic) wantForbidden(req *http.Request) {
	c.t.Helper()
	res, err := http.DefaultTransport.RoundTrip(req)
	c.must(err)
	_ = res.Body.Close()
	if res.StatusCode != http.StatusForbidden {
		c.t.Errorf("status %d, want 403", res.StatusCode)
	}
}

// rejections waits until so many are stored from this minute on.
func (c *clinic) rejections(want int64) (list []vault.Rejections) {
	c.t.Helper()
	apptest.Eventually(c.t, "the rejections to be stored", func() bool {
		var err error
		list, err = vault.ReadRejections(c.t.Context(), c.Pool, c.clock.Now())
		c.must(err)
		var stored int64
		for _, r := range list {
			stored += r.Deliveries
		}
		return stored == want
	})
	return list
}

func TestARejectionIsExplained(t *testing.T) {
	c := newClinic(t)
	const path, elsewhere = "/hooks/twilio/", "https://calls.example.org"
	stripe := func(secret string, at time.Time) func(string) {
		return func(hook string) {
			mac := hmac.New(sha256.New, []byte(secret))
			_, _ = fmt.Fprintf(mac, "%d.{}", at.Unix())
			req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, hook, strings.NewReader("{}"))
			c.must(err)
			req.Header.Set("Stripe-Signature", fmt.Sprintf("t=%d,v1=%x", at.Unix(), mac.Sum(nil)))
			c.wantForbidden(req)
		}
	}
	proxied := func(source, prefix string, header http.Header) func(string) {
		return func(hook string) { c.forward(elsewhere+prefix+path+source, "whsec_right", hook, header) }
	}
	unsigned := func(hook string) { status(t, http.MethodPost, hook, strings.NewReader("{}")) }
	cases := []struct {
		source, provider string
		send             func(hook string)
		cause            vault.Cause
		words            string
	}{
		{"a", "twilio", proxied("a", "", http.Header{"Host": {"calls.example.org"}}), vault.WrongAddress, "signed for " + elsewhere + path + "a and Callvault expects " + c.Address + path + "a"},
		{"b", "twilio", proxied("b", "", http.Header{"Forwarded": {`proto=https;host="calls.example.org", host=inner`}}), vault.WrongAddress, elsewhere},
		{"c", "twilio", proxied("c", "/"+rejectedCaller, http.Header{"X-Forwarded-Host": {"calls.example.org"}, "X-Forwarded-Prefix": {"/" + rejectedCaller}}), vault.WrongAddress, elsewhere + "/…/hooks"},
		{"d", "twilio", func(hook string) { c.forward(hook+"/", "whsec_right", hook, nil) }, vault.WrongAddress, path + "d/ and"},
		{"e", "twilio", func(hook string) { c.forward(hook, "another", hook, http.Header{"X-Forwarded-Host": {"<b>unsigned"}}) }, vault.WrongSecret, "none of the source's secrets"},
		{"f", "twilio", unsigned, vault.Unsigned, "X-Twilio-Signature"},
		{"g", "ringcentral", unsigned, vault.Unsigned, "Verification-Token"},
		{"h", "stripe", stripe("whsec_right", morning.Add(-time.Hour)), vault.WrongTime, "clock"},
		{"i", "stripe", stripe("whsec_wrong", morning.Add(-time.Hour)), vault.WrongSecret, "signing secrets"},
	}
	for _, one := range cases {
		one.send(c.AddSource(one.source, one.provider, "whsec_right"))
	}
	status(t, http.MethodPost, c.Address+path+rejectedCaller, nil)

	bySource := map[int32]vault.Rejections{}
	for _, r := range c.rejections(int64(len(cases) + 1)) {
		bySource[r.SourceID] = r
		if strings.Contains(r.Detail, rejectedCaller) || strings.Contains(r.Detail, "<b>") {
			t.Errorf("the sender's own text was kept: %+v", r)
		}
	}
	for i, one := range cases {
		if got := bySource[int32(i+2)]; got.Cause != one.cause || !strings.Contains(got.Detail, one.words) {
			t.Errorf("source %s: %+v, want %s with %q", one.source, got, one.cause, one.words)
		}
	}
	if bySource[0].Cause != vault.NoSource || len(c.events()) > 0 {
		t.Errorf("an unknown address gave %+v, and the vault has %+v", bySource[0], c.events())
	}
}

func TestAFloodIsCountedButHardlyExaminedAndHidesNothing(t *testing.T) {
	c := newClinic(t)
	c.forward(c.twilio.URL+"/", "token", c.twilio.URL, nil)
	for n := range 60 {
		c.forward(c.twilio.URL, fmt.Sprint("guess ", n), c.twilio.URL, nil)
	}
	got := map[vault.Cause]int64{}
	for _, r := range c.rejections(61) {
		got[r.Cause] = r.Deliveries
	}
	if diff := cmp.Diff(map[vault.Cause]int64{vault.WrongAddress: 1, vault.WrongSecret: 9, vault.Mismatch: 51}, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
	var rows int
	c.must(c.Pool.QueryRow(t.Context(), "SELECT count(*) FROM rejections").Scan(&rows))
	if rows != 3 {
		t.Errorf("%d rows, want one for each cause", rows)
	}
	c.reason(trust.Rejected, "The secret is right")
}
