// Package worker turns stored events into call records: claim, parse, fold, write.
package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/ingest/ingestdb"
	"callvault/internal/ingest/privacy"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/wake"
	"callvault/internal/practice"
	"callvault/internal/provider"
	"callvault/internal/vault"
)

const (
	// pollEvery bounds the delay of a retry, and of an event whose wake-up was lost.
	pollEvery = 500 * time.Millisecond
	// handBackTime is for one try at giving up a claim.
	handBackTime = 2 * time.Second
)

// Workers is what every worker of one process shares.
type Workers struct {
	Pool      *pgxpool.Pool
	Providers provider.Set
	Practice  *practice.Cache
	Erased    *privacy.Guard
	Stored    wake.Signal     // raised when there may be new events
	Changed   func()          // called after calls were written
	SelfTest  *vault.SelfTest // nil in a command
	Now       func() time.Time
	Log       *slog.Logger
	// WorkTime is how long one batch may take. Zero means WorkTimeDefault.
	WorkTime time.Duration
	// Batch is how many events a worker takes at a time. Zero means vault.ClaimEvents.
	Batch int32

	pace      claimPace
	full      fullCalls
	watches   atomic.Pointer[watchesAt]
	refoldCut atomic.Int32 // how many calls fewer than usual the next refold takes
}

func (w *Workers) workTime() time.Duration { return cmp.Or(w.WorkTime, WorkTimeDefault) }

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
		var worked bool
		var err error
		turn, mine := w.pace.take(time.Now())
		if mine {
			worked, err = w.Step(ctx, vault.Live)
		}
		if err == nil {
			w.SelfTest.Work(ctx, w.Pool)
		}
		if err == nil && !worked && takesBulk {
			worked, err = w.Step(ctx, vault.Bulk)
		}
		if err != nil && !failing && ctx.Err() == nil {
			w.Log.Error("workers are held up", "error", err)
		}
		switch failing = err != nil; {
		case failing:
			wake.Pause(ctx, pollEvery)
		case worked:
		case mine:
			w.Stored.Wait(ctx, pollEvery)
		default:
			wake.Pause(ctx, time.Until(turn))
		}
	}
}

// DrainBulk works until every bulk event has been tried. Commands use it, so
// that they take effect with no server running.
func (w *Workers) DrainBulk(ctx context.Context) error {
	step := func(ctx context.Context) (bool, error) { return w.Step(ctx, vault.Bulk) }
	return drain(ctx, step, ingestdb.New(w.Pool).PendingBulkUntried)
}

// DrainRefolds works until every call has the site that the present mapping gives it.
func (w *Workers) DrainRefolds(ctx context.Context) error {
	return drain(ctx, w.refold, ingestdb.New(w.Pool).RefoldsLeft)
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
	if lane == vault.Bulk {
		if worked, err := w.refoldInTime(ctx); worked || err != nil {
			return worked, err
		}
	}
	// A batch that was claimed is seen through even at shutdown, within its lease.
	batchCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), w.workTime())
	defer cancel()

	most := cmp.Or(w.Batch, vault.ClaimEvents)
	claims, err := vault.TakeUpTo(batchCtx, w.Pool, lane, w.Now(), most)
	if lane == vault.Live {
		w.pace.note(len(claims), int(most))
	}
	if err != nil || len(claims) == 0 {
		return false, err
	}
	var check *overrunCheck
	if claims[0].Alone {
		check = w.startOverrunCheck(batchCtx)
	}
	if lane == vault.Live && (len(claims) == int(most) || claims[0].Alone) {
		w.Stored.Raise() // There is more than one worker's share.
	}
	settled := 0
	jobs, err := w.parseAll(batchCtx, claims)
	if err == nil {
		check.noteParsed()
		settled, err = w.settle(batchCtx, jobs, check)
	}
	switch {
	case err == nil:
	case batchCtx.Err() != nil:
		w.settleOverrun(ctx, claims[settled:], check)
	default:
		w.release(ctx, claims[settled:], vault.Release)
		return true, err
	}
	return true, nil
}

// settle writes a batch. If an event is to blame for a failure, the events go
// one by one, so that it costs the others nothing. On any other failure it
// returns how many of the jobs were settled before it.
func (w *Workers) settle(ctx context.Context, jobs []job, check *overrunCheck) (int, error) {
	if len(jobs) == 1 {
		return 0, w.settleOne(ctx, jobs[0], check)
	}
	if countCalls(jobs) <= provider.MaxCalls {
		if err := w.write(ctx, jobs, check); !blamesEvents(err) {
			return 0, err
		}
	}
	for i, j := range jobs {
		if err := w.settleOne(ctx, j, check); err != nil {
			return i, err
		}
	}
	return 0, nil
}

func (w *Workers) settleOne(ctx context.Context, j job, check *overrunCheck) error {
	cause := w.write(ctx, []job{j}, check)
	if !blamesEvents(cause) {
		return cause
	}
	if err := w.scrubFailed(ctx, j); err != nil && !blamesEvents(err) {
		return err
	}
	_, err := vault.Fail(ctx, w.Pool, j.claim, cause, w.Now())
	return err
}

// countCalls is the most locks that writing the jobs together could take.
func countCalls(jobs []job) (n int) {
	for _, j := range jobs {
		n += len(j.Facts)
	}
	return n
}

func blamesEvents(err error) bool {
	_, folding := errors.AsType[foldError](err)
	return folding || postgres.IsDataFault(err)
}

// release hands claims back however long the database is away, since an outage must cost no attempt.
func (w *Workers) release(ctx context.Context, claims []vault.Claim, how func(context.Context, postgres.Querier, []vault.Claim, time.Time) error) {
	for {
		tryCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), handBackTime)
		err := how(tryCtx, w.Pool, claims, w.Now())
		cancel()
		if err == nil || !wake.Pause(ctx, pollEvery) {
			return
		}
	}
}
