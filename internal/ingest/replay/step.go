package replay

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"callvault/internal/ingest/ingestdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/wake"
	"callvault/internal/vault"
)

const (
	pollEvery = 50 * time.Millisecond
	// stepLimit keeps a frozen database from holding a run for good.
	stepLimit = time.Minute
)

// errNotNow undoes a step that another instance has taken, or that must wait.
var errNotNow = errors.New("the step cannot be taken now")

// Work moves the runs on, oldest first, until none is unfinished.
func (r *Runner) Work(ctx context.Context) error {
	for {
		began := time.Now()
		worked, err := r.StepOldest(ctx)
		if err != nil || !worked {
			return err
		}
		// Resting for as long as it worked leaves a small machine time for live events.
		if !wake.Pause(ctx, max(time.Since(began), pollEvery)) {
			return ctx.Err()
		}
	}
}

// StepOldest takes the oldest unfinished run a batch further if it can, and reports whether there is such a run.
func (r *Runner) StepOldest(ctx context.Context) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, stepLimit)
	defer cancel()
	unfinished, err := ingestdb.New(r.Workers.Pool).ReplaysUnfinished(ctx)
	if err != nil {
		return false, fmt.Errorf("look for replays: %w", err)
	}
	if len(unfinished) == 0 {
		return false, nil
	}
	return true, r.step(ctx, runOf(unfinished[0]))
}

// Finish sees one replay through, doing the workers' part too, so that a command needs no server.
func (r *Runner) Finish(ctx context.Context, run Run, progress func(Run)) (Run, error) {
	for !run.Ended() {
		if err := r.step(ctx, run); err != nil {
			return run, err
		}
		if err := r.Workers.DrainBulk(ctx); err != nil {
			return run, err
		}
		next, err := r.Get(ctx, run.ID)
		if err != nil {
			return run, err
		}
		if next.step == run.step {
			wake.Pause(ctx, pollEvery)
		}
		run = next
		progress(run)
	}
	return run, nil
}

func (r *Runner) step(ctx context.Context, run Run) error {
	step := r.queueBatch
	if run.DryRun {
		step = r.dryRunBatch
	}
	if err := step(ctx, run); err != nil && !errors.Is(err, errNotNow) {
		return fmt.Errorf("replay %d: %w", run.ID, err)
	}
	return nil
}

// queueBatch queues the next batch once the workers have tried the one before. So the
// queue stays as short as on any day, and a sweep or an import gets its turn.
func (r *Runner) queueBatch(ctx context.Context, run Run) error {
	defer r.Queued()
	work, err := ingestdb.New(r.Workers.Pool).EventsUnfinished(ctx, run.queued)
	if err != nil || work.Untried > 0 {
		return err
	}
	run.Events, run.Failed = run.Events+int64(len(run.queued)), run.Failed+work.Unfinished
	batch, err := run.Next(ctx, r.Workers.Pool, run.left())
	if err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, r.Workers.Pool, func(tx pgx.Tx) error {
		admitted, err := ingestdb.New(tx).ReplayAdmit(ctx)
		if err != nil {
			return err
		}
		if !admitted {
			return errNotNow
		}
		if run.queued, err = run.Requeue(ctx, tx, batch.IDs, r.Workers.Now()); err != nil {
			return err
		}
		return r.advance(ctx, tx, run, batch)
	})
}

// advance records a step, in the transaction that holds its effects.
func (r *Runner) advance(ctx context.Context, q postgres.Querier, run Run, batch vault.Batch) error {
	next := ingestdb.ReplayAdvanceParams{
		ID: run.ID, Step: run.step, ReachedID: batch.ReachedID, Queued: run.queued,
		Events: run.Events, Failed: run.Failed, Pruned: run.Pruned + batch.Pruned,
	}
	if batch.ReachedID >= run.extent.UpToID && len(run.queued) == 0 {
		next.EndedAt = new(r.Workers.Now())
	}
	advanced, err := ingestdb.New(q).ReplayAdvance(ctx, next)
	if err == nil && advanced == 0 {
		return errNotNow
	}
	return err
}
