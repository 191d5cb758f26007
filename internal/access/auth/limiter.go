package auth

import (
	"crypto/sha256"
	"sync"
	"time"
)

// limiterSize bounds the limiter's memory to a few megabytes.
const limiterSize = 50_000

// allowance is how many failures may come in a row, and how fast they are forgiven.
type allowance struct {
	burst int
	every time.Duration
}

// wait is how long until another attempt, if the failures so far are all forgiven at clearAt.
func (a allowance) wait(now, clearAt time.Time) time.Duration {
	return clearAt.Sub(now) - time.Duration(a.burst-1)*a.every
}

// afterFailure moves clearAt on by one failure.
func (a allowance) afterFailure(now, clearAt time.Time) time.Time {
	if clearAt.Before(now) {
		clearAt = now
	}
	return clearAt.Add(a.every)
}

// failureCount names one count of failures. The key is a hash so that a stranger
// cannot choose its size.
type failureCount struct {
	key [sha256.Size]byte
	allowance
}

func newFailureCount(a allowance, name string) failureCount {
	return failureCount{key: sha256.Sum256([]byte(name)), allowance: a}
}

// limiter counts failures. For each count it keeps only the time at which all
// of them will have been forgiven.
type limiter struct {
	size int

	mu      sync.Mutex
	clearAt map[[sha256.Size]byte]time.Time
}

func newLimiter(size int) *limiter {
	return &limiter{size: size, clearAt: make(map[[sha256.Size]byte]time.Time)}
}

// wait returns how long it is until every count allows another attempt.
func (l *limiter) wait(now time.Time, counts []failureCount) time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	var longest time.Duration
	for _, m := range counts {
		if at, ok := l.clearAt[m.key]; ok {
			longest = max(longest, m.wait(now, at))
		}
	}
	return longest
}

// fail counts one failure on every count.
func (l *limiter) fail(now time.Time, counts []failureCount) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, m := range counts {
		at, ok := l.clearAt[m.key]
		if !ok && len(l.clearAt) >= l.size {
			l.makeRoom(now)
		}
		l.clearAt[m.key] = m.afterFailure(now, at)
	}
}

// makeRoom drops what is forgiven, or else what is nearest to it, so a flood of
// new names cannot wipe the count of an account that is being guessed at.
func (l *limiter) makeRoom(now time.Time) {
	var nearest [sha256.Size]byte
	var nearestAt time.Time
	for key, at := range l.clearAt {
		if !at.After(now) {
			delete(l.clearAt, key)
		} else if nearestAt.IsZero() || at.Before(nearestAt) {
			nearest, nearestAt = key, at
		}
	}
	if len(l.clearAt) >= l.size {
		delete(l.clearAt, nearest)
	}
}
