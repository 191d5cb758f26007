package ringcentral_test

import (
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"callvault/internal/provider"
	"callvault/internal/sim/ringcentralsim"
)

// keeper checks a subscription as the reconciler does, against a hook that answers only handshakes.
type keeper struct {
	*rig
	hook, secret string
	down         atomic.Bool
	known        provider.Subscription
}

func subscribed(t *testing.T, o ringcentralsim.Options) *keeper {
	t.Helper()
	k := &keeper{rig: connect(t, o), secret: "first"}
	hook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if !k.down.Load() {
			w.Header().Set("Validation-Token", r.Header.Get("Validation-Token"))
		}
	}))
	t.Cleanup(hook.Close)
	k.hook = hook.URL + "/hooks/ringcentral/main"
	if !o.NoCallControl {
		k.must(k.check())
	}
	return k
}

func (k *keeper) check() (err error) {
	k.clock.Advance(time.Minute)
	k.known, err = k.Account.(provider.Subscriber).Subscribe(k.t.Context(), k.hook, k.secret, k.known)
	return err
}

// mustBeAlone fails unless the known subscription is the only one, and healthy.
func (k *keeper) mustBeAlone() {
	k.t.Helper()
	all := k.carrier.Subscriptions()
	if len(all) != 1 || all[0].ID != k.known.ID || all[0].Blacklisted || all[0].Token != k.secret || !all[0].Expires.Equal(k.known.ExpiresAt) {
		k.t.Fatalf("we know %+v, and RingCentral has %+v", k.known, all)
	}
}

func TestSubscriptionIsRenewedByWhatWasGranted(t *testing.T) {
	k := subscribed(t, ringcentralsim.Options{}.Contrary())
	first := k.known.ID
	const checks = 60
	for range checks {
		k.must(k.check())
		k.mustBeAlone()
	}
	if renewals := k.carrier.Requests("Light") - checks - 1; k.known.ID != first || !k.known.LapsedAt.IsZero() || renewals != 7 {
		t.Errorf("%d renewals in an hour of 15-minute grants left %+v", renewals, k.known)
	}
}

func TestSubscriptionIsReplaced(t *testing.T) {
	for name, test := range map[string]struct {
		mishap func(*keeper)
		reason string
	}{
		"Blacklisted":   {func(k *keeper) { k.carrier.Blacklist() }, "blacklisted: I/O operation"},
		"Vanished":      {func(k *keeper) { k.carrier.DropSubscriptions() }, "it was deleted"},
		"Expired":       {func(k *keeper) { k.clock.Advance(8 * 24 * time.Hour) }, "expired"},
		"NewSecret":     {func(k *keeper) { k.secret = "second" }, ""},
		"ForgottenByUs": {func(k *keeper) { k.known = provider.Subscription{} }, ""},
	} {
		t.Run(name, func(t *testing.T) {
			k := subscribed(t, ringcentralsim.Options{})
			old := k.known.ID
			test.mishap(k)
			k.must(k.check())
			k.mustBeAlone()
			if k.known.ID == old || !strings.HasPrefix(k.known.LapseReason, test.reason) || k.known.LapsedAt.IsZero() != (test.reason == "") {
				t.Errorf("we know %+v", k.known)
			}
		})
	}
}

func TestBlacklistedSubscriptionStaysUntilThereIsAnother(t *testing.T) {
	k := subscribed(t, ringcentralsim.Options{MaxSubscriptions: 1})
	k.carrier.Blacklist()
	blacklisted := k.clock.Now()
	k.down.Store(true)
	for range 2 {
		err := k.check()
		if err == nil || !strings.Contains(err.Error(), "SUB-520") || k.known.ID != "" || !k.known.LapsedAt.Equal(blacklisted) || len(k.carrier.Subscriptions()) != 1 {
			t.Fatalf("we know %+v, with error %v", k.known, err)
		}
	}
	k.down.Store(false)
	k.must(k.check())
	k.mustBeAlone()
}

func TestSubscriptionSurvivesABadList(t *testing.T) {
	k := subscribed(t, ringcentralsim.Options{})
	before := k.known
	for status, fails := range map[int]bool{http.StatusOK: false, http.StatusInternalServerError: true} {
		k.answer("/subscription", status, `{"records":[]}`)
		if err := k.check(); (err != nil) != fails || k.known != before {
			t.Errorf("after an empty %d we know %+v, with error %v", status, k.known, err)
		}
	}
}

