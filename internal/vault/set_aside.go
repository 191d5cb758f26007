package vault

import (
	"context"
	"fmt"

	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/vault/vaultdb"
)

// SetAside gives up on dead events. They stay dead and keep their bytes, but raise nothing
// until a replay takes them up again. It changes none unless all are dead, and returns how many it changed.
func SetAside(ctx context.Context, q postgres.Querier, ids []int64) (int64, error) {
	for _, id := range ids {
		entry, err := Describe(ctx, q, id)
		if err != nil {
			return 0, fmt.Errorf("event %d: %w", id, err)
		}
		if entry.State != Dead {
			return 0, refusal.Conflict("event %d is %s, and only a dead event can be set aside", id, entry.State).Titled("The event is not dead")
		}
	}
	return setAside(ctx, q, vaultdb.EventsSetAsideParams{Ids: ids})
}

// SetAsideAll is SetAside for all the dead events of a source, or of every source if sourceID is 0.
func SetAsideAll(ctx context.Context, q postgres.Querier, sourceID int32) (int64, error) {
	return setAside(ctx, q, vaultdb.EventsSetAsideParams{Every: true, SourceID: sourceID})
}

func setAside(ctx context.Context, q postgres.Querier, chosen vaultdb.EventsSetAsideParams) (int64, error) {
	ids, err := vaultdb.New(q).EventsSetAside(ctx, chosen)
	if err != nil {
		return 0, fmt.Errorf("set events aside: %w", err)
	}
	return int64(len(ids)), nil
}
