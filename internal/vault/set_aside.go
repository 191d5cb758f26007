package vault

import (
	"context"
	"errors"
	"fmt"

	"callvault/internal/platform/store"
)

// ErrNotDead refuses to set aside an event that was read, or may yet be.
var ErrNotDead = errors.New("only a dead event can be set aside")

// SetAside gives up on dead events. They stay dead and keep their bytes, but raise nothing
// until a replay takes them up again. It changes none unless all are dead, and returns how many it changed.
func SetAside(ctx context.Context, q *store.Queries, ids []int64) (int64, error) {
	for _, id := range ids {
		entry, err := Describe(ctx, q, id)
		if err != nil {
			return 0, fmt.Errorf("event %d: %w", id, err)
		}
		if entry.State != Dead {
			return 0, fmt.Errorf("event %d is %s, and %w", id, entry.State, ErrNotDead)
		}
	}
	return setAside(ctx, q, store.EventsSetAsideParams{Ids: ids})
}

// SetAsideAll is SetAside for all the dead events of a source, or of every source if sourceID is 0.
func SetAsideAll(ctx context.Context, q *store.Queries, sourceID int32) (int64, error) {
	return setAside(ctx, q, store.EventsSetAsideParams{Every: true, SourceID: sourceID})
}

func setAside(ctx context.Context, q *store.Queries, chosen store.EventsSetAsideParams) (int64, error) {
	ids, err := q.EventsSetAside(ctx, chosen)
	if err != nil {
		return 0, fmt.Errorf("set events aside: %w", err)
	}
	return int64(len(ids)), nil
}
