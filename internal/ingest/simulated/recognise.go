// Package simulated tells the webhooks that "callvault simulate" made up from real
// ones, and takes them out of the vault. It goes by the made-up accounts that they name,
// so it knows those of every release.
package simulated

import (
	"bytes"
	"context"
	"fmt"

	"callvault/internal/ingest/ingestdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/provider/providers"
)

// Is reports whether a provider's webhook was simulated. A pruned one cannot be told, and counts as real.
func Is(provider string, body []byte) bool {
	s := providers.Named(provider).Simulated
	return s.Mark != nil && bytes.Contains(body, s.Mark) && (s.Confirm == nil || s.Confirm(body))
}

// HasRealCalls reports whether a source has told of any call that was not simulated.
func HasRealCalls(ctx context.Context, q postgres.Querier, sourceID int32, provider string) (bool, error) {
	ask := ingestdb.SourceCallEventsParams{SourceID: sourceID, MaxRows: 1000}
	for {
		events, err := ingestdb.New(q).SourceCallEvents(ctx, ask)
		if err != nil {
			return false, fmt.Errorf("look for the source's real calls: %w", err)
		}
		if len(events) == 0 {
			return false, nil
		}
		for _, e := range events {
			if !Is(provider, e.Body) {
				return true, nil
			}
			ask.AfterKey = e.EventKey
		}
	}
}
