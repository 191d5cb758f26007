package replay

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"callvault/internal/ingest/ingestdb"
	"callvault/internal/ingest/worker"
	"callvault/internal/platform/postgres"
	"callvault/internal/vault"
)

// finding is what a dry run knows of one call. A call is judged anew by every
// batch that bears on it, so the last of them has seen all the events that join it.
type finding struct {
	Difference
	newEvents []int64
}

// worthKeeping is false for nearly every call, which keeps a dry run of years small.
func (f finding) worthKeeping() bool { return f.Effect != "" || len(f.newEvents) > 0 }

// newEventsLookup finds what a dry run has found so far of some calls.
type newEventsLookup func(context.Context, postgres.Querier, []uuid.UUID) (worker.NewEvents, error)

// recordedNewEvents is the newEventsLookup of a recorded dry run.
func (run Run) recordedNewEvents(ctx context.Context, q postgres.Querier, ids []uuid.UUID) (worker.NewEvents, error) {
	rows, err := ingestdb.New(q).ReplayJoining(ctx, ingestdb.ReplayJoiningParams{ReplayID: run.ID, CallIds: ids})
	found := make(worker.NewEvents, len(rows))
	for _, row := range rows {
		found[row.CallID] = row.Joining
	}
	return found, err
}

// inSnapshot lends a dry run that the database would not let write.
func (r *Runner) inSnapshot(ctx context.Context, run Run, lookUp newEventsLookup, work func(worker.DryRun) error) error {
	readOnly := pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
	return pgx.BeginTxFunc(ctx, r.Workers.Pool, readOnly, func(tx pgx.Tx) error {
		return work(worker.DryRun{
			Workers: r.Workers, DB: tx, Replay: run.Replay, UpToID: run.extent.UpToID,
			Found: func(ctx context.Context, ids []uuid.UUID) (worker.NewEvents, error) { return lookUp(ctx, tx, ids) },
		})
	})
}

func (r *Runner) judge(ctx context.Context, dry worker.DryRun, calls worker.NewEvents) ([]finding, error) {
	predictions, err := dry.Predict(ctx, calls)
	if err != nil {
		return nil, err
	}
	findings := make([]finding, len(predictions))
	for i, p := range predictions {
		findings[i] = finding{differenceOf(p, r.Workers.Practice.Current()), calls[p.ID]}
	}
	return findings, nil
}

// judgeNext reads a dry run's next batch and adds it to the run's counts.
// lookUp brings in what earlier batches found of the same calls.
func (r *Runner) judgeNext(ctx context.Context, run *Run, lookUp newEventsLookup) (batch vault.Batch, findings []finding, err error) {
	err = r.inSnapshot(ctx, *run, lookUp, func(dry worker.DryRun) error {
		if batch, err = run.Next(ctx, dry.DB, run.left()); err != nil {
			return err
		}
		affected, err := dry.Affected(ctx, batch.IDs)
		if err != nil {
			return err
		}
		run.Events, run.Failed = run.Events+affected.Events, run.Failed+affected.Failed
		earlier, err := dry.Found(ctx, slices.Collect(maps.Keys(affected.Calls)))
		if err != nil {
			return err
		}
		for id, events := range earlier {
			affected.Calls[id] = append(affected.Calls[id], events...)
		}
		findings, err = r.judge(ctx, dry, affected.Calls)
		return err
	})
	return batch, findings, err
}

// dryRunBatch takes a recorded dry run one batch further.
func (r *Runner) dryRunBatch(ctx context.Context, run Run) error {
	batch, findings, err := r.judgeNext(ctx, &run, run.recordedNewEvents)
	if err != nil {
		return err
	}
	judged := ingestdb.ReplayCallsForgetParams{ReplayID: run.ID}
	for _, f := range findings {
		judged.CallIds = append(judged.CallIds, f.CallID)
	}
	return pgx.BeginFunc(ctx, r.Workers.Pool, func(tx pgx.Tx) error {
		if err := r.advance(ctx, tx, run, batch); err != nil {
			return err
		}
		if err := ingestdb.New(tx).ReplayCallsForget(ctx, judged); err != nil {
			return err
		}
		return ingestdb.New(tx).ReplayCallsAdd(ctx, findingRows(run.ID, findings))
	})
}

