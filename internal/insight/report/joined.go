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
	"callvault/internal/insight/insightdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
)

// factsOf returns a call's facts by event, with those of the legs that are joined to it from other ids.
func (r *Reader) factsOf(ctx context.Context, id uuid.UUID, directory *practice.Directory) ([]insightdb.CallFactsRow, error) {
	t := &tracer{q: r.q}
	parts, err := r.joinedAround(ctx, id, directory, t)
	if err != nil {
		return nil, err
	}
	if parts == nil {
		return insightdb.New(r.q).CallFacts(ctx, []uuid.UUID{id})
	}
	return t.byEvent(parts[id])
}

// joinedAround returns the facts to fold under an id and under those beside it, or nil if it stands alone.
func (r *Reader) joinedAround(ctx context.Context, id uuid.UUID, directory *practice.Directory, t *tracer) (call.Parts, error) {
	linked, err := linking.HasLinks(ctx, r.q, id)
	if err != nil || !linked {
		return nil, err
	}
	search := linking.Search{DB: r.q, Directory: directory, Load: t.load}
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
	q       postgres.Querier
	origins []tracedEvent
}

type tracedEvent struct {
	insightdb.CallFactsRow
	sourceID       int32
	providerCallID string
}

func (t *tracer) load(ctx context.Context, ids []uuid.UUID) (call.Parts, error) {
	rows, err := insightdb.New(t.q).CallFacts(ctx, ids)
	if err != nil {
		return nil, err
	}
	parts := call.Parts{}
	for _, row := range rows {
		facts, err := call.AppendFacts(nil, row.Facts)
		if err != nil {
			return nil, fmt.Errorf("event %d: %w", row.EventID, err)
		}
		origin := tracedEvent{CallFactsRow: row}
		for _, f := range facts {
			origin.providerCallID, origin.sourceID, f.SourceID = f.Call, f.SourceID, int32(len(t.origins))
			parts[row.CallID] = append(parts[row.CallID], f)
		}
		t.origins = append(t.origins, origin)
	}
	return parts, nil
}

func (t *tracer) byEvent(facts []call.Fact) ([]insightdb.CallFactsRow, error) {
	rows := make([]insightdb.CallFactsRow, len(facts))
	for i, f := range facts {
		origin := t.origins[f.SourceID]
		f.SourceID = origin.sourceID
		encoded, err := json.Marshal([]call.Fact{f})
		if err != nil {
			return nil, fmt.Errorf("event %d: %w", origin.EventID, err)
		}
		rows[i] = insightdb.CallFactsRow{EventID: origin.EventID, Facts: encoded, Origin: origin.Origin}
	}
	slices.SortStableFunc(rows, func(a, b insightdb.CallFactsRow) int { return cmp.Compare(a.EventID, b.EventID) })
	return rows, nil
}

// JoinedInto returns the calls that have taken over what is filed under an id, such as a desk's leg in a conference.
func (r *Reader) JoinedInto(ctx context.Context, id uuid.UUID, directory *practice.Directory) (calls []uuid.UUID, err error) {
	t := &tracer{q: r.q}
	parts, err := r.joinedAround(ctx, id, directory, t)
	if err != nil {
		return nil, fmt.Errorf("find what a leg was joined to: %w", err)
	}
	if len(parts[id]) != 1 || parts[id][0].Kind != call.NotACall {
		return nil, nil
	}
	taken := func(f call.Fact) bool {
		return f.Kind != call.NotACall && (t.origins[f.SourceID].CallID == id || f.Leg == parts[id][0].Call)
	}
	for other, facts := range parts {
		if slices.ContainsFunc(facts, taken) {
			calls = append(calls, other)
		}
	}
	slices.SortFunc(calls, func(a, b uuid.UUID) int { return slices.Compare(a[:], b[:]) })
	return calls, nil
}

// EventsBehind returns the events that a call is folded from, under whatever id they are filed.
func (r *Reader) EventsBehind(ctx context.Context, id uuid.UUID, directory *practice.Directory) (events []int64, err error) {
	rows, err := r.factsOf(ctx, id, directory)
	if err != nil {
		return nil, fmt.Errorf("find a call's events: %w", err)
	}
	for _, row := range rows {
		events = append(events, row.EventID)
	}
	return slices.Compact(events), nil
}
