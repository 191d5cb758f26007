package auth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"callvault/internal/access/accessdb"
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

// SignIn checks a password and starts a new session, or returns ErrCodeNeeded.
// A refusal is ErrWrongPassword, ErrBusy, ErrPasswordsOff or a *ThrottledError.
func (s *Sessions) SignIn(w http.ResponseWriter, r *http.Request, email, password string) error {
	if err := s.accounts.checkPasswordsAllowed(r.Context()); err != nil {
		return err
	}
	user, err := s.checkPassword(r, email, password)
	if err != nil {
		return err
	}
	return s.passwordProved(w, r, user)
}

// Unlock is SignIn for the holder of a locked session, which has given its code already.
func (s *Sessions) Unlock(w http.ResponseWriter, r *http.Request, email, password string) error {
	user, err := s.checkPassword(r, email, password)
	if err != nil {
		return err
	}
	return s.resume(w, r, user)
}

// GiveCode ends a sign-in that returned ErrCodeNeeded, and says whose it is. A refusal is
// ErrWrongCode, ErrKeyLost, a *ThrottledError or, when no sign-in waits, ErrAnonymous.
func (s *Sessions) GiveCode(w http.ResponseWriter, r *http.Request, code string) (email string, err error) {
	ctx, err := s.load(r.Context(), r)
	if err != nil {
		return "", err
	}
	user, err := s.checkCode(r.Context(), s.manager.GetInt32(ctx, keyAwaited), s.manager.GetInt32(ctx, keyGeneration), code)
	if err != nil {
		return user.Email, err
	}
	return user.Email, s.start(w, r, user, s.accounts.now().Add(SessionLifetime))
}

func (s *Sessions) passwordProved(w http.ResponseWriter, r *http.Request, user accessdb.User) error {
	if user.TotpSealed == nil {
		return s.start(w, r, user, s.accounts.now().Add(SessionLifetime))
	}
	return cmp.Or(s.write(w, r, keyAwaited, user, s.accounts.now().Add(codeWait)), ErrCodeNeeded)
}

// resume gives a new session to someone who has one and has just given their password. With
// an authenticator it ends when the old one would have, so that no day goes without a code.
func (s *Sessions) resume(w http.ResponseWriter, r *http.Request, user accessdb.User) error {
	if user.TotpSealed == nil {
		return s.passwordProved(w, r, user)
	}
	ctx, err := s.load(r.Context(), r)
	if err != nil {
		return err
	}
	if s.manager.GetInt32(ctx, keyUser) != user.ID {
		return ErrAnonymous
	}
	return s.start(w, r, user, s.manager.Deadline(ctx))
}

// KnownEmail returns the address if it is a user's. Anything else that was typed
// may be a password or a caller's number, so it returns nothing.
func (s *Sessions) KnownEmail(ctx context.Context, typed string) string {
	if user, _ := s.userOrDecoy(ctx, typed); user.ID != 0 {
		return user.Email
	}
	return ""
}

func (s *Sessions) checkPassword(r *http.Request, email, password string) (accessdb.User, error) {
	ctx := r.Context()
	user, err := s.userOrDecoy(ctx, email)
	if err != nil {
		return user, err
	}
	counts := s.failureCounts(r, user)
	if err := s.throttle(ctx, counts); err != nil {
		return user, err
	}
	return user, s.accounts.hasher.do(ctx, func() error {
		// Guesses sent together all pass the first check before any has failed.
		if err := s.throttle(ctx, counts); err != nil {
			return err
		}
		if !passwordMatches(user.PasswordHash, password) {
			// A guess that could not be counted is not told that it was wrong.
			return cmp.Or(s.countFailure(ctx, counts), ErrWrongPassword)
		}
		return nil
	})
}

// userOrDecoy makes an unknown address take the same path as a known one.
func (s *Sessions) userOrDecoy(ctx context.Context, typed string) (accessdb.User, error) {
	email, _ := CleanEmail(typed) // A malformed one becomes empty, which no user has.
	user, err := accessdb.New(s.accounts.pool).UserByEmail(ctx, email)
	if errors.Is(err, pgx.ErrNoRows) {
		return accessdb.User{Email: email, PasswordHash: decoyHash}, nil
	}
	if err != nil {
		return accessdb.User{}, fmt.Errorf("look up a user: %w", err)
	}
	user.PasswordHash = cmp.Or(user.PasswordHash, decoyHash) // Someone who is only invited has none.
	return user, nil
}

// failureCounts picks the counts that an attempt falls under. A browser that has
// signed in to the account before has its own, which no stranger can use up.
func (s *Sessions) failureCounts(r *http.Request, user accessdb.User) []failureCount {
	// With the generation in the name, recovering an account clears its counts.
	account := fmt.Sprint(user.Email, " ", user.Generation)
	if mark, ok := browserMark(r, user); ok {
		return []failureCount{newFailureCount(perGuesser, "browser "+mark+" "+account)}
	}
	address := clientNetwork(r)
	return []failureCount{
		newFailureCount(perGuesser, "guesser "+address+" "+account),
		newFailureCount(perAccount, "account "+account),
		newFailureCount(perAddress, "address "+address),
	}
}

// ClientAddress is where a request came from. Only a proxy on this machine
// is believed about that, and only the entry that it appended itself.
func ClientAddress(r *http.Request) netip.Addr {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	address := peer.Addr().Unmap()
	if address.IsLoopback() {
		hops := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
		if last, err := netip.ParseAddr(strings.TrimSpace(hops[strings.LastIndex(hops, ",")+1:])); err == nil {
			address = last.Unmap()
		}
	}
	return address.WithZone("")
}

func clientNetwork(r *http.Request) string {
	address := ClientAddress(r)
	if address.Is6() {
		// One subscriber holds a whole /64.
		return netip.PrefixFrom(address, 64).Masked().String()
	}
	return address.String()
}
