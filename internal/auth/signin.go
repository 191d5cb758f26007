package auth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"callvault/internal/store"
)

// One address runs out of guesses at an account long before the account does,
// so it cannot lock the owner out elsewhere.
var (
	perGuesser = allowance{burst: 10, every: time.Minute} // one address or known browser, at one account
	perAccount = allowance{burst: 30, every: 30 * time.Second}
	perAddress = allowance{burst: 60, every: 10 * time.Second}
)

// ErrWrongPassword covers an unknown user too, so as not to tell who has an account.
var ErrWrongPassword = errors.New("wrong e-mail address or password")

// ThrottledError refuses a sign-in, unchecked, because too many have failed.
type ThrottledError struct {
	RetryAfter time.Duration
}

func (e *ThrottledError) Error() string { return "too many failed sign-ins" }

// SignIn checks a password and starts a new session. A refusal is
// ErrWrongPassword, ErrBusy or a *ThrottledError.
func (s *Sessions) SignIn(w http.ResponseWriter, r *http.Request, email, password string) error {
	ctx := r.Context()
	user, err := s.userOrDecoy(ctx, email)
	if err != nil {
		return err
	}
	meters := s.meters(r, user)
	if err := s.throttle(meters); err != nil {
		return err
	}
	err = s.accounts.hasher.do(ctx, func() error {
		// Guesses sent together all pass the first check before any has failed.
		if err := s.throttle(meters); err != nil {
			return err
		}
		if !passwordMatches(user.PasswordHash, password) {
			s.failures.fail(s.accounts.now(), meters)
			return ErrWrongPassword
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := s.start(w, r, user); err != nil {
		return err
	}
	s.markBrowser(w, user)
	return nil
}

// userOrDecoy makes an unknown address take the same path as a known one.
func (s *Sessions) userOrDecoy(ctx context.Context, typed string) (store.User, error) {
	email, _ := cleanEmail(typed) // A malformed one becomes empty, which no user has.
	user, err := s.accounts.queries.UserByEmail(ctx, email)
	if errors.Is(err, pgx.ErrNoRows) {
		return store.User{Email: email, PasswordHash: decoyHash}, nil
	}
	if err != nil {
		return store.User{}, fmt.Errorf("look up a user: %w", err)
	}
	return user, nil
}

// meters picks the counts that an attempt falls under. A browser that has
// signed in to the account before has its own, which no stranger can use up.
func (s *Sessions) meters(r *http.Request, user store.User) []meter {
	if mark, ok := browserMark(r, user); ok {
		return []meter{newMeter(perGuesser, "browser "+mark)}
	}
	address := clientNetwork(r)
	return []meter{
		newMeter(perGuesser, "guesser "+address+" "+user.Email),
		newMeter(perAccount, "account "+user.Email),
		newMeter(perAddress, "address "+address),
	}
}

func (s *Sessions) throttle(meters []meter) error {
	if wait := s.failures.wait(s.accounts.now(), meters); wait > 0 {
		return &ThrottledError{RetryAfter: wait}
	}
	return nil
}

// clientNetwork names where a request came from. Only a proxy on this machine
// is believed about that, and only the entry that it appended itself.
func clientNetwork(r *http.Request) string {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	address := peer.Addr().Unmap()
	if address.IsLoopback() {
		hops := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
		if last, err := netip.ParseAddr(strings.TrimSpace(hops[strings.LastIndex(hops, ",")+1:])); err == nil {
			address = last.Unmap()
		}
	}
	if address.Is6() {
		// One subscriber holds a whole /64.
		return netip.PrefixFrom(address, 64).Masked().String()
	}
	return address.String()
}
