package vault

import (
	"context"
	"fmt"
	"time"

	"callvault/internal/store"
)

// Replay picks stored events to run through the parser again.
type Replay struct {
	SourceID int32     // 0 for every source
	Since    time.Time // by receipt; zero for all time
	DeadOnly bool
}

// Short statements keep a replay of years from holding back the queue's cleanup.
const replayStep = 20_000

// Queue puts the chosen events into the bulk lane with fresh attempts, and
// returns how many. Events that are waiting anyway are left alone.
func (r Replay) Queue(ctx context.Context, q *store.Queries, now time.Time) (int64, error) {
	newest, err := q.EventNewestID(ctx)
	if err != nil {
		return 0, fmt.Errorf("find the newest event: %w", err)
	}
	var total int64
	for after := int64(0); after < newest; after += replayStep {
		n, err := q.EventReplay(ctx, store.EventReplayParams{
			AfterID: after, UpToID: min(after+replayStep, newest),
			SourceID: r.SourceID, Since: r.Since, DeadOnly: r.DeadOnly, Now: now,
		})
		if err != nil {
			return total, fmt.Errorf("queue events for replay: %w", err)
		}
		total += n
	}
	return total, nil
}
