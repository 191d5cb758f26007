package auth

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"
	"time"
	"unicode"
	"unicode/utf8"

	"callvault/internal/platform/refusal"

	"golang.org/x/crypto/argon2"
	"golang.org/x/sync/semaphore"
)

// A password's length, in characters.
const (
	PasswordMin = 8
	PasswordMax = 256
)

// Each hash records its own cost, so these can rise without resetting passwords.
const (
	hashMemoryKiB = 19 * 1024
	hashPasses    = 2
	hashLanes     = 1
	hashBytes     = 32
	saltBytes     = 16

	hashCostFormat = "m=%d,t=%d,p=%d"
	hashQueueWait  = 10 * time.Second
	cheapMemoryKiB = 8 // the least that argon2 takes
)

// ErrBusy means that too many passwords are waiting to be checked.
var ErrBusy = errors.New("too many sign-ins at once")

// decoyHash matches no password. An unknown user is checked against it, so that
// the time taken does not tell who has an account.
var decoyHash = encodeHash(hashMemoryKiB, make([]byte, saltBytes), make([]byte, hashBytes))

// hasher rations password hashing, which is costly by design and which any
// stranger can ask for. At least half the processors stay free for webhooks.
type hasher struct {
	slots *semaphore.Weighted
	cheap atomic.Bool
}

var hashSlots = min(max(runtime.GOMAXPROCS(0)/2, 1), 4)

func newHasher() *hasher { return &hasher{slots: semaphore.NewWeighted(int64(hashSlots))} }

// HashCheaply makes the passwords that these accounts store from now on quick to check, and so quick
// to guess. It is for tests, which would otherwise spend a fifth of their time on signing in.
func (a *Accounts) HashCheaply() { a.hasher.cheap.Store(true) }

// do runs work once a slot is free.
func (h *hasher) do(ctx context.Context, work func() error) error {
	ctx, cancel := context.WithTimeout(ctx, hashQueueWait)
	defer cancel()
	if h.slots.Acquire(ctx, 1) != nil {
		return ErrBusy
	}
	defer h.slots.Release(1)
	return work()
}

// hash checks a new password and returns the form in which it is stored.
func (h *hasher) hash(ctx context.Context, password string) (string, error) {
	if n := utf8.RuneCountInString(password); n < PasswordMin || n > PasswordMax {
		return "", refusal.Invalid("the password has %d characters; choose one with %d to %d", n, PasswordMin, PasswordMax)
	}
	if !isPlainText(password) {
		return "", refusal.Invalid("the password holds characters that the sign-in form cannot take; use one line of ordinary text")
	}
	salt := make([]byte, saltBytes)
	_, _ = rand.Read(salt) // It never fails.
	memoryKiB := uint32(hashMemoryKiB)
	if h.cheap.Load() {
		memoryKiB = cheapMemoryKiB
	}
	var key []byte
	err := h.do(ctx, func() error {
		key = argon2.IDKey([]byte(password), salt, hashPasses, memoryKiB, hashLanes, hashBytes)
		return nil
	})
	if err != nil {
		return "", err
	}
	return encodeHash(memoryKiB, salt, key), nil
}

// encodeHash writes the PHC string format, which other argon2 tools read.
func encodeHash(memoryKiB uint32, salt, key []byte) string {
	return fmt.Sprintf("$argon2id$v=%d$"+hashCostFormat+"$%s$%s", argon2.Version, memoryKiB, hashPasses, hashLanes,
		base64.RawStdEncoding.EncodeToString(salt), base64.RawStdEncoding.EncodeToString(key))
}

// passwordMatches must run in one of the hasher's slots. A damaged hash matches nothing.
func passwordMatches(stored, password string) bool {
	parts := strings.Split(stored, "$")
	if len(parts) != 6 || parts[1] != "argon2id" {
		return false
	}
	var memory, passes uint32
	var lanes uint8
	if _, err := fmt.Sscanf(parts[3], hashCostFormat, &memory, &passes, &lanes); err != nil || passes == 0 || lanes == 0 {
		return false
	}
	salt, saltErr := base64.RawStdEncoding.DecodeString(parts[4])
	want, keyErr := base64.RawStdEncoding.DecodeString(parts[5])
	if saltErr != nil || keyErr != nil {
		return false
	}
	got := argon2.IDKey([]byte(password), salt, passes, memory, lanes, hashBytes)
	return subtle.ConstantTimeCompare(got, want) == 1
}

func isPlainText(s string) bool {
	return utf8.ValidString(s) && !strings.ContainsFunc(s, unicode.IsControl)
}
