package report

import (
	"context"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/practice"
)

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
