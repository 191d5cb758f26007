package auth

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/jackc/pgx/v5"

	"callvault/internal/access/accessdb"
	"callvault/internal/platform/refusal"
	"callvault/internal/platform/secret"
)

// What people change about their own accounts. Each change asks for the password
// again, since a desk's browser is often left signed in, and may return SignIn's refusals.

// ChangePassword ends the user's sessions everywhere but in this browser.
func (s *Sessions) ChangePassword(w http.ResponseWriter, r *http.Request, email, current, password string) error {
	user, err := s.checkPassword(r, email, current)
	if err != nil {
		return err
	}
	hash, err := s.accounts.hasher.hash(r.Context(), password)
	if err != nil {
		return err
	}
	user, err = accessdb.New(s.accounts.pool).UserPasswordSet(r.Context(), accessdb.UserPasswordSetParams{ID: user.ID, Generation: user.Generation, PasswordHash: hash})
	if err != nil {
		return ownChangeError(err)
	}
	return s.resume(w, r, user)
}

// EnableTOTP makes the user's sign-in ask for a code, once a code has shown that their
// app holds the secret. It returns their recovery codes, which cannot be read again.
func (s *Sessions) EnableTOTP(w http.ResponseWriter, r *http.Request, email, password string, e Enrolment, code string) ([]string, error) {
	user, err := s.checkPassword(r, email, password)
	if err != nil {
		return nil, err
	}
	if user.TotpSealed != nil {
		return nil, refusal.Invalid("two-step sign-in is already on; you can move it to a new phone from your account")
	}
	return s.enrol(w, r, user, e, code, s.resume)
}

// enrol stores the authenticator, which ends the user's sessions, and has signIn give this browser a new one.
func (s *Sessions) enrol(w http.ResponseWriter, r *http.Request, user accessdb.User, e Enrolment, code string, signIn func(http.ResponseWriter, *http.Request, accessdb.User) error) ([]string, error) {
	step, ok := matchStep(e.Secret, code, s.accounts.now(), 0)
	if !ok {
		return nil, ErrWrongCode
	}
	key, err := s.sealingKey(r.Context())
	if err != nil {
		return nil, err
	}
	codes, hashes := newRecoveryCodes()
	user, err = accessdb.New(s.accounts.pool).UserTOTPSet(r.Context(), accessdb.UserTOTPSetParams{
		ID: user.ID, Generation: user.Generation, TotpSealed: key.Seal([]byte(e.Secret), secret.TOTP.Label(firstEmail(user))), TotpStep: step, RecoveryHashes: hashes,
	})
	if err != nil {
		return nil, ownChangeError(err)
	}
	return codes, signIn(w, r, user)
}

// DisableTOTP takes a code as well as the password, and is refused while the user's role requires it.
func (s *Sessions) DisableTOTP(w http.ResponseWriter, r *http.Request, email, password, code string) error {
	user, err := s.checkBoth(r, email, password, code)
	if err == nil {
		err = s.accounts.checkTwoStepOptional(r.Context(), Role(user.Role))
	}
	if err != nil {
		return err
	}
	return s.setTOTP(w, r, accessdb.UserTOTPSetParams{ID: user.ID, Generation: user.Generation, RecoveryHashes: [][]byte{}})
}

// RenewRecoveryCodes replaces all of the user's recovery codes.
func (s *Sessions) RenewRecoveryCodes(r *http.Request, email, password, code string) ([]string, error) {
	user, err := s.checkBoth(r, email, password, code)
	if err != nil {
		return nil, err
	}
	codes, hashes := newRecoveryCodes()
	_, err = accessdb.New(s.accounts.pool).UserRecoverySet(r.Context(), accessdb.UserRecoverySetParams{ID: user.ID, Generation: user.Generation, RecoveryHashes: hashes})
	if err != nil {
		return nil, ownChangeError(err)
	}
	return codes, nil
}

func (s *Sessions) checkBoth(r *http.Request, email, password, code string) (accessdb.User, error) {
	user, err := s.checkPassword(r, email, password)
	if err != nil {
		return user, err
	}
	if user.TotpSealed == nil {
		return user, refusal.Invalid("two-step sign-in is off")
	}
	return s.checkCode(r.Context(), user.ID, user.Generation, code)
}

func (s *Sessions) setTOTP(w http.ResponseWriter, r *http.Request, change accessdb.UserTOTPSetParams) error {
	user, err := accessdb.New(s.accounts.pool).UserTOTPSet(r.Context(), change)
	if err != nil {
		return ownChangeError(err)
	}
	return s.resume(w, r, user)
}

func ownChangeError(err error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return ErrAnonymous // Their sessions were ended meanwhile.
	}
	return fmt.Errorf("change an account: %w", err)
}
