// Package worker turns stored events into call records: claim, parse, fold, write.
package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/practice"
	"callvault/internal/privacy"
	"callvault/internal/provider"
	"callvault/internal/store"
	"callvault/internal/vault"
	"callvault/internal/wake"
)

// pollEvery bounds the delay of a retry, and of an event whose wake-up was lost.
const pollEvery = 500 * time.Millisecond

// Workers is what every worker of one process shares.
type Workers struct {
	Pool      *pgxpool.Pool
	Providers provider.Set
	Practice  *practice.Cache
	Erased    *privacy.Guard
	Stored    wake.Signal // raised when there may be new events
	Changed   func()      // called after calls were written
	Now       func() time.Time
	Log       *slog.Logger
}

// Run works with n workers until ctx ends, and lets each finish what it holds.
func (w *Workers) Run(ctx context.Context, n int) {
	var all sync.WaitGroup
	for i := range n {
		// Bulk work gets one worker, so an import can never occupy them all.
		all.Go(func() { w.loop(ctx, i == 0) })
	}
	all.Wait()
}

func (w *Workers) loop(ctx context.Context, takesBulk bool) {
	failing := false
	for ctx.Err() == nil {
		worked, err := w.Step(ctx, vault.Live)
		if err == nil && !worked && takesBulk {
			worked, err = w.Step(ctx, vault.Bulk)
		}
		if err != nil && !failing && ctx.Err() == nil {
			w.Log.Error("workers are held up", "error", err)
		}
		if failing = err != nil; failing {
			wake.Pause(ctx, pollEvery)
		} else if !worked {
			w.Stored.Wait(ctx, pollEvery)
		}
	}
}

// DrainBulk works until every bulk event has been tried. Commands use it, so
// that they take effect with no server running.
func (w *Workers) DrainBulk(ctx context.Context) error {
	step := func(ctx context.Context) (bool, error) { return w.Step(ctx, vault.Bulk) }
	return drain(ctx, step, store.New(w.Pool).PendingBulkUntried)
}

// DrainRefolds works until every call has the site that the present mapping gives it.
func (w *Workers) DrainRefolds(ctx context.Context) error {
	return drain(ctx, w.refold, store.New(w.Pool).RefoldsLeft)
}

func drain(ctx context.Context, step, anyLeft func(context.Context) (bool, error)) error {
	for {
		worked, err := step(ctx)
		if err != nil {
			return err
		}
		if worked {
			continue
		}
		// A server's workers may still hold the last of it.
		left, err := anyLeft(ctx)
		if err != nil {
			return fmt.Errorf("look for unfinished work: %w", err)
		}
		if !left || !wake.Pause(ctx, 50*time.Millisecond) {
			return ctx.Err()
		}
	}
}

// Step does one batch from a lane, and reports whether there was any.
func (w *Workers) Step(ctx context.Context, lane vault.Lane) (bool, error) {
	if err := ctx.Err(); err != nil {
		return false, err
	}
	// A batch that was claimed is seen through even at shutdown, within its lease.
	batchCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), vault.Lease)
	defer cancel()

	if lane == vault.Bulk {
		if worked, err := w.refold(batchCtx); worked || err != nil {
			return worked, err
		}
	}
	claims, err := vault.Take(batchCtx, store.New(w.Pool), lane, w.Now())
	if err != nil || len(claims) == 0 {
		return false, err
	}
	if lane == vault.Live && len(claims) == vault.ClaimEvents {
		w.Stored.Raise() // There is more than one worker's share.
	}
	jobs := make([]job, len(claims))
	for i, claim := range claims {
		jobs[i] = w.parse(claim)
	}
	if unsettled, err := w.settle(batchCtx, jobs); err != nil {
		w.release(ctx, unsettled)
		return true, err
	}
	return true, nil
}

// settle writes a batch. If an event is to blame for a failure, the events go
// one by one, so that it costs the others nothing. On any other failure it
// returns the jobs that are still unsettled.
func (w *Workers) settle(ctx context.Context, jobs []job) ([]job, error) {
	err := w.write(ctx, jobs)
	if err == nil {
		return nil, nil
	}
	if !blamesEvents(err) {
		return jobs, err
	}
	if len(jobs) == 1 {
		if err := w.screenFailed(ctx, jobs[0]); err != nil && !blamesEvents(err) {
			return jobs, err
		}
		if _, err := vault.Fail(ctx, store.New(w.Pool), jobs[0].claim, err, w.Now()); err != nil {
			return jobs, err
		}
		return nil, nil
	}
	for i := range jobs {
		if _, err := w.settle(ctx, jobs[i:i+1]); err != nil {
			return jobs[i:], err
		}
	}
	return nil, nil
}

func blamesEvents(err error) bool {
	_, folding := errors.AsType[foldError](err)
	return folding || store.IsDataFault(err)
}

// release hands jobs back however long the database is away, since an outage must cost no attempt.
func (w *Workers) release(ctx context.Context, jobs []job) {
	claims := make([]vault.Claim, len(jobs))
	for i, j := range jobs {
		claims[i] = j.claim
	}
	for {
		tryCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
		err := vault.Release(tryCtx, store.New(w.Pool), claims, w.Now())
		cancel()
		if err == nil || !wake.Pause(ctx, pollEvery) {
			return
		}
	}
}
