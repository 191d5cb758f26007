package callstore

import (
	"context"
	"fmt"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/ingest/ingestdb"
	"callvault/internal/platform/postgres"
)

// Link says that an event speaks of an id. IsCall is false where no call is kept under that id.
type Link struct {
	EventID int64
	CallID  uuid.UUID
	IsCall  bool
}

// Links returns what each of the events speaks of.
func Links(ctx context.Context, q postgres.Querier, eventIDs []int64) ([]Link, error) {
	rows, err := ingestdb.New(q).FactLinksOfEvents(ctx, eventIDs)
	if err != nil {
		return nil, fmt.Errorf("find the events' calls: %w", err)
	}
	links := make([]Link, len(rows))
	for i, row := range rows {
		links[i] = Link(row)
	}
	return links, nil
}

// Reading is the facts that one event gave of one id.
type Reading struct {
	Link
	Facts []call.Fact
}

// Readings returns all the facts that were read from an event.
func Readings(ctx context.Context, q postgres.Querier, eventID int64) ([]Reading, error) {
	rows, err := ingestdb.New(q).FactsReadFrom(ctx, eventID)
	if err != nil {
		return nil, fmt.Errorf("read the facts of event %d: %w", eventID, err)
	}
	readings := make([]Reading, len(rows))
	for i, row := range rows {
		facts, err := call.AppendFacts(nil, row.Facts)
		if err != nil {
			return nil, err
		}
		readings[i] = Reading{Link{eventID, row.CallID, row.IsCall}, facts}
	}
	return readings, nil
}

// ReadableFacts returns the stored facts of some ids, passing over any that cannot be decoded.
// Those are for the workers to report, and must not hold up other work.
func ReadableFacts(ctx context.Context, q postgres.Querier, ids []uuid.UUID) (call.Parts, error) {
	rows, err := ingestdb.New(q).FactsOfCalls(ctx, ids)
	parts := call.Parts{}
	for _, row := range rows {
		parts[row.CallID], _ = call.AppendFacts(parts[row.CallID], row.Facts)
	}
	return parts, err
}
