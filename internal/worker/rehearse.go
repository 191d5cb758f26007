package worker

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/linking"
	"callvault/internal/practice"
	"callvault/internal/store"
	"callvault/internal/vault"
)

// Rehearsal works out what a replay would write, and writes nothing. Its
// queries should share one snapshot, or a live call could seem to differ.
type Rehearsal struct {
	Workers *Workers
	Queries *store.Queries
	Replay  vault.Replay
	UpToID  int64 // later events are not part of the replay
}

// Joining has, for each of some calls, the events that speak of it only as today's parser reads them.
type Joining map[uuid.UUID][]int64

// Reach is what replaying some events would bear on.
type Reach struct {
	Calls          Joining
	Events, Failed int64
}

// Prospect is a call as it is and as it would be. One that does not exist is zero.
type Prospect struct {
	ID            uuid.UUID
	Before, After call.Call
}

// replaces reports whether the job's facts take the place of the event's earlier ones.
func (j job) replaces() bool { return j.err == nil || len(j.Facts) > 0 }

// Reach finds the calls that the events speak of, as stored or as read today.
func (r Rehearsal) Reach(ctx context.Context, ids []int64) (Reach, error) {
	links, err := r.Queries.FactLinksOfEvents(ctx, ids)
	if err != nil {
		return Reach{}, fmt.Errorf("find the events' calls: %w", err)
	}
	stored := map[int64][]uuid.UUID{}
	for _, link := range links {
		stored[link.EventID] = append(stored[link.EventID], link.CallID)
	}
	reach := Reach{Calls: Joining{}}
	err = r.Replay.Rehearse(ctx, r.Queries, ids, func(claim vault.Claim) {
		j := r.Workers.parse(claim)
		reach.Events++
		if j.err != nil {
			reach.Failed++
		}
		if !j.replaces() {
			return
		}
		for _, id := range stored[claim.ID] {
			if _, noted := reach.Calls[id]; !noted {
				reach.Calls[id] = nil
			}
		}
		for id := range j.Facts {
			if !slices.Contains(stored[claim.ID], id) {
				reach.Calls[id] = append(reach.Calls[id], claim.ID)
			}
		}
	})
	return reach, err
}

// Foresee folds each call from what its events would say after the whole replay.
func (r Rehearsal) Foresee(ctx context.Context, calls Joining) ([]Prospect, error) {
	ids := slices.Collect(maps.Keys(calls))
	facts, err := r.factsAfter(ctx, calls, ids)
	if err != nil {
		return nil, err
	}
	directory, err := r.Workers.Practice.Refresh(ctx, r.Queries)
	if err != nil {
		return nil, err
	}
	if err := r.join(ctx, facts, directory); err != nil {
		return nil, err
	}
	rows, err := r.Queries.CallsToRehearse(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read calls for a dry run: %w", err)
	}
	leftOut, err := r.Queries.LeftOutAmong(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read which calls are left out: %w", err)
	}
	for _, id := range leftOut {
		delete(facts, id)
	}
	now, before := r.Workers.Now(), make(map[uuid.UUID]call.Call, len(rows))
	for _, row := range rows {
		before[row.ID] = row.Record(now)
	}
	prospects := make([]Prospect, len(ids))
	for i, id := range ids {
		prospects[i] = Prospect{ID: id, Before: before[id]}
		folded, err := foldAll(map[uuid.UUID][]call.Fact{id: facts[id]}, directory)
		if after, exists := folded[id]; exists {
			prospects[i].After = after.AsOf(now)
		} else if err != nil {
			prospects[i].After = before[id] // Its events would fail, which leaves the call as it is.
		}
	}
	return prospects, nil
}

// join keeps together the parts that are joined today. A dry run stores no links, so it cannot find new ones.
func (r Rehearsal) join(ctx context.Context, facts call.Parts, directory *practice.Directory) error {
	links, err := r.Queries.JoinLinksOfCalls(ctx, slices.Collect(maps.Keys(facts)))
	if err != nil {
		return fmt.Errorf("read how calls are joined: %w", err)
	}
	if len(links) == 0 {
		return nil
	}
	linked := call.Parts{}
	for _, link := range links {
		linked[link.CallID] = facts[link.CallID]
	}
	search := linking.Search{Queries: r.Queries, Directory: directory, Load: func(ctx context.Context, ids []uuid.UUID) (call.Parts, error) {
		return r.factsAfter(ctx, nil, ids)
	}}
	if search.Watches, err = linking.ReadWatches(ctx, r.Queries); err != nil {
		return err
	}
	joined, err := search.Join(ctx, linked)
	maps.Copy(facts, joined)
	return err
}

func (r Rehearsal) factsAfter(ctx context.Context, calls Joining, ids []uuid.UUID) (map[uuid.UUID][]call.Fact, error) {
	stored, err := r.Queries.FactsToRehearse(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read facts for a dry run: %w", err)
	}
	events := slices.Concat(slices.Collect(maps.Values(calls))...)
	for _, row := range stored {
		if row.EventID <= r.UpToID {
			events = append(events, row.EventID)
		}
	}
	facts, replaced := map[uuid.UUID][]call.Fact{}, map[int64]bool{}
	err = r.Replay.Rehearse(ctx, r.Queries, events, func(claim vault.Claim) {
		j := r.Workers.parse(claim)
		replaced[claim.ID] = j.replaces()
		for id, more := range j.Facts {
			facts[id] = append(facts[id], more...)
		}
	})
	for _, row := range stored {
		if err == nil && !replaced[row.EventID] {
			facts[row.CallID], err = store.AppendFacts(facts[row.CallID], row.Facts)
		}
	}
	return facts, err
}
