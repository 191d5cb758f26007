package worker

import (
	"context"
	"errors"
	"fmt"

	"callvault/internal/ingest/ingestdb"
	"callvault/internal/ingest/overlap"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
	"callvault/internal/vault"
)

// refoldInTime is refold for a worker, which has events to get back to.
func (w *Workers) refoldInTime(ctx context.Context) (worked bool, err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), w.workTime())
	defer cancel()
	return w.refold(ctx)
}

// refold rewrites a batch of the calls whose site may have changed. After one
// that ran out of time, batches start again from one call and double.
func (w *Workers) refold(ctx context.Context) (worked bool, err error) {
	if left, err := ingestdb.New(w.Pool).RefoldsLeft(ctx); err != nil || !left {
		return false, err
	}
	size := vault.ClaimEvents - w.refoldCut.Load()
	err = w.withJoiner(ctx, func(q postgres.Querier, directory *practice.Directory, joins *joiner) error {
		ids, err := ingestdb.New(q).RefoldsTake(ctx, size)
		if err != nil {
			return fmt.Errorf("take calls to place again: %w", err)
		}
		worked = len(ids) > 0
		return foldAgain(ctx, q, directory, joins, ids, nil)
	})
	switch {
	case !worked && err == nil:
		return w.checkOverlap(ctx)
	case worked && err == nil:
		w.refoldCut.Store(max(vault.ClaimEvents-2*size, 0))
		w.Changed()
	case worked && errors.Is(ctx.Err(), context.DeadlineExceeded) && size > 1:
		w.refoldCut.Store(vault.ClaimEvents - 1)
		return true, nil
	}
	return worked, err
}

// checkOverlap matches one period's imported rows with providers' calls. What changes is left to refold.
func (w *Workers) checkOverlap(ctx context.Context) (worked bool, err error) {
	err = w.withSettings(ctx, func(q postgres.Querier, directory *practice.Directory) (err error) {
		worked, err = overlap.Check(ctx, q, directory)
		return err
	})
	return worked, err
}
