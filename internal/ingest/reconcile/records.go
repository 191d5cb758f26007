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
	"callvault/internal/call/phone"
	"callvault/internal/ingest/ingestdb"
	"callvault/internal/ingest/privacy"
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
func (a *sourceRunner) read(ctx context.Context, records []provider.Record, origin vault.Origin) ([]fetched, error) {
	aliased, err := a.toldByAlias(ctx, records)
	if err != nil {
		return nil, err
	}
	now := a.Now()
	var all []fetched
	for _, record := range records {
		if aliased[record.Alias.Call] {
			record.Kind = record.Alias.Kind
		}
		e := vault.Event{Delivery: record.Delivery(), SourceID: a.source.ID, SourceName: a.source.Name, Key: record.Key, Origin: origin, ReceivedAt: now}
		reading, err := provider.Read(a.source.Provider, e)
		if err == nil && len(reading.Facts) == 0 {
			continue
		}
		if err == nil && e.Key == "" {
			e.Key = keyOf(record.Kind, reading.Facts)
		}
		all = append(all, fetched{e, reading.Facts})
	}
	return all, nil
}

// toldByAlias returns those of the records' aliases under which webhooks have filed a call.
func (a *sourceRunner) toldByAlias(ctx context.Context, records []provider.Record) (map[string]bool, error) {
	aliases := map[uuid.UUID]string{}
	for _, record := range records {
		if alias := record.Alias.Call; alias != "" {
			aliases[call.ID(a.source.Provider.Info().IDSpace(a.source.Name), alias)] = alias
		}
	}
	told := map[string]bool{}
	if len(aliases) == 0 {
		return told, nil
	}
	rows, err := ingestdb.New(a.q).CallsToldByWebhook(ctx, slices.Collect(maps.Keys(aliases)))
	if err != nil {
		return nil, fmt.Errorf("look up the provider's calls by their other ids: %w", err)
	}
	for _, row := range rows {
		told[aliases[row.CallID]] = true
	}
	return told, nil
}

// readAndKeep reads records and keeps them.
func (a *sourceRunner) readAndKeep(ctx context.Context, records []provider.Record, origin vault.Origin) ([]fetched, error) {
	all, err := a.read(ctx, records, origin)
	if err != nil {
		return nil, err
	}
	return a.keep(ctx, all)
}

// factsBefore is what webhooks, and other events up to the marked one, say of some calls.
func (a *sourceRunner) factsBefore(ctx context.Context, ids []uuid.UUID, mark int64) (factsByCall, error) {
	rows, err := ingestdb.New(a.q).FactsBeforeSweep(ctx, ingestdb.FactsBeforeSweepParams{CallIds: ids, Mark: mark})
	if err != nil {
		return nil, fmt.Errorf("read what is known of the calls: %w", err)
	}
	known := factsByCall{}
	for _, row := range rows {
		if known[row.CallID], err = call.AppendFacts(known[row.CallID], row.Facts); err != nil {
			return nil, err
		}
	}
	return known, nil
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
func (a *sourceRunner) keep(ctx context.Context, records []fetched) ([]fetched, error) {
	if len(records) == 0 {
		return nil, nil
	}
	erased, err := privacy.ReadKeys(ctx, a.q, a.Keyring)
	if err != nil {
		return nil, err
	}
	var fresh []fetched
	for chunk := range slices.Chunk(records, 500) {
		events := make([]vault.Event, len(chunk))
		for i, record := range chunk {
			events[i] = record.event
		}
		if err := erased.Recognise(ctx, a.q, events); err != nil {
			return fresh, err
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
	return vault.CleanText(phone.Mask(err.Error()), 500)
}
