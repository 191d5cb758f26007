package vault

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"callvault/internal/platform/postgres"
	"callvault/internal/vault/vaultdb"
)

var errRenumbered = errors.New("the database no longer knows a source by the number that it had")

// Hold stores events in one statement and queues the new ones for the workers.
// It reports for each whether it was new. Under a key that is already held the
// first body stays, and a webhook adds to the count of deliveries.
func Hold(ctx context.Context, q postgres.Querier, events []Event) ([]bool, error) {
	return hold(ctx, q, events, false)
}

// hold is told when the events come from the spool, since a commit that we gave
// up on may have stored the very same delivery, which must not count as a repeat.
func hold(ctx context.Context, q postgres.Querier, events []Event, spooled bool) ([]bool, error) {
	type name struct {
		sourceID int32
		key      string
	}
	names := make([]name, len(events))
	order := make([]int, len(events))
	for i, e := range events {
		names[i], order[i] = name{e.SourceID, e.StoredKey()}, i
	}
	// Two writers that share keys deadlock unless both take them in one order.
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(names[a].sourceID, names[b].sourceID), cmp.Compare(names[a].key, names[b].key))
	})

	rows := vaultdb.EventHoldParams{Spooled: spooled}
	first := make(map[name]int, len(events))
	for _, i := range order {
		// One statement may not write a key twice.
		if _, seen := first[names[i]]; seen {
			rows.Deliveries[len(rows.Deliveries)-1]++
			continue
		}
		first[names[i]] = i
		e := events[i]
		if last := len(rows.NamedIds) - 1; e.SourceName != "" && (last < 0 || rows.NamedIds[last] != e.SourceID || rows.Names[last] != e.SourceName) {
			rows.NamedIds, rows.Names = append(rows.NamedIds, e.SourceID), append(rows.Names, e.SourceName)
		}
		rows.SourceIds = append(rows.SourceIds, e.SourceID)
		rows.Keys = append(rows.Keys, names[i].key)
		rows.Origins = append(rows.Origins, string(e.Origin))
		rows.ReceivedAts = append(rows.ReceivedAts, e.ReceivedAt)
		rows.Deliveries = append(rows.Deliveries, 1)
		rows.Heads = append(rows.Heads, e.head())
		rows.Bodies = append(rows.Bodies, e.Body)
	}

	added, err := vaultdb.New(q).EventHold(ctx, rows)
	if err != nil {
		return nil, fmt.Errorf("store %d events: %w", len(events), err)
	}
	isNew := make([]bool, len(events))
	for _, row := range added {
		if row.EventKey == "" {
			return nil, errRenumbered
		}
		isNew[first[name{row.SourceID, row.EventKey}]] = true
	}
	return isNew, nil
}