func findingRows(runID int64, findings []finding) ingestdb.ReplayCallsAddParams {
	rows := ingestdb.ReplayCallsAddParams{ReplayID: runID}
	for _, f := range findings {
		if !f.worthKeeping() {
			continue
		}
		joining := make([]string, len(f.newEvents))
		for i, id := range f.newEvents {
			joining[i] = strconv.FormatInt(id, 10)
		}
		rows.CallIds, rows.StartedAts = append(rows.CallIds, f.CallID), append(rows.StartedAts, f.StartedAt)
		rows.Effects, rows.Fields = append(rows.Effects, string(f.Effect)), append(rows.Fields, strings.Join(f.changedFields(), ","))
		rows.Joinings = append(rows.Joinings, strings.Join(joining, ","))
	}
	return rows
}

// DryRun makes a whole dry run in memory, writing nothing at all, and returns the calls that would differ.
func (r *Runner) DryRun(ctx context.Context, chosen vault.Replay, progress func(Run)) (Run, []Difference, error) {
	extent, err := chosen.Extent(ctx, r.Workers.Pool)
	if err != nil {
		return Run{}, nil, err
	}
	run := Run{Replay: chosen, DryRun: true, extent: extent, reachedID: extent.AfterID}
	found := map[uuid.UUID]finding{}
	for run.reachedID < extent.UpToID {
		batch, findings, err := r.judgeNext(ctx, &run, func(_ context.Context, _ postgres.Querier, ids []uuid.UUID) (worker.NewEvents, error) {
			earlier := make(worker.NewEvents, len(ids))
			for _, id := range ids {
				earlier[id] = found[id].newEvents
			}
			return earlier, nil
		})
		if err != nil {
			return run, nil, fmt.Errorf("dry run: %w", err)
		}
		for _, f := range findings {
			if found[f.CallID] = f; !f.worthKeeping() {
				delete(found, f.CallID)
			}
		}
		run.reachedID, run.Pruned = batch.ReachedID, run.Pruned+batch.Pruned
		progress(run)
	}
	differences := newestFirst(slices.Collect(maps.Values(found)))
	return run, slices.DeleteFunc(differences, func(d Difference) bool { return d.Effect == "" }), nil
}

func newestFirst(findings []finding) []Difference {
	differences := make([]Difference, len(findings))
	for i, f := range findings {
		differences[i] = f.Difference
	}
	slices.SortFunc(differences, func(a, b Difference) int {
		return cmp.Or(b.StartedAt.Compare(a.StartedAt), bytes.Compare(a.CallID[:], b.CallID[:]))
	})
	return differences
}

// Tally counts what a recorded dry run has found.
func (r *Runner) Tally(ctx context.Context, run Run) (Tally, error) {
	rows, err := ingestdb.New(r.Workers.Pool).ReplayCallsTally(ctx, run.ID)
	if err != nil {
		return Tally{}, fmt.Errorf("count what dry run %d found: %w", run.ID, err)
	}
	var t Tally
	for _, row := range rows {
		t.add(Effect(row.Effect), row.Fields, row.Calls)
	}
	return t, nil
}

// Differences returns a page of the calls that a recorded dry run found. Values
// are not stored, so they are worked out now, and a call that has been replayed since has no Effect.
func (r *Runner) Differences(ctx context.Context, run Run, skip, limit int32) (differences []Difference, err error) {
	err = r.inSnapshot(ctx, run, run.recordedNewEvents, func(dry worker.DryRun) error {
		rows, err := ingestdb.New(dry.DB).ReplayCallsPage(ctx, ingestdb.ReplayCallsPageParams{ReplayID: run.ID, Skip: skip, MaxRows: limit})
		if err != nil {
			return err
		}
		calls := worker.NewEvents{}
		for _, row := range rows {
			calls[row.CallID] = row.Joining
		}
		findings, err := r.judge(ctx, dry, calls)
		differences = newestFirst(findings)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("read what dry run %d found: %w", run.ID, err)
	}
	return differences, nil
}
