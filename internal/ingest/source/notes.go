package source

import (
	"context"
	"slices"

	"callvault/internal/platform/postgres"
	"callvault/internal/provider"
	"callvault/internal/provider/providers"
	"callvault/internal/vault"
)

// NotesOn returns what an event's provider says of the parts that it could not use, even if the source has been removed.
func NotesOn(ctx context.Context, q postgres.Querier, e vault.Event) ([]string, error) {
	names, err := Names(ctx, q)
	i := slices.IndexFunc(names, func(n Named) bool { return n.ID == e.SourceID })
	if i < 0 {
		return nil, err
	}
	p, known := provider.NewSet(providers.List...)[names[i].Provider]
	if !known {
		return nil, nil
	}
	reading, _ := provider.Read(p, e) // A worker reports what cannot be read.
	return reading.Notes, nil
}
