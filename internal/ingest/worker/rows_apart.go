package worker

// This file keeps an imported call whose id a provider has since given to another. The importer
// gives such a row an id of its own if it comes second. If it came first, its facts stay where
// they are and a copy is filed under that id, so that more news of the provider's call can take it back.

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/ingest/callstore"
	"callvault/internal/ingest/ingestdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/provider/imported"
	"callvault/internal/provider/providers"
)

// hasProvidersID reports whether a fact is a row that is filed with a provider's calls. A copy is not.
func hasProvidersID(f call.Fact) bool { return f.Log != nil && f.Log.Provider != imported.Name }

// meetsProvider reports whether a row shares its id with what another source reported. A relay's rows have their events' source.
func meetsProvider(facts []call.Fact) bool {
	return slices.ContainsFunc(facts, hasProvidersID) &&
		slices.ContainsFunc(facts, func(f call.Fact) bool { return f.SourceID != facts[0].SourceID })
}

// rowsApart returns a test for the imported rows among an id's facts that are not the provider's call.
func rowsApart(facts []call.Fact, sites call.Mapping) func(call.Fact) bool {
	var theirs call.Call
	if meetsProvider(facts) {
		theirs, _ = call.Fold(slices.DeleteFunc(slices.Clone(facts), func(f call.Fact) bool { return f.Log != nil }), sites)
	}
	return func(f call.Fact) bool {
		if theirs.StartedAt.IsZero() || !hasProvidersID(f) || f.SourceID == theirs.SourceID {
			return false
		}
		row, _ := call.Fold([]call.Fact{f}, sites)
		return areTwo(row, theirs, providers.IsUniqueID(f.Log.Provider, f.Call))
	}
}

// areTwo reports whether two stored records with one id are of different calls. A caller who is erased in only one is not the other's.
func areTwo(a, b call.Call, uniqueID bool) bool {
	erased := func(c call.Call) bool { return phone.IsAlias(c.From) || phone.IsAlias(c.To) }
	return !call.SameCall(a, b, uniqueID) || erased(a) != erased(b) && a.OutsideParty()+b.OutsideParty() != ""
}

// withoutRowsApart leaves of an id's facts those of one call.
func withoutRowsApart(facts []call.Fact, sites call.Mapping) []call.Fact {
	if !meetsProvider(facts) {
		return facts
	}
	return slices.DeleteFunc(slices.Clone(facts), rowsApart(facts, sites))
}

// fileRowsApart adds and takes back copies, and leaves their calls to refold, which can lock them. The shrunk ids may have lost facts.
func fileRowsApart(ctx context.Context, q postgres.Querier, sites call.Mapping, facts call.Parts, shrunk []uuid.UUID) error {
	var ids []uuid.UUID
	for id, all := range facts {
		if meetsProvider(all) || slices.ContainsFunc(all, hasProvidersID) && slices.Contains(shrunk, id) {
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	rows, err := ingestdb.New(q).ImportRowFacts(ctx, ids)
	if err != nil {
		return fmt.Errorf("read imported rows: %w", err)
	}
	for _, row := range rows {
		said, err := call.AppendFacts(nil, row.Facts)
		if err != nil {
			return foldError{err}
		}
		switch i := slices.IndexFunc(said, rowsApart(facts[row.CallID], sites)); {
		case i >= 0 && !row.Copied:
			err = copyRow(ctx, q, sites, row.EventID, said[i])
		case i < 0 && row.Copied:
			err = ingestdb.New(q).ImportCopyDelete(ctx, ingestdb.ImportCopyDeleteParams{EventID: row.EventID, OwnID: row.CallID})
		}
		if err != nil {
			return fmt.Errorf("keep an imported call apart from a provider's: %w", err)
		}
	}
	return nil
}

// copyRow files a row under the first of its other ids that is free, or that an import has given to the same call.
func copyRow(ctx context.Context, q postgres.Querier, sites call.Mapping, eventID int64, f call.Fact) error {
	row, _ := call.Fold([]call.Fact{f}, sites)
	f.Log.Provider = imported.Name
	for n := 1; ; n++ {
		f.Call = imported.OtherID(row.ProviderCallID, f.At, n)
		id := call.ID(imported.Name, f.Call)
		held, err := callstore.ReadableFacts(ctx, q, []uuid.UUID{id})
		if err != nil {
			return err
		}
		if other, taken := call.Fold(held[id], sites); taken && areTwo(row, other, false) {
			continue
		}
		encoded, err := json.Marshal([]call.Fact{f})
		if err != nil {
			return foldError{err}
		}
		return ingestdb.New(q).ImportCopyAdd(ctx, ingestdb.ImportCopyAddParams{CallID: id, EventID: eventID, Facts: encoded})
	}
}
