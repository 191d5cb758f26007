package auth

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base32"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/pquerna/otp/totp"

	"callvault/internal/access/accessdb"
	"callvault/internal/platform/refusal"
	"callvault/internal/platform/secret"
)

const (
	totpPeriod      = 30 * time.Second
	totpSecretBytes = 20

	recoveryCodeCount = 10
	// recoveryCodeLength is 80 bits, too many to guess from a stolen hash.
	recoveryCodeLength = 16
)

// perCode is strict because a code has only six digits, and can be because only
// someone who has the password gets to try one. It is counted in the database.
var perCode = allowance{burst: 5, every: 5 * time.Minute}

var (
	// ErrCodeNeeded means that the password was right, and that GiveCode comes next.
	ErrCodeNeeded = errors.New("a code is needed")
	// ErrWrongCode covers a code that has been used too.
	ErrWrongCode = errors.New("wrong code")
	// ErrKeyLost means that the authenticator's secret cannot be decrypted. Recovery codes need no key.
	ErrKeyLost = errors.New("the authenticator's secret cannot be read")
)

// Keys is the key that encrypts authenticators' secrets.
type Keys struct {
	Keyring secret.Keyring
	// Make returns the key, and first makes it if no other secret needs an earlier one.
	Make func(context.Context) (secret.Key, error)
}

// Enrolment is what an authenticator app needs to make a user's codes.
type Enrolment struct {
	Secret string // base32, to be typed
	URL    string // to be scanned
}

// NewEnrolment carries on with the secret of an earlier one, or makes a secret if that is not one.
func NewEnrolment(email, earlier string) (Enrolment, error) {
	raw, err := base32.StdEncoding.DecodeString(earlier)
	if err != nil || len(raw) != totpSecretBytes {
		raw = nil
	}
	key, err := totp.Generate(totp.GenerateOpts{Issuer: "Callvault", AccountName: email, Secret: raw, SecretSize: totpSecretBytes})
	if err != nil {
		return Enrolment{}, fmt.Errorf("make an authenticator's secret: %w", err)
	}
	return Enrolment{Secret: key.Secret(), URL: key.URL()}, nil
}

// ResetTOTP turns a user's two-step sign-in off for them, and ends their sessions.
func (a *Accounts) ResetTOTP(ctx context.Context, email string) error {
	email, err := CleanEmail(email)
	if err != nil {
		return err
	}
	n, err := accessdb.New(a.pool).UserTOTPReset(ctx, email)
	if err != nil {
		return fmt.Errorf("turn off two-step sign-in for %s: %w", email, err)
	}
	if n == 0 {
		return noSuchUser(email)
	}
	return nil
}

// KeyLost reports whether the user has an authenticator whose codes cannot be checked.
func (s *Sessions) KeyLost(user Account) bool {
	_, err := s.openTOTP(user.firstEmail, user.totpSealed)
	return user.HasTOTP() && err != nil
}

// checkCode uses up a code from the app or a recovery code. The row's lock makes
// both "once" and the limit hold across instances.
func (s *Sessions) checkCode(ctx context.Context, id, generation int32, code string) (user accessdb.User, err error) {
	var refusal error
	err = pgx.BeginFunc(ctx, s.accounts.pool, func(tx pgx.Tx) error {
		if user, err = accessdb.New(tx).UserLockGeneration(ctx, accessdb.UserLockGenerationParams{ID: id, Generation: generation}); err != nil {
			return err
		}
		now := s.accounts.now()
		if wait := perCode.wait(now, user.CodesClearAt); wait > 0 {
			refusal = &ThrottledError{RetryAfter: wait}
			return nil
		}
		if refusal = s.spendCode(&user, code, now); errors.Is(refusal, ErrWrongCode) {
			user.CodesClearAt = perCode.afterFailure(now, user.CodesClearAt)
		}
		return accessdb.New(tx).UserCodeNote(ctx, accessdb.UserCodeNoteParams{
			ID: id, TotpStep: user.TotpStep, RecoveryHashes: user.RecoveryHashes, CodesClearAt: user.CodesClearAt,
		})
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return user, ErrAnonymous
	}
	if err != nil {
		return user, fmt.Errorf("check a code: %w", err)
	}
	return user, refusal
}

func (s *Sessions) spendCode(user *accessdb.User, code string, now time.Time) error {
	if code = cleanCode(code); len(code) == recoveryCodeLength {
		i := slices.IndexFunc(user.RecoveryHashes, func(hash []byte) bool { return bytes.Equal(hash, hashSecret(code)) })
		if i < 0 {
			return ErrWrongCode
		}
		user.RecoveryHashes = slices.Delete(user.RecoveryHashes, i, i+1)
		return nil
	}
	shared, err := s.openTOTP(firstEmail(*user), user.TotpSealed)
	if err != nil {
		return err
	}
	step, ok := matchStep(shared, code, now, user.TotpStep)
	if !ok {
		return ErrWrongCode
	}
	user.TotpStep = step
	return nil
}

// matchStep finds the step after `used` whose code this is. One step either way allows for slow typing and a phone's clock.
func matchStep(shared, code string, now time.Time, used int64) (int64, bool) {
	// Latest first: two steps can share a code, and it must not then work twice.
	for _, at := range []time.Time{now.Add(totpPeriod), now, now.Add(-totpPeriod)} {
		want, err := totp.GenerateCode(shared, at)
		step := at.Unix() / int64(totpPeriod/time.Second)
		if err == nil && step > used && subtle.ConstantTimeCompare([]byte(want), []byte(cleanCode(code))) == 1 {
			return step, true
		}
	}
	return 0, false
}

func (s *Sessions) openTOTP(email string, sealed []byte) (string, error) {
	key, err := s.Keys.Keyring.Key()
	if err != nil {
		return "", ErrKeyLost
	}
	shared, err := key.Open(sealed, secret.TOTP.Label(email))
	if err != nil {
		return "", ErrKeyLost
	}
	return string(shared), nil
}

func (s *Sessions) sealingKey(ctx context.Context) (secret.Key, error) {
	key, err := s.Keys.Make(ctx)
	if locked, ok := errors.AsType[*secret.LockedError](err); ok {
		return key, refusal.Invalid("%v; an administrator must put the key back, or give it up as lost under Settings, Sources", locked.Cause)
	}
	return key, err
}

func newRecoveryCodes() (codes []string, hashes [][]byte) {
	for range recoveryCodeCount {
		code := rand.Text()[:recoveryCodeLength]
		codes, hashes = append(codes, code[:4]+"-"+code[4:8]+"-"+code[8:12]+"-"+code[12:]), append(hashes, hashSecret(code))
	}
	return codes, hashes
}

func cleanCode(typed string) string {
	return strings.ToUpper(strings.Join(strings.Fields(strings.ReplaceAll(typed, "-", " ")), ""))
}
