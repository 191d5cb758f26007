package reconcile

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/provider"
	"callvault/internal/vault"
)

type factsByCall = map[uuid.UUID][]call.Fact

// fetched is a record as the vault would hold it, with what it says.
type fetched struct {
	event vault.Event
	facts factsByCall
}

// read parses records, leaving out those that say nothing. One that cannot be
// read is kept, so that it fails in plain view and a later release can replay it.
func (a *agent) read(records []provider.Record, origin vault.Origin) []fetched {
	now := a.Now()
	var all []fetched
	for _, record := range records {
		e := vault.Event{Delivery: record.Delivery(), SourceID: a.source.ID, Key: record.Key, Origin: origin, ReceivedAt: now}
		reading, err := provider.Read(a.source.Provider, e)
		if err == nil && len(reading.Facts) == 0 {
			continue
		}
		if err == nil && e.Key == "" {
			e.Key = keyOf(record.Kind, reading.Facts)
		}
		all = append(all, fetched{e, reading.Facts})
	}
	return all
}

// keyOf names a record by what it says, so that it is stored again only when that changes.
func keyOf(kind string, byCall factsByCall) string {
	var facts []call.Fact
	for _, id := range slices.SortedFunc(maps.Keys(byCall), func(a, b uuid.UUID) int { return slices.Compare(a[:], b[:]) }) {
		facts = append(facts, byCall[id]...)
	}
	for i, f := range facts {
		if facts[i].Seen = (time.Time{}); f.Guessed && f.At.Equal(f.Seen) {
			facts[i].At = time.Time{}
		}
	}
	encoded, _ := json.Marshal(facts) // Read has checked the times, which are all that could fail
	return kind + ":" + vault.HashKey(encoded)
}

// keep puts records in the vault, and returns those that were new to it.
func (a *agent) keep(ctx context.Context, records []fetched) ([]fetched, error) {
	var fresh []fetched
	for chunk := range slices.Chunk(records, 500) {
		events := make([]vault.Event, len(chunk))
		for i, record := range chunk {
			events[i] = record.event
		}
		isNew, err := vault.Hold(ctx, a.q, events)
		if err != nil {
			return fresh, fmt.Errorf("keep fetched records: %w", err)
		}
		for i, record := range chunk {
			if isNew[i] {
				fresh = append(fresh, record)
			}
		}
	}
	if len(fresh) > 0 {
		a.Stored()
	}
	return fresh, nil
}

func collect(into factsByCall, records []fetched) factsByCall {
	for _, record := range records {
		for id, facts := range record.facts {
			into[id] = append(into[id], facts...)
		}
	}
	return into
}

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return vault.CleanText(err.Error(), 500)
}
