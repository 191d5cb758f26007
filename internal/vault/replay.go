package vault

import (
	"context"
	"fmt"
	"slices"
	"time"

	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/vault/vaultdb"
)

// Replay picks stored events to run through the parser again. A zero field sets no bound.
type Replay struct {
	SourceID     int32     // with every other source that has had its name
	Since, Until time.Time // by receipt; Until itself is left out
	DeadOnly     bool
}

const (
	// BatchEvents is the most events in one Batch.
	BatchEvents = 1000
	// batchIDs keeps each statement short where few events match, so that a replay
	// of years never holds back the queue's cleanup.
	batchIDs = 20_000
)

// Check refuses a period in which no event could be.
func (r Replay) Check() error {
	if !r.Until.IsZero() && !r.Until.After(r.Since) {
		return refusal.Invalid("give a time that is later than “from”").InField("until").WithCommand("give an --until that is after --since")
	}
	return nil
}

// Extent returns the ids among which the chosen events are now. What arrives later is not part of the replay.
func (r Replay) Extent(ctx context.Context, q postgres.Querier) (IDRange, error) {
	if err := r.Check(); err != nil {
		return IDRange{}, err
	}
	newest, err := vaultdb.New(q).EventNewestID(ctx)
	if err != nil {
		return IDRange{}, fmt.Errorf("find the newest event: %w", err)
	}
	ranges, err := idRangesWithin(ctx, q, r.Since, r.Until)
	if len(ranges) == 0 {
		return IDRange{}, err
	}
	return IDRange{ranges[0].AfterID, min(ranges[len(ranges)-1].UpToID, newest)}, nil
}

// Batch is the next few events of a replay. It may have none before the end.
type Batch struct {
	IDs       []int64
	Pruned    int64 // passed over, having no bytes left to read
	ReachedID int64 // the next batch begins after it
}

// Next returns the first of the chosen events within a range of ids.
func (r Replay) Next(ctx context.Context, q postgres.Querier, in IDRange) (Batch, error) {
	chosen := vaultdb.EventsToReplayParams{
		SourceID: r.SourceID, Since: r.Since, Until: orForever(r.Until), AfterID: in.AfterID, UpToID: in.UpToID, MaxRows: BatchEvents,
	}
	var found []vaultdb.EventsToReplayRow
	var err error
	if r.DeadOnly {
		var ids []int64
		ids, err = vaultdb.New(q).EventsToRetry(ctx, vaultdb.EventsToRetryParams(chosen))
		for _, id := range ids {
			found = append(found, vaultdb.EventsToReplayRow{ID: id})
		}
	} else {
		chosen.UpToID = min(in.UpToID, in.AfterID+batchIDs)
		found, err = vaultdb.New(q).EventsToReplay(ctx, chosen)
	}
	if err != nil {
		return Batch{}, fmt.Errorf("find events to replay: %w", err)
	}
	b := Batch{ReachedID: chosen.UpToID}
	if len(found) == BatchEvents {
		b.ReachedID = found[BatchEvents-1].ID
	}
	for _, event := range found {
		if event.Pruned {
			b.Pruned++
		} else {
			b.IDs = append(b.IDs, event.ID)
		}
	}
	return b, nil
}

// Requeue puts events into the bulk lane with fresh attempts, and returns
// which. Those that are pruned, or waiting anyway, are left alone.
func (r Replay) Requeue(ctx context.Context, q postgres.Querier, ids []int64, now time.Time) ([]int64, error) {
	queued, err := vaultdb.New(q).EventRequeue(ctx, vaultdb.EventRequeueParams{Ids: ids, DeadOnly: r.DeadOnly, Now: now})
	if err != nil {
		return nil, fmt.Errorf("queue events for replay: %w", err)
	}
	return queued, nil
}

// Queue requeues all the chosen events at once, and returns how many. That
// suits the dead, which are in the queue already; package replay paces the rest.
func (r Replay) Queue(ctx context.Context, q postgres.Querier, now time.Time) (total int64, err error) {
	left, err := r.Extent(ctx, q)
	if err != nil {
		return 0, err
	}
	for left.AfterID < left.UpToID {
		batch, err := r.Next(ctx, q, left)
		if err != nil {
			return total, err
		}
		queued, err := r.Requeue(ctx, q, batch.IDs, now)
		if err != nil {
			return total, err
		}
		total, left.AfterID = total+int64(len(queued)), batch.ReachedID
	}
	return total, nil
}

// Preview shows visit those of the events that the replay would hand to a
// worker, as the worker would get them. It claims nothing.
func (r Replay) Preview(ctx context.Context, q postgres.Querier, ids []int64, visit func(Claim)) error {
	for left := slices.Sorted(slices.Values(ids)); len(left) > 0; {
		rows, err := vaultdb.New(q).EventsForDryRun(ctx, vaultdb.EventsForDryRunParams{
			Ids: left, SourceID: r.SourceID, Since: r.Since, Until: orForever(r.Until), DeadOnly: r.DeadOnly, MaxBytes: claimBytes,
		})
		if err != nil {
			return fmt.Errorf("read events for a dry run: %w", err)
		}
		var size int
		for _, row := range rows {
			size += len(row.Body)
			visit(Claim{
				Event:    storedEvent(row.ID, row.SourceID, row.SourceName, row.EventKey, row.Origin, row.ReceivedAt, row.Head, row.Body),
				Provider: row.Provider, Lane: Bulk, Attempt: 1,
			})
		}
		if size < claimBytes {
			break
		}
		left = slices.DeleteFunc(left, func(id int64) bool { return id <= rows[len(rows)-1].ID })
	}
	return nil
}
