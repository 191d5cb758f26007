package vault

import (
	"context"
	"fmt"
	"math"
	"time"

	"callvault/internal/platform/postgres"
	"callvault/internal/vault/vaultdb"
)

// spanWidth is how many ids share a span, and so about the most events that a
// search by time reads in vain at each of its ends.
const spanWidth = 2000

// IDRange is the event ids above AfterID, up to UpToID.
type IDRange struct{ AfterID, UpToID int64 }

// NoteSpans records when the events since the last span were received. Searches
// are right without it, only slower, and any number of instances may run it.
func NoteSpans(ctx context.Context, q postgres.Querier) error {
	for {
		added, err := vaultdb.New(q).EventSpanAdd(ctx, spanWidth)
		if err != nil {
			return fmt.Errorf("note when events were received: %w", err)
		}
		if added == 0 {
			return nil
		}
	}
}

// idRangesWithin returns, lowest first, the ids among which are all events
// received in a period. Ids follow time only roughly: a spool can be drained days late.
func idRangesWithin(ctx context.Context, q postgres.Querier, since, until time.Time) ([]IDRange, error) {
	if since.IsZero() && until.IsZero() {
		return []IDRange{{0, math.MaxInt64}}, nil
	}
	spans, err := vaultdb.New(q).EventSpansWithin(ctx, vaultdb.EventSpansWithinParams{Since: since, Until: orForever(until)})
	if err != nil {
		return nil, fmt.Errorf("find the events of a period: %w", err)
	}
	var ranges []IDRange
	for _, span := range spans {
		if last := len(ranges) - 1; last >= 0 && ranges[last].UpToID == span.AfterID {
			ranges[last].UpToID = span.UpToID
		} else {
			ranges = append(ranges, IDRange(span))
		}
	}
	return ranges, nil
}

func orForever(until time.Time) time.Time {
	if until.IsZero() {
		return time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	return until
}
