package report

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/ingest/linking"
	"callvault/internal/platform/store"
	"callvault/internal/practice"
)

// factsOf returns a call's facts by event, with those of the legs that are joined to it from other ids.
func (r *Reader) factsOf(ctx context.Context, id uuid.UUID, directory *practice.Directory) ([]store.CallFactsRow, error) {
	t := &tracer{q: r.q}
	parts, err := r.joinedAround(ctx, id, directory, t)
	if err != nil {
		return nil, err
	}
	if parts == nil {
		return r.q.CallFacts(ctx, id)
	}
	return t.byEvent(parts[id])
}

// joinedAround returns the facts to fold under an id and under those beside it, or nil if it stands alone.
func (r *Reader) joinedAround(ctx context.Context, id uuid.UUID, directory *practice.Directory, t *tracer) (call.Parts, error) {
	links, err := r.q.JoinLinksOfCalls(ctx, []uuid.UUID{id})
	if err != nil || len(links) == 0 {
		return nil, err
	}
	search := linking.Search{Queries: r.q, Directory: directory, Load: t.load}
	if search.Watches, err = linking.ReadWatches(ctx, r.q); err != nil {
		return nil, err
	}
	parts, err := t.load(ctx, []uuid.UUID{id})
	if err != nil {
		return nil, err
	}
	return search.Join(ctx, parts)
}

// tracer keeps the way back from a fact to its event. Joining uses a fact's source only to break ties, so that field carries it.
type tracer struct {
	q       *store.Queries
	origins []tracedEvent
}

type tracedEvent struct {
	store.JoinFactsRow
	sourceID int32
}

func (t *tracer) load(ctx context.Context, ids []uuid.UUID) (call.Parts, error) {
	rows, err := t.q.JoinFacts(ctx, ids)
	if err != nil {
		return nil, err
	}
	parts := call.Parts{}
	for _, row := range rows {
		facts, err := store.AppendFacts(nil, row.Facts)
		if err != nil {
			return nil, fmt.Errorf("event %d: %w", row.EventID, err)
		}
		origin := tracedEvent{JoinFactsRow: row}
		for _, f := range facts {
			origin.sourceID, f.SourceID = f.SourceID, int32(len(t.origins))
			parts[row.CallID] = append(parts[row.CallID], f)
		}
		t.origins = append(t.origins, origin)
	}
	return parts, nil
}

func (t *tracer) byEvent(facts []call.Fact) ([]store.CallFactsRow, error) {
	rows := make([]store.CallFactsRow, len(facts))
	for i, f := range facts {
		origin := t.origins[f.SourceID]
		f.SourceID = origin.sourceID
		encoded, err := json.Marshal([]call.Fact{f})
		if err != nil {
			return nil, fmt.Errorf("event %d: %w", origin.EventID, err)
		}
		rows[i] = store.CallFactsRow{EventID: origin.EventID, Facts: encoded, Origin: origin.Origin}
	}
	slices.SortStableFunc(rows, func(a, b store.CallFactsRow) int { return cmp.Compare(a.EventID, b.EventID) })
	return rows, nil
}
