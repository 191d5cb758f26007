package worker

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"callvault/internal/call"
	"callvault/internal/ingest/ingestdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
	"callvault/internal/vault"
)

// write settles the jobs, and parks those that would take a call past its limits.
func (w *Workers) write(ctx context.Context, jobs []job, check *overrunCheck) error {
	refused := w.full.overLimit(jobs, w.Now())
	for {
		err := w.writeExcept(ctx, jobs, refused, check)
		over, found := errors.AsType[oversizeError](err)
		if !found {
			return err
		}
		w.full.note(over.stored, w.Now())
		refused = append(refused, over.refused...)
	}
}

// writeExcept settles the claims and writes their calls in one transaction, so a crash keeps both or neither.
func (w *Workers) writeExcept(ctx context.Context, jobs []job, refused []refusedFacts, check *overrunCheck) error {
	err := w.withJoiner(ctx, func(q postgres.Querier, directory *practice.Directory, joins *joiner) error {
		if err := check.noteBackend(ctx, q); err != nil {
			return err
		}
		scrubbed, err := w.withoutErased(ctx, q, directory, jobs)
		if err != nil {
			return err
		}
		ours, err := w.closeClaims(ctx, q, withoutOverLimit(scrubbed, refused))
		if err != nil {
			return err
		}
		touched, err := forgetEarlierFacts(ctx, q, ours)
		if err != nil {
			return err
		}
		if err := foldAgain(ctx, q, directory, joins, touched, ours); err != nil {
			return err
		}
		if err := writeStaff(ctx, q, ours); err != nil {
			return err
		}
		if err := noteNotices(ctx, q, ours); err != nil {
			return err
		}
		return practice.RecordNames(ctx, q, append(queueNames(ours, directory), staffNames(ours, directory)...))
	})
	if err == nil {
		w.Changed()
	}
	return err
}

// withSettings runs a transaction during which the mapping and the erasures cannot change.
func (w *Workers) withSettings(ctx context.Context, work func(postgres.Querier, *practice.Directory) error) error {
	return pgx.BeginTxFunc(ctx, w.Pool, postgres.IndexPlansTx, func(tx pgx.Tx) error {
		// First of all locks, so that it cannot deadlock with a change of mapping.
		if err := ingestdb.New(tx).RevisionHold(ctx); err != nil {
			return fmt.Errorf("hold the site mapping: %w", err)
		}
		directory, err := w.Practice.Refresh(ctx, tx)
		if err != nil {
			return err
		}
		return work(tx, directory)
	})
}

// closeClaims finishes or fails each claim, and returns the jobs that had not passed to another worker.
func (w *Workers) closeClaims(ctx context.Context, q postgres.Querier, jobs []job) ([]job, error) {
	var good []vault.Claim
	for _, j := range jobs {
		if j.err == nil {
			good = append(good, j.claim)
		}
	}
	finished, err := vault.Finish(ctx, q, good)
	if err != nil {
		return nil, err
	}
	ours := make([]job, 0, len(jobs))
	for _, j := range jobs {
		_, held := slices.BinarySearch(finished, j.claim.ID)
		if j.err != nil {
			if held, err = vault.Fail(ctx, q, j.claim, j.err, w.Now()); err != nil {
				return nil, err
			}
		}
		if held {
			ours = append(ours, j)
		}
	}
	return ours, nil
}

// parsedAgain lists the events whose earlier facts give way to new ones. A parse that now yields
// nothing but an error leaves the earlier facts standing, and so does an event that was pruned.
func parsedAgain(jobs []job) (ids []int64) {
	for _, j := range jobs {
		if j.claim.MayHaveResults() && !j.claim.Pruned() && j.replaces() {
			ids = append(ids, j.claim.ID)
		}
	}
	return ids
}

// forgetEarlierFacts drops what an earlier parse of these events said, and returns the calls that it was about.
func forgetEarlierFacts(ctx context.Context, q postgres.Querier, jobs []job) ([]uuid.UUID, error) {
	again := parsedAgain(jobs)
	if len(again) == 0 {
		return nil, nil
	}
	touched, err := ingestdb.New(q).FactsForget(ctx, again)
	if err != nil {
		return nil, fmt.Errorf("forget earlier facts: %w", err)
	}
	return touched, nil
}

// foldAgain stores the jobs' facts, and rewrites their calls and the touched ones from all that is known.
func foldAgain(ctx context.Context, q postgres.Querier, directory *practice.Directory, joins *joiner, touched []uuid.UUID, jobs []job) error {
	facts := make(map[uuid.UUID][]call.Fact, len(jobs))
	for _, id := range touched {
		facts[id] = nil
	}
	var add ingestdb.FactsAddParams
	for _, j := range jobs {
		for id, more := range j.Facts {
			encoded, err := json.Marshal(more)
			if err != nil {
				return foldError{err}
			}
			facts[id] = append(facts[id], more...)
			add.CallIds, add.EventIds, add.Facts = append(add.CallIds, id), append(add.EventIds, j.claim.ID), append(add.Facts, encoded)
		}
	}
	if len(facts) == 0 {
		return nil
	}
	add.Touched = sortedIDs(facts)

	if err := joins.lock(ctx, add.Touched, facts); err != nil {
		return err
	}
	earlier, err := ingestdb.New(q).FactsAdd(ctx, add)
	if err != nil {
		return fmt.Errorf("store facts: %w", err)
	}
	for _, row := range earlier {
		if facts[row.CallID], err = call.AppendFacts(facts[row.CallID], row.Facts); err != nil {
			return foldError{err}
		}
	}
	if err := checkSizes(facts, jobs); err != nil {
		return err
	}
	markReusedIDs(jobs, facts)
	if err := joins.join(ctx, facts, touched); err != nil {
		return err
	}
	calls, err := untilDone(ctx, func() (map[uuid.UUID]call.Call, error) { return foldAll(facts, directory) })
	if err != nil {
		return err
	}
	if err := ingestdb.New(q).CallsWrite(ctx, callRows(sortedIDs(facts), calls, directory)); err != nil {
		return fmt.Errorf("write calls: %w", err)
	}
	if err := fileRowsApart(ctx, q, directory, facts, touched); err != nil {
		return err
	}
	return noteFeeds(ctx, q, feedsOf(calls, facts, directory))
}

// sortedIDs spares the database its own sorting, and has it walk each index of ids once.
func sortedIDs(facts map[uuid.UUID][]call.Fact) []uuid.UUID {
	return slices.SortedFunc(maps.Keys(facts), func(a, b uuid.UUID) int { return bytes.Compare(a[:], b[:]) })
}

// lockKeys are in order, so that workers with calls in common queue up and never deadlock.
func lockKeys(ids []uuid.UUID) []int64 {
	keys := make([]int64, len(ids))
	for i, id := range ids {
		keys[i] = int64(binary.BigEndian.Uint64(id[:]))
	}
	slices.Sort(keys)
	return keys
}

// foldError is a failure that the events cause, and that trying later will not cure.
type foldError struct{ error }

func foldAll(facts map[uuid.UUID][]call.Fact, sites call.Mapping) (calls map[uuid.UUID]call.Call, err error) {
	defer blameEventsForPanic(&err)
	calls = make(map[uuid.UUID]call.Call, len(facts))
	for id, all := range facts {
		if c, ok := call.Fold(withoutRowsApart(all, sites), sites); ok {
			c.ID = id
			calls[id] = c
		}
	}
	return calls, nil
}
