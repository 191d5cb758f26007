package reconcile

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/ingest/ingestdb"
	"callvault/internal/ingest/linking"
)

// search finds what belongs with some calls. Nil for load reads all the stored facts of the others.
func (a *sourceRunner) search(ctx context.Context, load func(context.Context, []uuid.UUID) (call.Parts, error)) (linking.Search, error) {
	watches, err := linking.ReadWatches(ctx, a.q)
	return linking.Search{DB: a.q, Directory: a.Practice.Current(), Watches: watches, Load: load}, err
}

// continuing returns those of a probe's calls that only continue a call which a webhook told of.
func (a *sourceRunner) continuing(ctx context.Context, theirs factsByCall) (map[uuid.UUID]bool, error) {
	search, err := a.search(ctx, nil)
	if err != nil {
		return nil, err
	}
	found, err := search.Run(ctx, theirs)
	if err != nil || len(found.Continues) == 0 {
		return nil, err
	}
	told, err := ingestdb.New(a.q).CallsToldByWebhook(ctx, slices.Collect(maps.Values(found.Continues)))
	if err != nil {
		return nil, fmt.Errorf("look up the calls that overflowed: %w", err)
	}
	continuing := map[uuid.UUID]bool{}
	for _, row := range told {
		for id, first := range found.Continues {
			continuing[id] = continuing[id] || first == row.CallID
		}
	}
	return continuing, nil
}

// withContinuations returns a call and, as calls of their own, the parts in which it went on at our other lines.
// A provider keeps the detail of each under its own id.
func withContinuations(ctx context.Context, search linking.Search, c call.Call) ([]call.Call, error) {
	calls := []call.Call{c}
	if len(search.Watches) == 0 {
		return calls, nil
	}
	own, err := search.Stored(ctx, []uuid.UUID{c.ID})
	if err != nil {
		return nil, err
	}
	found, err := search.Run(ctx, own)
	for id, first := range found.Continues {
		if first == c.ID {
			calls = append(calls, call.Call{ID: id, ProviderCallID: found.Facts[id][0].Call})
		}
	}
	return calls, err
}

// beforeAndAfter returns the facts to fold for some calls, without and with what the sweep found.
func (s *sweeper) beforeAndAfter(ctx context.Context, ids []uuid.UUID) (before, after factsByCall, err error) {
	var joined [2]factsByCall
	for i, found := range []factsByCall{nil, s.found} {
		load := func(ctx context.Context, ids []uuid.UUID) (call.Parts, error) {
			known, err := s.factsBefore(ctx, ids, s.mark)
			if err != nil {
				return nil, err
			}
			for _, id := range ids {
				known[id] = append(known[id], found[id]...)
			}
			return known, nil
		}
		search, err := s.search(ctx, load)
		if err == nil {
			joined[i], err = load(ctx, ids)
		}
		if err == nil {
			joined[i], err = search.Join(ctx, joined[i])
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return joined[0], joined[1], nil
}
