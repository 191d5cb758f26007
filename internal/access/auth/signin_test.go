package auth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func (b *browser) failSignIn(email string, times int) {
	b.f.t.Helper()
	for range times {
		b.f.want(b.signIn(email, "not the password"), ErrWrongPassword)
	}
}

func (f *fixture) wantThrottled(err error) time.Duration {
	f.t.Helper()
	throttled, ok := errors.AsType[*ThrottledError](err)
	if !ok {
		f.t.Fatalf("got %v, want the attempt to be throttled", err)
	}
	return throttled.RetryAfter
}

func TestAnUnknownUserIsTreatedLikeAKnownOne(t *testing.T) {
	f := newFixture(t)
	for _, email := range []string{ann, "nobody@example.org", "\x00\xff"} {
		b := f.browser("192.0.2.1")
		b.failSignIn(email, perGuesser.burst)
		f.wantThrottled(b.signIn(email, password))
	}
	const bob = "bob@example.org" // Ann's hash is the fixture's cheap one.
	f.must(NewAccounts(f.pool, f.now).AddUser(t.Context(), bob, password, Staff, allSites))
	user, err := f.sessions.userOrDecoy(t.Context(), bob)
	f.must(err)
	if cost := func(hash string) string { return strings.Split(hash, "$")[3] }; cost(user.PasswordHash) != cost(decoyHash) {
		t.Errorf("the decoy costs %s and a real hash %s", cost(decoyHash), cost(user.PasswordHash))
	}
}

func TestOneAddressLocksOnlyItselfOutOfOneAccount(t *testing.T) {
	f := newFixture(t)
	f.must(f.AddUser(t.Context(), "bob@example.org", password, Staff, allSites))
	stranger := f.browser("192.0.2.66")
	stranger.failSignIn(ann, perGuesser.burst)
	wait := f.wantThrottled(stranger.signIn(strings.ToUpper(ann), password))

	f.must(f.browser("192.0.2.1").signIn(ann, password))
	f.must(f.browser("192.0.2.66").signIn("bob@example.org", password))

	f.advance(wait - time.Second)
	f.wantThrottled(stranger.signIn(ann, password))
	f.advance(time.Second)
	f.must(stranger.signIn(ann, password))
}

func TestManyAddressesCannotLockOutAKnownBrowser(t *testing.T) {
	f := newFixture(t)
	desk := f.signedIn()
	for i := range perAccount.burst {
		f.browser("198.51.100."+strconv.Itoa(i)).failSignIn(ann, 1)
	}
	newcomer := f.browser("192.0.2.2")
	f.wantThrottled(newcomer.signIn(ann, password))
	for name := range desk.cookies {
		newcomer.cookies[name] = &http.Cookie{Name: name, Value: "made.up"}
	}
	f.wantThrottled(newcomer.signIn(ann, password))

	f.must(desk.signIn(ann, password))
	desk.failSignIn(ann, perGuesser.burst)
	f.wantThrottled(desk.signIn(ann, password))
}

func TestOneAddressCannotTryEveryAccount(t *testing.T) {
	f := newFixture(t)
	desk := f.signedIn()
	stranger := f.browser(desk.address)
	for i := range perAddress.burst {
		stranger.failSignIn(fmt.Sprintf("user%d@example.org", i), 1)
	}
	f.wantThrottled(stranger.signIn("one-more@example.org", password))
	f.must(desk.signIn(ann, password))
}

func TestAttemptsSentTogether(t *testing.T) {
	f := newFixture(t)
	checked := func(password string) int {
		var n atomic.Int32
		var attempts sync.WaitGroup
		for range 2 * perGuesser.burst {
			attempts.Go(func() {
				if _, throttled := errors.AsType[*ThrottledError](f.browser("192.0.2.1").signIn(ann, password)); !throttled {
					n.Add(1)
				}
			})
		}
		attempts.Wait()
		return int(n.Load())
	}
	if n := checked(password); n != 2*perGuesser.burst {
		t.Errorf("only %d right passwords were checked; successes must not count", n)
	}
	if n, most := checked("not the password"), perGuesser.burst+hashSlots-1; n > most {
		t.Errorf("%d guesses were checked, want at most %d", n, most)
	}
}

func TestHashingWaitsForASlot(t *testing.T) {
	h := newHasher()
	for range hashSlots {
		h.slots.TryAcquire(1)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := h.hash(ctx, password); !errors.Is(err, ErrBusy) {
		t.Errorf("got %v, want ErrBusy", err)
	}
}

func TestADamagedHashMatchesNothing(t *testing.T) {
	for _, stored := range []string{"", password, "$argon2id$v=19$m=8,t=0,p=0$AAAA$AAAA", "$argon2id$v=19$m=8,t=1,p=1$AAAA$"} {
		if passwordMatches(stored, password) || passwordMatches(stored, "") {
			t.Errorf("%q matched", stored)
		}
	}
}

func TestFailedSignInsAreCountedAcrossInstances(t *testing.T) {
	f := newFixture(t)
	guesser := f.browser("192.0.2.66")
	for range perGuesser.burst {
		guesser.failSignIn(ann, 1)
		f.sessions = NewSessions(NewAccounts(f.pool, f.now), false)
	}
	if wait := f.wantThrottled(guesser.signIn(ann, password)); wait != perGuesser.every {
		t.Errorf("the wait is %v", wait)
	}

	f.advance(failureHorizon)
	f.browser("192.0.2.67").failSignIn("bob@example.org", 1)
	if n := f.count("SELECT count(*) FROM sign_in_failures"); n != 3 {
		t.Errorf("%d counts are kept, want only the latest guess's three", n)
	}
}

func TestFailuresUnderALeaptClockLockNobodyOut(t *testing.T) {
	f := newFixture(t)
	desk := f.browser("192.0.2.1")
	f.advance(365 * day)
	desk.failSignIn(ann, perGuesser.burst)
	f.advance(-365 * day)
	desk.failSignIn(ann, perGuesser.burst)
	if wait := f.wantThrottled(desk.signIn(ann, password)); wait != perGuesser.every {
		t.Errorf("the wait is %v", wait)
	}
}

func TestClientNetwork(t *testing.T) {
	for _, c := range []struct{ peer, forwarded, want string }{
		{"192.0.2.1:1", "198.51.100.1", "192.0.2.1"},
		{"127.0.0.1:1", "", "127.0.0.1"},
		{"127.0.0.1:1", "nonsense", "127.0.0.1"},
		{"127.0.0.1:1", "203.0.113.9, 198.51.100.1", "198.51.100.1"},
		{"[::ffff:192.0.2.1]:1", "", "192.0.2.1"},
		{"[2001:db8::1:2]:1", "", "2001:db8::/64"},
	} {
		r := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/login", nil)
		r.RemoteAddr = c.peer
		r.Header.Set("X-Forwarded-For", c.forwarded)
		if got := clientNetwork(r); got != c.want {
			t.Errorf("%s forwarding %q: got %s, want %s", c.peer, c.forwarded, got, c.want)
		}
	}
}
