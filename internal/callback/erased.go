package callback

import (
	"context"
	"fmt"
	"slices"
	"time"

	"callvault/internal/phone"
	"callvault/internal/store"
)

// erasureTimes gives when each alias was erased, and reads nothing unless one is among the callers.
func erasureTimes(ctx context.Context, q *store.Queries, misses []store.CallbackMissesRow) (map[string]time.Time, error) {
	times := map[string]time.Time{}
	if !slices.ContainsFunc(misses, func(m store.CallbackMissesRow) bool { return phone.IsAlias(m.FromNumber) }) {
		return times, nil
	}
	erasures, err := q.RemovalsErasures(ctx)
	if err != nil {
		return nil, fmt.Errorf("read erasures: %w", err)
	}
	for _, e := range erasures {
		times[e.Alias] = e.ErasedAt
	}
	return times, nil
}
