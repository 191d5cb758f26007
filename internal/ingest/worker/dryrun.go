package worker

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/ingest/callstore"
	"callvault/internal/ingest/ingestdb"
	"callvault/internal/ingest/linking"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
	"callvault/internal/provider/imported"
	"callvault/internal/vault"
)

// DryRun works out what a replay would write, and writes nothing. Its
// queries should share one snapshot, or a live call could seem to differ.
type DryRun struct {
	Workers *Workers
	DB      postgres.Querier
	Replay  vault.Replay
	UpToID  int64 // later events are not part of the replay
	// Found gives what the dry run has found so far of some calls. It may leave out those with nothing.
	Found func(context.Context, []uuid.UUID) (NewEvents, error)
}

// NewEvents has, for each of some calls, the events that speak of it only as today's parser reads them.
type NewEvents map[uuid.UUID][]int64

// Affected is what replaying some events would bear on.
type Affected struct {
	Calls          NewEvents
	Events, Failed int64
}

// Prediction is a call as it is and as it would be. One that does not exist is zero.
type Prediction struct {
	ID            uuid.UUID
	Before, After call.Call
}

// replaces reports whether the job's facts take the place of the event's earlier ones.
func (j job) replaces() bool { return j.err == nil || len(j.Facts)+len(j.Staff) > 0 }

// Affected finds the calls that the events speak of, as stored or as read today.
func (r DryRun) Affected(ctx context.Context, ids []int64) (Affected, error) {
	links, err := callstore.Links(ctx, r.DB, ids)
	if err != nil {
		return Affected{}, err
	}
	stored := map[int64][]uuid.UUID{}
	for _, link := range links {
		stored[link.EventID] = append(stored[link.EventID], link.CallID)
	}
	affected := Affected{Calls: NewEvents{}}
	err = r.Replay.Preview(ctx, r.DB, ids, func(claim vault.Claim) {
		j := r.Workers.parse(claim)
		affected.Events++
		if j.err != nil {
			affected.Failed++
		}
		if !j.replaces() {
			return
		}
		for _, id := range stored[claim.ID] {
			if _, noted := affected.Calls[id]; !noted {
				affected.Calls[id] = nil
			}
		}
		for id := range j.Facts {
			if !slices.Contains(stored[claim.ID], id) {
				affected.Calls[id] = append(affected.Calls[id], claim.ID)
			}
		}
	})
	return affected, err
}

// Predict folds each call from what its events would say after the whole replay.
func (r DryRun) Predict(ctx context.Context, calls NewEvents) ([]Prediction, error) {
	ids := slices.Collect(maps.Keys(calls))
	facts, err := r.factsAfter(ctx, calls, ids)
	if err != nil {
		return nil, err
	}
	directory, err := r.Workers.Practice.Refresh(ctx, r.DB)
	if err != nil {
		return nil, err
	}
	rows, err := callstore.Rows(ctx, r.DB, ids...)
	if err != nil {
		return nil, err
	}
	if facts, err = r.join(ctx, ids, facts, rows, directory); err != nil {
		return nil, err
	}
	leftOut, err := ingestdb.New(r.DB).LeftOutAmong(ctx, ids)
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
	predictions := make([]Prediction, len(ids))
	for i, id := range ids {
		predictions[i] = Prediction{ID: id, Before: before[id]}
		folded, err := foldAll(map[uuid.UUID][]call.Fact{id: facts[id]}, directory)
		if after, exists := folded[id]; exists {
			predictions[i].After = after.AsOf(now)
		} else if err != nil {
			predictions[i].After = before[id] // Its events would fail, which leaves the call as it is.
		}
	}
	return predictions, nil
}

// join joins the calls as the replay will. A dry run stores no links by which to find a part
// that was never joined before, so it reads the calls that were going on beside them too.
func (r DryRun) join(ctx context.Context, ids []uuid.UUID, facts call.Parts, rows []callstore.Row, directory *practice.Directory) (call.Parts, error) {
	parts := make(call.Parts, len(ids))
	for _, id := range ids {
		parts[id] = facts[id]
	}
	beside, err := r.callsBeside(ctx, rows, directory)
	if err != nil {
		return nil, err
	}
	beside = slices.DeleteFunc(beside, func(id uuid.UUID) bool {
		_, given := parts[id]
		return given
	})
	search := linking.Search{DB: r.DB, Directory: directory, Load: func(ctx context.Context, ids []uuid.UUID) (call.Parts, error) {
		found, err := r.Found(ctx, ids)
		if err != nil {
			return nil, err
		}
		return r.factsAfter(ctx, found, ids)
	}}
	others, err := search.Load(ctx, beside)
	if err != nil {
		return nil, err
	}
	for _, id := range beside {
		parts[id] = others[id]
	}
	if search.Watches, err = linking.ReadWatches(ctx, r.DB); err != nil {
		return nil, err
	}
	return search.Join(ctx, parts)
}

func (r DryRun) callsBeside(ctx context.Context, rows []callstore.Row, directory *practice.Directory) ([]uuid.UUID, error) {
	const slack = time.Minute // for a part that begins just as another ends
	var during practice.Periods
	for _, row := range rows {
		// A stored time may be wild, which must not bring in years of calls.
		end := practice.Earlier(practice.Later(row.StartedAt, postgres.OrZero(row.EndedAt)), row.StartedAt.Add(call.LongestLink))
		during = during.Plus(practice.Period{From: row.StartedAt.Add(-slack), To: end.Add(slack)})
	}
	var ask ingestdb.CallsDuringParams
	for _, p := range during {
		ask.FromAts, ask.ToAts = append(ask.FromAts, p.From), append(ask.ToAts, p.To)
	}
	ask.SiteIds = directory.AllIDs()
	ids, err := ingestdb.New(r.DB).CallsDuring(ctx, ask)
	if err != nil {
		return nil, fmt.Errorf("find the calls beside those of a dry run: %w", err)
	}
	return ids, nil
}

func (r DryRun) factsAfter(ctx context.Context, calls NewEvents, ids []uuid.UUID) (map[uuid.UUID][]call.Fact, error) {
	stored, err := ingestdb.New(r.DB).FactsOfCalls(ctx, ids)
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
	rowIDs := map[int64]uuid.UUID{} // of imported rows, whose copies under other ids the replay makes again
	err = r.Replay.Preview(ctx, r.DB, events, func(claim vault.Claim) {
		j := r.Workers.parse(claim)
		replaced[claim.ID] = j.replaces()
		for id, more := range j.Facts {
			if slices.ContainsFunc(more, hasProvidersID) && claim.Provider == imported.Name {
				rowIDs[claim.ID] = id
			}
			facts[id] = append(facts[id], more...)
		}
	})
	for _, row := range stored {
		own, isRow := rowIDs[row.EventID]
		if err == nil && (!replaced[row.EventID] || isRow && own != row.CallID) {
			facts[row.CallID], err = call.AppendFacts(facts[row.CallID], row.Facts)
		}
	}
	return facts, err
}
