package worker

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/ingest/ingestdb"
	"callvault/internal/ingest/linking"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
)

// joinLock is held by whoever writes a call that may be joined to another. Such a
// write changes calls whose own locks it does not have. It sorts before every call's key.
const joinLock = math.MinInt64

// errJoinLockNeeded undoes a transaction that found out too late. Waiting for the lock with calls locked could deadlock.
var errJoinLockNeeded = errors.New("a call may be joined to another")

// unwatchedError undoes a transaction that would join calls at addresses which other workers do not watch yet.
type unwatchedError struct{ codes []int32 }

func (unwatchedError) Error() string { return "calls are joined at a new address" }

// watchesAt is the watches as of one directory. Adding one is a change of settings, which gives a new directory.
type watchesAt struct {
	linking.Watches
	directory *practice.Directory
}

// joiner joins the calls of one transaction.
type joiner struct {
	linking.Search
	locked bool
}

// withJoiner runs work as withSettings does, and again whenever joining calls has to undo it.
func (w *Workers) withJoiner(ctx context.Context, work func(postgres.Querier, *practice.Directory, *joiner) error) error {
	for again := false; ; again = true {
		err := w.withSettings(ctx, func(q postgres.Querier, directory *practice.Directory) error {
			known := w.watches.Load()
			if known == nil || known.directory != directory {
				watches, err := linking.ReadWatches(ctx, q)
				if err != nil {
					return err
				}
				known = &watchesAt{watches, directory}
				w.watches.Store(known)
			}
			return work(q, directory, &joiner{linking.Search{DB: q, Directory: directory, Watches: known.Watches}, again})
		})
		if unwatched, found := errors.AsType[unwatchedError](err); found {
			// This waits for every write that is under way, so the next try sees all calls that were written unwatched.
			if err := practice.Edit(ctx, w.Pool, func(e *practice.Editor) error { return ingestdb.New(e.Tx()).JoinWatchesAdd(ctx, unwatched.codes) }); err != nil {
				return fmt.Errorf("record where calls are joined: %w", err)
			}
		} else if !errors.Is(err, errJoinLockNeeded) {
			return err
		}
	}
}

func (j *joiner) concerned(parts call.Parts) bool {
	for _, facts := range parts {
		if j.Watches.MayJoin(facts, j.Directory) {
			return true
		}
	}
	return false
}

// lock takes the locks of some calls, and the join lock first if their new facts call for it.
func (j *joiner) lock(ctx context.Context, ids []uuid.UUID, fresh call.Parts) error {
	keys := lockKeys(ids)
	if j.locked = j.locked || j.concerned(fresh); j.locked {
		keys = append([]int64{joinLock}, keys...)
	}
	if err := ingestdb.New(j.DB).CallsLock(ctx, keys); err != nil {
		return fmt.Errorf("lock calls: %w", err)
	}
	return nil
}

// join replaces the facts of calls that are joined to others, and adds those others. The shrunk ones may have lost facts.
func (j *joiner) join(ctx context.Context, facts call.Parts, shrunk []uuid.UUID) (err error) {
	if len(shrunk) > 0 {
		if j.Former, err = ingestdb.New(j.DB).JoinLinksOfCalls(ctx, shrunk); err != nil {
			return fmt.Errorf("read how calls were joined: %w", err)
		}
	}
	if len(j.Former) == 0 && !j.concerned(facts) {
		return nil
	}
	if !j.locked {
		return errJoinLockNeeded
	}
	defer blameEventsForPanic(&err)
	found, err := j.Run(ctx, facts)
	if err != nil {
		return err
	}
	if len(found.Unwatched) > 0 {
		return unwatchedError{found.Unwatched}
	}
	maps.Copy(facts, found.Facts)
	return found.WriteLinks(ctx, j.DB, j.Watches)
}
