package simulated

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/ingest/ingestdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/provider"
	"callvault/internal/provider/providers"
	"callvault/internal/vault"
)

// stride is how many events one statement looks through.
const stride = 5000

// Found is what one source holds that was simulated.
type Found struct {
	SourceID      int32
	Source        string
	Calls, Events int
}

// Find reads the whole vault for simulated webhooks.
func Find(ctx context.Context, q postgres.Querier) ([]Found, error) {
	return search(ctx, q, 0, func([]int64) error { return nil })
}

// Remove deletes a source's simulated webhooks, or for source 0 all of them. Workers then remove
// their calls; one of which a provider or a file has told too stays. It can be run again if it is cut short.
func Remove(ctx context.Context, pool *pgxpool.Pool, sourceID int32) ([]Found, error) {
	found, err := search(ctx, pool, sourceID, func(ids []int64) error {
		return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error { return vault.Drop(ctx, tx, ids) })
	})
	if err != nil || len(found) == 0 {
		return nil, err
	}
	sources := make([]int32, len(found))
	for i, f := range found {
		sources[i] = f.SourceID
	}
	// Or a site would go on counting as fed by a source that only ever simulated its calls.
	if err := ingestdb.New(pool).FeedsForgetEmpty(ctx, sources); err != nil {
		return nil, fmt.Errorf("forget the sites of simulated calls: %w", err)
	}
	if err := ingestdb.New(pool).LeftOutForgetGone(ctx); err != nil {
		return nil, fmt.Errorf("forget simulated test calls: %w", err)
	}
	return found, nil
}

// search shows visit the ids of the simulated webhooks, some at a time.
func search(ctx context.Context, q postgres.Querier, sourceID int32, visit func(ids []int64) error) ([]Found, error) {
	newest, err := vault.NewestID(ctx, q)
	if err != nil {
		return nil, fmt.Errorf("look for simulated calls: %w", err)
	}
	var ask ingestdb.WebhooksHoldingParams
	for _, p := range providers.Where(func(p provider.Info) bool { return p.Simulated.Mark != nil }) {
		ask.Providers, ask.Marks = append(ask.Providers, p.Name), append(ask.Marks, p.Simulated.Mark)
	}
	bySource, counted := map[int32]Found{}, map[uuid.UUID]bool{}
	for ; ask.AfterID < newest; ask.AfterID = ask.UpToID {
		ask.UpToID = ask.AfterID + stride
		events, err := ingestdb.New(q).WebhooksHolding(ctx, ask)
		if err != nil {
			return nil, fmt.Errorf("look for simulated calls: %w", err)
		}
		var ids []int64
		for _, e := range events {
			if sourceID != 0 && e.SourceID != sourceID || !Is(e.Provider, e.Body) {
				continue
			}
			found := bySource[e.SourceID]
			found.SourceID, found.Source, found.Events = e.SourceID, e.Source, found.Events+1
			for _, id := range e.CallIds {
				if !counted[id] {
					counted[id], found.Calls = true, found.Calls+1
				}
			}
			ids, bySource[e.SourceID] = append(ids, e.ID), found
		}
		if len(ids) > 0 {
			if err := visit(ids); err != nil {
				return nil, err
			}
		}
	}
	return slices.SortedFunc(maps.Values(bySource), func(a, b Found) int { return int(a.SourceID - b.SourceID) }), nil
}
