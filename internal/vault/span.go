package vault

import (
	"context"
	"fmt"
	"math"
	"time"

	"callvault/internal/platform/store"
)

// spanWidth is how many ids share a span, and so about the most events that a
// search by time reads in vain at each of its ends.
const spanWidth = 2000

// Stretch is the event ids above AfterID, up to UpToID.
type Stretch struct{ AfterID, UpToID int64 }

// NoteSpans records when the events since the last span were received. Searches
// are right without it, only slower, and any number of instances may run it.
func NoteSpans(ctx context.Context, q *store.Queries) error {
	for {
		added, err := q.EventSpanAdd(ctx, spanWidth)
		if err != nil {
			return fmt.Errorf("note when events were received: %w", err)
		}
		if added == 0 {
			return nil
		}
	}
}

// stretchesWithin returns, lowest first, the ids among which are all events
// received in a period. Ids follow time only roughly: a spool can be drained days late.
func stretchesWithin(ctx context.Context, q *store.Queries, since, until time.Time) ([]Stretch, error) {
	if since.IsZero() && until.IsZero() {
		return []Stretch{{0, math.MaxInt64}}, nil
	}
	spans, err := q.EventSpansWithin(ctx, store.EventSpansWithinParams{Since: since, Until: orForever(until)})
	if err != nil {
		return nil, fmt.Errorf("find the events of a period: %w", err)
	}
	var stretches []Stretch
	for _, span := range spans {
		if last := len(stretches) - 1; last >= 0 && stretches[last].UpToID == span.AfterID {
			stretches[last].UpToID = span.UpToID
		} else {
			stretches = append(stretches, Stretch(span))
		}
	}
	return stretches, nil
}

func orForever(until time.Time) time.Time {
	if until.IsZero() {
		return time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	return until
}
