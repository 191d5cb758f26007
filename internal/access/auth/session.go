package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/alexedwards/scs/v2"
	"github.com/jackc/pgx/v5"

	"callvault/internal/access/accessdb"
)

// SessionLifetime outlasts the longest day at a front desk, but not the night after it.
const SessionLifetime = 14 * time.Hour

// codeWait is how long after the password a code may come.
const codeWait = 10 * time.Minute

// What a session holds.
const (
	keyUser       = "user"
	keyGeneration = "generation"
	// keyAwaited stands in place of keyUser between the password and the code, and opens nothing.
	keyAwaited = "awaited"
)

// Sessions signs browsers in and out.
//
// A session's data is written once, at sign-in, and scs's LoadAndSave is not used. So
// no request or socket still running can write back a session that has ended.
type Sessions struct {
	// IdleLock is how long a session may go unused before it locks. Zero is for ever.
	IdleLock time.Duration
	Keys     Keys

	accounts *Accounts
	manager  *scs.SessionManager
}

// NewSessions returns sessions for the given accounts. With secure set, their
// cookies travel only over https.
func NewSessions(accounts *Accounts, secure bool) *Sessions {
	manager := scs.New()
	manager.Store = sessionStore{q: accounts.pool, now: accounts.now}
	manager.Cookie = scs.SessionCookie{
		Name: "callvault_session", Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: secure,
	}
	if secure {
		// Browsers then refuse this cookie from a neighbouring subdomain.
		manager.Cookie.Name = "__Host-" + manager.Cookie.Name
	}
	return &Sessions{accounts: accounts, manager: manager}
}

// ViewerEvenIfLocked returns the user whose cookie r carries even if the session has locked, or ErrAnonymous.
// With ErrTwoStepNeeded comes a viewer that has a name and no role.
func (s *Sessions) ViewerEvenIfLocked(ctx context.Context, r *http.Request) (v Viewer, locked bool, err error) {
	ctx, err = s.load(ctx, r)
	if err != nil {
		return Viewer{}, false, err
	}
	if !s.manager.Exists(ctx, keyUser) {
		return Viewer{}, false, ErrAnonymous
	}
	id := s.manager.GetInt32(ctx, keyUser)
	row, err := accessdb.New(s.accounts.pool).UserBySession(ctx, accessdb.UserBySessionParams{
		ID: id, Generation: s.manager.GetInt32(ctx, keyGeneration), TokenHash: hashToken(s.token(r)),
		Rescue: s.manager.GetBool(ctx, keyRescue), Now: s.accounts.now(),
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return Viewer{}, false, ErrAnonymous
	}
	if err != nil {
		return Viewer{}, false, fmt.Errorf("look up a session's user: %w", err)
	}
	if row.TwoStepNeeded && !s.manager.GetBool(ctx, keyRescue) {
		return Viewer{Name: row.Email}, false, ErrTwoStepNeeded
	}
	v = newViewer(row.Email, row.Role, row.AllSites, row.Sites, row.Regions)
	v.UserID, v.FullName = id, row.FullName
	if s.IdleLock == 0 {
		return v, false, nil
	}
	v.IdleLock, v.LocksIn = s.IdleLock, row.ActiveAt.Add(s.IdleLock).Sub(s.accounts.now())
	v.UseProof = s.manager.GetString(ctx, keyUseProof)
	return v, v.LocksIn <= 0, nil
}

// SignOut ends the session that r carries, if any.
func (s *Sessions) SignOut(w http.ResponseWriter, r *http.Request) error {
	// The cookie goes first, so a shared computer is signed out even while the database is down.
	s.manager.WriteSessionCookie(r.Context(), w, "", time.Time{})
	ctx, err := s.load(r.Context(), r)
	if err != nil || !s.manager.Exists(ctx, keyUser) {
		return err
	}
	if err := s.manager.Destroy(ctx); err != nil {
		return fmt.Errorf("end a session: %w", err)
	}
	return nil
}

func (s *Sessions) start(w http.ResponseWriter, r *http.Request, user accessdb.User, until time.Time) error {
	if err := accessdb.New(s.accounts.pool).UserSignedIn(r.Context(), accessdb.UserSignedInParams{ID: user.ID, Now: s.accounts.now()}); err != nil {
		return fmt.Errorf("note a sign-in: %w", err)
	}
	if err := s.write(w, r, keyUser, user, until); err != nil {
		return err
	}
	s.markBrowser(w, user)
	return nil
}

// write records the generation that was read together with the password's hash.
// If the password has changed since, the new session is void from the start.
func (s *Sessions) write(w http.ResponseWriter, r *http.Request, key string, user accessdb.User, until time.Time, marks ...string) error {
	// Rows are only added here, so clearing here keeps the table small without a timer.
	if err := accessdb.New(s.accounts.pool).SessionDeleteExpired(r.Context(), s.accounts.now()); err != nil {
		return fmt.Errorf("clear expired sessions: %w", err)
	}
	ctx, err := s.load(r.Context(), r)
	if err != nil {
		return err
	}
	if err := s.renew(ctx, user.ID); err != nil {
		return fmt.Errorf("renew a session: %w", err)
	}
	s.manager.SetDeadline(ctx, until)
	// A renewed session keeps its data, which may be someone else's.
	s.manager.Remove(ctx, keyUser)
	s.manager.Remove(ctx, keyAwaited)
	s.manager.Remove(ctx, keyRescue)
	for _, mark := range marks {
		s.manager.Put(ctx, mark, true)
	}
	s.manager.Put(ctx, key, user.ID)
	s.manager.Put(ctx, keyGeneration, user.Generation)
	s.manager.Put(ctx, keyUseProof, rand.Text())
	token, expiry, err := s.manager.Commit(ctx)
	if err != nil {
		return fmt.Errorf("start a session: %w", err)
	}
	s.manager.WriteSessionCookie(ctx, w, token, expiry)
	return nil
}

func (s *Sessions) token(r *http.Request) string {
	if cookie, err := r.Cookie(s.manager.Cookie.Name); err == nil {
		return cookie.Value
	}
	return ""
}

func (s *Sessions) load(ctx context.Context, r *http.Request) (context.Context, error) {
	ctx, err := s.manager.Load(ctx, s.token(r))
	if err != nil {
		return nil, fmt.Errorf("read a session: %w", err)
	}
	return ctx, nil
}
