package callstore

import (
	"context"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"callvault/internal/ingest/ingestdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/provider"
	"callvault/internal/provider/providers"
)

// SourceSpaces lists the id spaces of single sources in which calls may be held: those of
// every source that there has been, and those that imported files brought.
func SourceSpaces(ctx context.Context, q postgres.Querier) ([]string, error) {
	spaces, err := ingestdb.New(q).ImportSpaces(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the sources of imported calls: %w", err)
	}
	sources, err := ingestdb.New(q).SourceNames(ctx)
	if err != nil {
		return nil, fmt.Errorf("read sources: %w", err)
	}
	for _, s := range sources {
		if space := providers.Named(s.Provider).IDSpace(s.Name); provider.IsSourceSpace(space) {
			spaces = append(spaces, space)
		}
	}
	slices.Sort(spaces)
	return slices.Compact(spaces), nil
}

// IDsOf lists every id that a call with this provider's id can be held under. An imported call may be of a provider that has no source here.
func IDsOf(ctx context.Context, q postgres.Querier, providerCallID string) ([]uuid.UUID, error) {
	spaces, err := SourceSpaces(ctx, q)
	return providers.CallIDs(providerCallID, spaces...), err
}
