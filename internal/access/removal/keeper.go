package removal

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/access/accessdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/secret"
)

// compareEvery is how soon a record or a key that was put back in the folder is noticed.
const compareEvery = 5 * time.Second

// Keeper keeps one data folder's record in step with the database.
type Keeper struct {
	Keyring secret.Keyring
	Log     *slog.Logger

	agreed  atomic.Pointer[agreement]
	failing atomic.Bool
}

// agreement is a state of the database and one of the record, of which neither lacked anything of the other.
type agreement struct {
	marks
	at time.Time
}

// marks tell those states apart. A command may have added to the record what a restore has since taken from the database.
type marks struct{ database, record string }

// Back says what a restore has brought back of erased callers, and is not yet erased again.
type Back struct{ Calls, Events bool }

// Check returns once the database has every removal of access that the record has, and the record
// all that the database has. It costs one small query unless either has changed, so it suits every request.
func (k *Keeper) Check(ctx context.Context, pool *pgxpool.Pool) (Back, error) {
	q := pool
	before, err := accessdb.New(q).RemovalsMark(ctx)
	if err != nil {
		return Back{}, fmt.Errorf("look for erasures and removals: %w", err)
	}
	found := marks{before.Mark, k.fileMark()}
	if last := k.agreed.Load(); last != nil && last.marks == found && time.Since(last.at) < compareEvery {
		return Back{before.CallsAreBack, before.EventsAreBack}, nil
	}
	done, err := k.Apply(ctx, pool)
	if err != nil {
		return Back{}, err
	}
	if done.Any() {
		k.Log.Warn("the database lacked erasures or removals, as after a restore, so they were applied again",
			"callers", done.Callers, "people", len(done.Removed), "tokens", len(done.Revoked), "narrowed", len(done.Narrowed))
	}
	// A full disk must not lock everyone out.
	if was := k.failing.Swap(done.Unsaved != nil); done.Unsaved != nil && !was {
		k.Log.Error("a restore could undo the latest erasures and removals", "error", done.Unsaved)
	}
	after, err := accessdb.New(q).RemovalsMark(ctx)
	if err != nil {
		return Back{}, fmt.Errorf("look for erasures and removals: %w", err)
	}
	if found == (marks{after.Mark, k.fileMark()}) && !done.Any() {
		k.agreed.Store(&agreement{found, time.Now()})
	}
	return Back{after.CallsAreBack, after.EventsAreBack}, nil
}

// Save adds to the record what the database has. It can read a database of the first release, which noted only erasures.
func (k *Keeper) Save(ctx context.Context, pool *pgxpool.Pool) error {
	held, err := readDatabase(ctx, pool)
	if err != nil && !isUndefinedTable(err) {
		return err
	}
	return k.save(held)
}

func (k *Keeper) save(held record) error {
	return k.change(func(r record) bool { return r.add(held) })
}

// readDatabase returns with an error what it had read until then.
func readDatabase(ctx context.Context, q postgres.Querier) (record, error) {
	held := newRecord()
	erasures, err := accessdb.New(q).RemovalsErasures(ctx)
	if err != nil {
		return held, fmt.Errorf("read erasures: %w", err)
	}
	for _, e := range erasures {
		held.Erasures[e.Alias] = erasure{e.Digests, e.SealedKey, e.ErasedAt, e.ErasedBy}
	}
	changes, err := accessdb.New(q).AccessChangeList(ctx)
	if err != nil {
		return held, fmt.Errorf("read changes of access: %w", err)
	}
	for _, c := range changes {
		held.Access[c.Account] = access{c.Version, c.Access}
	}
	return held, nil
}

func isUndefinedTable(err error) bool {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	return ok && pgErr.Code == "42P01"
}
