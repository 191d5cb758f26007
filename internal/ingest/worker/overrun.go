package worker

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"callvault/internal/ingest/ingestdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/vault"
)

const (
	// WorkTimeDefault leaves time to hand events back before their lease offers them to another worker.
	WorkTimeDefault = vault.Lease - time.Second

	samples = 10
)

// overrunCheck finds out whose fault it is when an event on its own runs out of
// time. A frozen or locked database looks just the same to the worker, and must
// cost no attempt, so the check looks from another connection as the work goes on.
// A nil overrunCheck looks at nothing and blames nobody.
type overrunCheck struct {
	parsed  atomic.Bool
	backend atomic.Int32 // PostgreSQL's process for the event's transaction
	spent   atomic.Int32 // the samples at which the time was going into the event itself
}

// startOverrunCheck samples until ctx ends.
func (w *Workers) startOverrunCheck(ctx context.Context) *overrunCheck {
	k, every := &overrunCheck{}, w.workTime()/samples
	go func() {
		tick := time.NewTicker(every)
		defer tick.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-tick.C:
				if !k.parsed.Load() || w.unhindered(ctx, k.backend.Load(), every/2) {
					k.spent.Add(1)
				}
			}
		}
	}()
	return k
}

// unhindered is false of a database that does not say so promptly.
func (w *Workers) unhindered(ctx context.Context, backend int32, patience time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	free, err := ingestdb.New(w.Pool).BackendUnhindered(ctx, backend)
	return err == nil && free
}

func (k *overrunCheck) noteParsed() {
	if k != nil {
		k.parsed.Store(true)
	}
}

func (k *overrunCheck) noteBackend(ctx context.Context, q postgres.Querier) error {
	if k == nil {
		return nil
	}
	backend, err := ingestdb.New(q).BackendID(ctx)
	if err != nil {
		return fmt.Errorf("name the connection: %w", err)
	}
	k.backend.Store(backend)
	return nil
}

func (k *overrunCheck) blamesEvent() bool { return k != nil && k.spent.Load() > samples/2 }

// settleOverrun deals with claims whose time ran out. Unless one is known to be
// at fault, they get their attempt back and will be claimed one at a time.
func (w *Workers) settleOverrun(ctx context.Context, claims []vault.Claim, check *overrunCheck) {
	if !check.blamesEvent() || w.failSlow(ctx, claims[0]) != nil {
		w.Log.Warn("events ran out of time, and will be tried one by one", "events", len(claims))
		w.release(ctx, claims, vault.ReleaseAlone)
	}
}

func (w *Workers) failSlow(ctx context.Context, claim vault.Claim) error {
	try := func(step func(context.Context) error) error {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), handBackTime)
		defer cancel()
		return step(ctx)
	}
	// The scrubber may be what is slow, and that must not keep the event from being parked.
	if err := try(func(ctx context.Context) error { return w.scrubFailed(ctx, job{claim: claim}) }); err != nil {
		w.Log.Warn("a slow event could not be searched for erased callers", "event", claim.ID, "error", err)
	}
	return try(func(ctx context.Context) error {
		cause := fmt.Errorf("even on its own it took more than %g s, which is the limit", w.workTime().Seconds())
		return vault.FailSlow(ctx, w.Pool, claim, cause, w.Now())
	})
}

// untilDone returns what work does, or gives up on it when ctx ends. A parser or
// a fold cannot be interrupted, so work must change nothing that others read.
func untilDone[T any](ctx context.Context, work func() (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	done := make(chan result, 1)
	go func() {
		value, err := work()
		done <- result{value, err}
	}()
	select {
	case r := <-done:
		return r.value, r.err
	case <-ctx.Done():
		var none T
		return none, ctx.Err()
	}
}