func TestOtherAddressesAreLeftAlone(t *testing.T) {
	k := subscribed(t, ringcentralsim.Options{})
	k.hook, k.known = k.hook+"/another", provider.Subscription{}
	k.must(k.check())
	if all := k.carrier.Subscriptions(); len(all) != 2 || all[1].ID != k.known.ID || all[1].Address != k.hook {
		t.Errorf("we know %+v, and RingCentral has %+v", k.known, all)
	}
}

// elsewhere is the keeper with all that it knows, at another public URL.
func (k *keeper) elsewhere() *keeper {
	return &keeper{rig: k.rig, hook: strings.Replace(k.hook, "/hooks/", "/elsewhere/hooks/", 1), secret: k.secret, known: k.known}
}

func TestARestoredCopyLeavesTheOriginalsSubscriptionAlone(t *testing.T) {
	for name, reachable := range map[string]bool{"Reachable": true, "Unreachable": false} {
		t.Run(name, func(t *testing.T) {
			original := subscribed(t, ringcentralsim.Options{})
			before, copied := original.carrier.Subscriptions()[0], original.elsewhere()
			original.down.Store(!reachable)
			original.clock.Advance(4 * 24 * time.Hour) // Its renewal is due.
			for range 3 {
				if err := copied.check(); (err == nil) != reachable || (copied.known.ID != "") != reachable || copied.known.ID == before.ID {
					t.Fatalf("the copy knows %+v, with error %v", copied.known, err)
				}
			}
			if after := original.carrier.Subscriptions()[0]; after.ID != before.ID || !after.Expires.Equal(before.Expires) {
				t.Errorf("the original's subscription was %+v, and is %+v", before, after)
			}
			original.must(original.check())
			if original.known.ID != before.ID || !original.known.LapsedAt.IsZero() {
				t.Errorf("the original knows %+v", original.known)
			}
		})
	}
}

func TestAfterAMoveTheOldSubscriptionRunsOut(t *testing.T) {
	k := subscribed(t, ringcentralsim.Options{}).elsewhere()
	for range 8 {
		k.must(k.check())
		k.clock.Advance(24 * time.Hour)
	}
	k.must(k.check())
	k.mustBeAlone()
	if got := k.carrier.Subscriptions()[0].Address; got != k.hook {
		t.Errorf("the subscription delivers to %s", got)
	}
}

func TestAtTheLimitTheOldAddressGivesWayOnlyOnceItIsBlacklisted(t *testing.T) {
	k := subscribed(t, ringcentralsim.Options{MaxSubscriptions: 1}).elsewhere()
	old := k.known.ID
	if err := k.check(); err == nil || k.known.ID != "" || k.carrier.Subscriptions()[0].ID != old {
		t.Fatalf("we know %+v, with error %v, and RingCentral has %+v", k.known, err, k.carrier.Subscriptions())
	}
	k.carrier.Blacklist()
	k.must(k.check())
	k.mustBeAlone()
}

func TestADisabledFilterIsAFailure(t *testing.T) {
	k := subscribed(t, ringcentralsim.Options{NoCallControl: true})
	if err := k.check(); err == nil || !strings.Contains(err.Error(), "CallControl") || k.known.ID != "" || len(k.carrier.Subscriptions()) > 0 {
		t.Errorf("we know %+v, with error %v", k.known, err)
	}
}

func TestAnUntrustedCertificateIsNamedWithItsCure(t *testing.T) {
	hook := httptest.NewUnstartedServer(nil)
	hook.Config.ErrorLog = log.New(t.Output(), "", 0)
	hook.StartTLS()
	defer hook.Close()
	k := &keeper{rig: connect(t, ringcentralsim.Options{}), hook: hook.URL + "/hooks/ringcentral/main", secret: "first"}
	if err := k.check(); err == nil || !strings.Contains(err.Error(), "SUB-524") || !strings.Contains(err.Error(), "intermediate certificates") {
		t.Errorf("got %v", err)
	}
}
