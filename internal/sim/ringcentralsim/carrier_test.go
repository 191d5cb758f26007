package ringcentralsim_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/sim"
	"callvault/internal/sim/ringcentralsim"
)

var start = time.Date(2026, 3, 2, 14, 0, 0, 0, time.UTC)

const callLog = "/restapi/v1.0/account/~/call-log"

// bench is a carrier, signed in to, whose clock the test sets.
type bench struct {
	*ringcentralsim.Carrier
	now   time.Time
	token string
}

func open(o ringcentralsim.Options) *bench {
	b := &bench{now: start}
	o.Now, o.JWT = func() time.Time { return b.now }, "jwt"
	b.Carrier = ringcentralsim.NewCarrier(o)
	b.token = b.grant()
	return b
}

func (b *bench) ask(method, target, body string) *httptest.ResponseRecorder {
	req, res := httptest.NewRequest(method, target, strings.NewReader(body)), httptest.NewRecorder()
	req.Header.Set("Authorization", "Bearer "+b.token)
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	b.ServeHTTP(res, req)
	return res
}

func (b *bench) grant() string {
	var reply struct {
		Token string `json:"access_token"`
	}
	_ = json.NewDecoder(b.ask(http.MethodPost, "/restapi/oauth/token", "grant_type=urn:ietf:params:oauth:grant-type:jwt-bearer&assertion=jwt").Body).Decode(&reply)
	return reply.Token
}

func serve(t *testing.T, hook http.HandlerFunc) string {
	server := httptest.NewServer(hook)
	t.Cleanup(server.Close)
	return server.URL
}

// hangUp is a call of five notifications, that many minutes after start.
func hangUp(minute int) sim.Call {
	return sim.Call{ID: fmt.Sprint("s-", minute), Line: "+12025550100", Start: start.Add(time.Duration(minute) * time.Minute), Menu: 8 * time.Second, Outcome: call.Menu}
}

func TestHandshakeIsJudged(t *testing.T) {
	echo := func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Validation-Token", r.Header.Get("Validation-Token"))
	}
	for want, hook := range map[string]http.HandlerFunc{
		`"Active"`: echo,
		"SUB-520":  func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Type", "application/json") },
		"SUB-521":  func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"SUB-525": func(w http.ResponseWriter, r *http.Request) {
			echo(w, r)
			w.Header().Set("Set-Cookie", strings.Repeat("c", 1000))
		},
	} {
		limit := time.Minute
		if want == "SUB-521" {
			limit = time.Millisecond
		}
		res := open(ringcentralsim.Options{ReplyLimit: limit}).ask(http.MethodPost, "/restapi/v1.0/subscription", fmt.Sprintf(
			`{"eventFilters":["/restapi/v1.0/account/~/telephony/sessions"],"deliveryMode":{"transportType":"WebHook","address":%q}}`, serve(t, hook)))
		if !strings.Contains(res.Body.String(), want) {
			t.Errorf("want %s, got %s", want, res.Body)
		}
	}
}

func TestOnlyALiveSubscriptionIsDeliveredTo(t *testing.T) {
	// Calls come each minute for 40 minutes, and those of the first 15 are refused.
	for name, test := range map[string]struct {
		options  ringcentralsim.Options
		accepted int32
	}{
		"BlacklistedForGood": {ringcentralsim.Options{}, 0},
		"BlacklistLifts":     {ringcentralsim.Options{BlacklistLifts: 15 * time.Minute}, 15 * 5},
		"Expires":            {ringcentralsim.Options{BlacklistAfter: time.Hour, LongestGrant: 20 * time.Minute}, 5 * 5},
	} {
		var accepted atomic.Int32
		var up atomic.Bool
		test.options.Token, test.options.ReplyLimit = "token", time.Minute
		test.options.URL = serve(t, func(w http.ResponseWriter, r *http.Request) {
			if !up.Load() || r.Header.Get("Verification-Token") != "token" {
				w.WriteHeader(http.StatusNotFound)
				return
			}
			accepted.Add(1)
		})
		b := open(test.options)
		for minute := range 40 {
			b.Place(hangUp(minute))
			up.Store(minute >= 15)
			b.now = hangUp(minute).End()
			b.Deliver(t.Context())
		}
		if accepted.Load() != test.accepted {
			t.Errorf("%s: %d accepted, want %d", name, accepted.Load(), test.accepted)
		}
	}
}

func TestARequestDuringThePenaltyRestartsIt(t *testing.T) {
	b := open(ringcentralsim.Options{})
	for range 10 {
		b.ask(http.MethodGet, callLog, "")
	}
	for _, step := range []struct{ seconds, status int }{{0, 429}, {59, 429}, {59, 429}, {60, 200}} {
		b.now = b.now.Add(time.Duration(step.seconds) * time.Second)
		if res := b.ask(http.MethodGet, callLog, ""); res.Code != step.status || (res.Header().Get("Retry-After") == "60") != (step.status == 429) {
			t.Fatalf("%+v: got %d with %v", step, res.Code, res.Header())
		}
	}
	if b.Breaches() != 3 {
		t.Errorf("%d breaches", b.Breaches())
	}
}

func TestTokensDie(t *testing.T) {
	for code, kill := range map[string]func(*bench){
		"OAU-128": func(b *bench) { b.now = b.now.Add(time.Hour) },
		"OAU-213": func(b *bench) {
			for range 5 {
				b.now = b.now.Add(time.Minute)
				b.grant()
			}
		},
	} {
		b := open(ringcentralsim.Options{})
		kill(b)
		if res := b.ask(http.MethodGet, callLog, ""); res.Code != http.StatusUnauthorized || !strings.Contains(res.Body.String(), code) {
			t.Errorf("want %s, got %d %s", code, res.Code, res.Body)
		}
	}
}

func TestListsFollowTheClock(t *testing.T) {
	b := open(ringcentralsim.Options{})
	b.Place(hangUp(0))
	for _, step := range []struct {
		second         int
		active, logged string
	}{{4, `[]`, `[]`}, {5, "In Progress", `[]`}, {27, "Accepted", `[]`}, {28, "Accepted", "Accepted"}, {129, `[]`, "Accepted"}} {
		b.now = start.Add(time.Duration(step.second) * time.Second)
		active, logged := b.ask(http.MethodGet, "/restapi/v1.0/account/~/active-calls", "").Body.String(), b.ask(http.MethodGet, callLog, "").Body.String()
		if !strings.Contains(active, step.active) || !strings.Contains(logged, step.logged) {
			t.Errorf("%+v:\n%s%s", step, active, logged)
		}
	}
}
