// Package replay runs stored events through today's parser, a batch at a time,
// or shows what that would change. Its progress is in the database, so any
// instance can carry on with it.
package replay

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"callvault/internal/ingest/ingestdb"
	"callvault/internal/ingest/worker"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/vault"
)

const (
	// MaxUnfinished is how many runs may be under way or waiting their turn.
	MaxUnfinished = 5
	// Kept is how long a run stays listed after its end.
	Kept = 30 * 24 * time.Hour
)

// Why a run cannot be had or started.
var (
	ErrNoRun   = refusal.NotFound("no such replay")
	ErrTooMany = refusal.Conflict("%d replays are unfinished already", MaxUnfinished).WithCures(
		"wait for one to end, or open one below and stop it", "let the server finish them, or stop one on the page /vault/replay")
)

// Run is a replay or a dry run.
type Run struct {
	vault.Replay
	ID        int64
	DryRun    bool
	StartedAt time.Time
	StartedBy string
	EndedAt   time.Time // zero until it has finished or was stopped
	StoppedBy string

	Events int64 // read so far
	Failed int64 // of those, at their first try
	Pruned int64 // passed over

	extent    vault.IDRange
	reachedID int64
	step      int64
	queued    []int64
}

func runOf(row ingestdb.Replay) Run {
	return Run{
		Replay: vault.Replay{SourceID: row.SourceID, Since: row.Since, Until: row.Until, DeadOnly: row.DeadOnly},
		ID:     row.ID, DryRun: row.DryRun, StartedAt: row.StartedAt, StartedBy: row.StartedBy,
		EndedAt: postgres.OrZero(row.EndedAt), StoppedBy: row.StoppedBy, Events: row.Events, Failed: row.Failed, Pruned: row.Pruned,
		extent: vault.IDRange{AfterID: row.AfterID, UpToID: row.UpToID}, reachedID: row.ReachedID, step: row.Step, queued: row.Queued,
	}
}

// Ended reports whether it has finished or was stopped.
func (r Run) Ended() bool { return !r.EndedAt.IsZero() }

// Percent is how far it has come. It goes by ids, since counting the events first could take minutes.
func (r Run) Percent() int64 {
	if r.Ended() && r.StoppedBy == "" {
		return 100
	}
	passed := r.reachedID - int64(len(r.queued)) - r.extent.AfterID
	return min(100*passed/max(r.extent.UpToID-r.extent.AfterID, 1), 99)
}

func (r Run) left() vault.IDRange {
	return vault.IDRange{AfterID: r.reachedID, UpToID: r.extent.UpToID}
}

// Runner starts runs and moves them on.
type Runner struct {
	// Workers lends its pool, its clock and its parsers.
	Workers *worker.Workers
	// Queued is called while a batch waits for the workers.
	Queued func()
}

// Start records a run. Asking again for one that is unfinished, as by a double click, returns that one.
func (r *Runner) Start(ctx context.Context, chosen vault.Replay, dryRun bool, by string) (Run, error) {
	extent, err := chosen.Extent(ctx, r.Workers.Pool)
	if err != nil {
		return Run{}, err
	}
	var row ingestdb.Replay
	err = pgx.BeginFunc(ctx, r.Workers.Pool, func(tx pgx.Tx) error {
		if err := ingestdb.New(tx).ReplayLock(ctx); err != nil {
			return err
		}
		unfinished, err := ingestdb.New(tx).ReplaysUnfinished(ctx)
		if err != nil {
			return err
		}
		for _, row = range unfinished {
			if row.DryRun == dryRun && row.SourceID == chosen.SourceID && row.DeadOnly == chosen.DeadOnly &&
				row.Since.Equal(chosen.Since) && row.Until.Equal(chosen.Until) {
				return nil
			}
		}
		if len(unfinished) >= MaxUnfinished {
			return ErrTooMany
		}
		row, err = ingestdb.New(tx).ReplayAdd(ctx, ingestdb.ReplayAddParams{
			StartedAt: r.Workers.Now(), StartedBy: by, SourceID: chosen.SourceID, Since: chosen.Since, Until: chosen.Until,
			DeadOnly: chosen.DeadOnly, DryRun: dryRun, AfterID: extent.AfterID, UpToID: extent.UpToID,
		})
		return err
	})
	if err != nil {
		return Run{}, fmt.Errorf("start a replay: %w", err)
	}
	return runOf(row), nil
}

// Get returns a run as it stands.
func (r *Runner) Get(ctx context.Context, id int64) (Run, error) {
	row, err := ingestdb.New(r.Workers.Pool).ReplayGet(ctx, id)
	if errors.Is(err, pgx.ErrNoRows) {
		return Run{}, ErrNoRun
	}
	if err != nil {
		return Run{}, fmt.Errorf("read replay %d: %w", id, err)
	}
	return runOf(row), nil
}

// Recent lists the unfinished runs, and then the newest.
func (r *Runner) Recent(ctx context.Context, limit int32) ([]Run, error) {
	rows, err := ingestdb.New(r.Workers.Pool).ReplayList(ctx, limit)
	if err != nil {
		return nil, fmt.Errorf("list replays: %w", err)
	}
	runs := make([]Run, len(rows))
	for i, row := range rows {
		runs[i] = runOf(row)
	}
	return runs, nil
}

// Stop ends a run after the batch that the workers have. What it has replayed stays so.
func (r *Runner) Stop(ctx context.Context, id int64, by string) error {
	if err := ingestdb.New(r.Workers.Pool).ReplayStop(ctx, ingestdb.ReplayStopParams{ID: id, StoppedBy: by, Now: r.Workers.Now()}); err != nil {
		return fmt.Errorf("stop replay %d: %w", id, err)
	}
	return nil
}

// Prune forgets the runs that ended more than Kept ago.
func (r *Runner) Prune(ctx context.Context, now time.Time) error {
	return ingestdb.New(r.Workers.Pool).ReplaysPrune(ctx, now.Add(-Kept))
}
