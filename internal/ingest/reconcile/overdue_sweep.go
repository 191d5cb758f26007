package reconcile

import (
	"context"
	"errors"
	"fmt"
	"time"

	"callvault/internal/ingest/ingestdb"
)

const (
	// sweepLongest is several times what a deep sweep of sixty sites takes under the slowest rate limit.
	sweepLongest = 2 * time.Hour
	// stuckFailures is what a sweep that never ends counts as: more than trust puts down to a bad minute.
	stuckFailures = 100
)

var errSweepOverdue = errors.New("a sweep has been running for over two hours")

// watchSweep reports a sweep that goes on and on. It is left to run, since a long catch-up may yet finish.
func (a *sourceRunner) watchSweep(ctx context.Context) (time.Duration, error) {
	began := a.sweepBegan.Load()
	if began == nil || a.Now().Sub(*began) <= sweepLongest {
		return time.Minute, nil
	}
	if err := a.recordSweepResult(ctx, errSweepOverdue, *began, stuckFailures); err != nil {
		return time.Minute, fmt.Errorf("report a sweep that does not end: %w", err)
	}
	return time.Minute, nil
}

func (a *sourceRunner) recordSweepResult(ctx context.Context, result error, began time.Time, failures int32) error {
	return ingestdb.New(a.q).SweepResult(ctx, ingestdb.SweepResultParams{SourceID: a.source.ID, Error: errorText(result), Now: began, MoreFailures: failures})
}
