package trust

import (
	"context"
	"errors"
	"fmt"
	"time"

	"callvault/internal/insight/insightdb"
	"callvault/internal/platform/postgres"
)

const (
	// A time up to this far ahead may be a lease, or another instance's honest clock.
	futureAfter = time.Minute
	// Sweeps made by a leapt clock read the wrong days, and nothing says for how long.
	sweepAgain = 7 * 24 * time.Hour
)

// past returns t, or the zero time if only a clock that had leapt could have written it.
func past(t, now time.Time) time.Time {
	if t.After(now.Add(futureAfter)) {
		return time.Time{}
	}
	return t
}

// ForgetFuture takes out of the database the times that a leapt clock left
// there, unless the verdict doubts this instance's own clock.
func ForgetFuture(ctx context.Context, q postgres.Querier, v Verdict, now time.Time) error {
	if ahead := v.Machine.ClockAhead; ahead == nil || ahead.Abs() > ClockTolerance || v.ClockLeap != 0 {
		return nil
	}
	future := now.Add(futureAfter)
	err := errors.Join(
		insightdb.New(q).FutureTimesForget(ctx, insightdb.FutureTimesForgetParams{Now: now, Future: future, SweptTo: now.Add(-sweepAgain)}),
		insightdb.New(q).PendingForgetFuture(ctx, insightdb.PendingForgetFutureParams{Now: now, Future: future}),
	)
	if err != nil {
		return fmt.Errorf("forget times that are in the future: %w", err)
	}
	return nil
}
