package auth

// This file counts failed sign-ins in the database, so that a limit holds across instances and restarts.
// A count is only the time at which all of its failures will have been forgiven.

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"callvault/internal/access/accessdb"
)

const (
	// failureHorizon is further off than any count can get. One beyond it was written by a clock that had leapt.
	failureHorizon = time.Hour
	failureTimeout = 5 * time.Second
)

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

// throttle returns a *ThrottledError unless every count allows another attempt.
func (s *Sessions) throttle(ctx context.Context, counts []failureCount) error {
	now, keys := s.accounts.now(), make([][]byte, len(counts))
	for i := range counts {
		keys[i] = counts[i].key[:]
	}
	rows, err := accessdb.New(s.accounts.pool).SignInFailuresGet(ctx, accessdb.SignInFailuresGetParams{Keys: keys, Horizon: now.Add(failureHorizon)})
	if err != nil {
		return fmt.Errorf("read failed sign-ins: %w", err)
	}
	var longest time.Duration
	for _, row := range rows {
		i := slices.IndexFunc(counts, func(c failureCount) bool { return slices.Equal(c.key[:], row.Key) })
		longest = max(longest, counts[i].wait(now, row.ClearAt))
	}
	if longest > 0 {
		return &ThrottledError{RetryAfter: longest}
	}
	return nil
}

// countFailure adds one failure to every count, even if the guesser has hung up.
func (s *Sessions) countFailure(ctx context.Context, counts []failureCount) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), failureTimeout)
	defer cancel()
	now, q := s.accounts.now(), accessdb.New(s.accounts.pool)
	// Rows are only added here, so clearing here keeps the table small without a timer.
	if err := q.SignInFailuresForget(ctx, accessdb.SignInFailuresForgetParams{Now: now, Horizon: now.Add(failureHorizon)}); err != nil {
		return fmt.Errorf("forget failed sign-ins: %w", err)
	}
	for _, c := range counts {
		if err := q.SignInFailureAdd(ctx, accessdb.SignInFailureAddParams{Key: c.key[:], Now: now, Seconds: c.every.Seconds()}); err != nil {
			return fmt.Errorf("count a failed sign-in: %w", err)
		}
	}
	return nil
}
