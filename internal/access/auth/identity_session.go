package auth

// This file starts the sessions of people who have no password.

import (
	"cmp"
	"errors"
	"net/http"

	"callvault/internal/access/accessdb"
)

// ErrEnrolmentNeeded means that a sign-in waits for a code from someone who has no authenticator. EnrolAwaited comes next.
var ErrEnrolmentNeeded = errors.New("an authenticator is needed")

// Confirmed is a user whom the identity provider has just vouched for.
type Confirmed struct {
	UserID, Generation int32
	// Present means that they signed in there just now, and were not merely remembered by this browser.
	Present   bool
	CodeGiven bool // on the way to the provider
	Unlocking bool // the browser has their locked session
}

// StartConfirmed starts a session, or returns ErrCodeNeeded or ErrEnrolmentNeeded. Where the provider
// cannot show that the person is present, a code has to: otherwise anyone at their desk could sign in.
func (s *Sessions) StartConfirmed(w http.ResponseWriter, r *http.Request, c Confirmed) error {
	user, err := s.userAt(r, c.UserID, c.Generation)
	switch {
	case err != nil:
		return err
	case c.CodeGiven:
		return s.startDay(w, r, user)
	case !c.Present && user.TotpSealed == nil:
		return cmp.Or(s.write(w, r, keyAwaited, user, s.accounts.now().Add(codeWait)), ErrEnrolmentNeeded)
	case c.Present && c.Unlocking:
		return s.resume(w, r, user)
	default:
		return s.passwordProved(w, r, user)
	}
}

func (s *Sessions) startDay(w http.ResponseWriter, r *http.Request, user accessdb.User) error {
	return s.start(w, r, user, s.accounts.now().Add(SessionLifetime))
}

func (s *Sessions) userAt(r *http.Request, id, generation int32) (accessdb.User, error) {
	user, err := accessdb.New(s.accounts.pool).UserLockGeneration(r.Context(), accessdb.UserLockGenerationParams{ID: id, Generation: generation})
	if err != nil {
		return user, ownChangeError(err)
	}
	return user, nil
}

// userUnder returns the user whom r's session holds under key, or ErrAnonymous.
func (s *Sessions) userUnder(r *http.Request, key string) (accessdb.User, error) {
	ctx, err := s.load(r.Context(), r)
	if err != nil {
		return accessdb.User{}, err
	}
	return s.userAt(r, s.manager.GetInt32(ctx, key), s.manager.GetInt32(ctx, keyGeneration))
}

func (s *Sessions) awaitedWithoutTOTP(r *http.Request) (accessdb.User, error) {
	user, err := s.userUnder(r, keyAwaited)
	if err == nil && user.TotpSealed != nil {
		return accessdb.User{}, ErrAnonymous
	}
	return user, err
}

// AwaitedEnrolment says whose sign-in returned ErrEnrolmentNeeded, or returns ErrAnonymous.
func (s *Sessions) AwaitedEnrolment(r *http.Request) (email string, err error) {
	user, err := s.awaitedWithoutTOTP(r)
	return user.Email, err
}

// EnrolAwaited ends a sign-in that returned ErrEnrolmentNeeded, and returns the recovery codes.
func (s *Sessions) EnrolAwaited(w http.ResponseWriter, r *http.Request, e Enrolment, code string) ([]string, error) {
	user, err := s.awaitedWithoutTOTP(r)
	if err != nil {
		return nil, err
	}
	return s.enrol(w, r, user, e, code, s.startDay)
}

// UnlockWithCode opens a locked session for someone whose provider cannot be made to ask again. It refuses as GiveCode does.
func (s *Sessions) UnlockWithCode(w http.ResponseWriter, r *http.Request, code string) error {
	user, err := s.userUnder(r, keyUser)
	if err == nil {
		user, err = s.checkCode(r.Context(), user.ID, user.Generation, code)
	}
	if err != nil {
		return err
	}
	return s.resume(w, r, user)
}

// ProvePassword checks a password, and the code of anyone who has an authenticator, and starts no session.
// It works while passwords are off, so that people can still move over.
func (s *Sessions) ProvePassword(r *http.Request, email, password, code string) (Proof, error) {
	user, err := s.checkPassword(r, email, password)
	if err == nil && user.TotpSealed != nil {
		user, err = s.checkCode(r.Context(), user.ID, user.Generation, code)
	}
	if err != nil {
		return Proof{}, err
	}
	return Proof{UserID: user.ID, Generation: user.Generation, CodeGiven: user.TotpSealed != nil}, nil
}

// ProveSession is the proof that r's session gives. The caller has checked that it is open.
func (s *Sessions) ProveSession(r *http.Request) (Proof, error) {
	user, err := s.userUnder(r, keyUser)
	return Proof{UserID: user.ID, Generation: user.Generation}, err
}
