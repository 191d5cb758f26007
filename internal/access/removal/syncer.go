package removal

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/access/accessdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/secret"
)

// compareEvery is how soon a record or a key that was put back in the folder is noticed.
const compareEvery = 5 * time.Second

// Syncer keeps one data folder's record in step with the database.
type Syncer struct {
	Keyring secret.Keyring
	Log     *slog.Logger

	synced  atomic.Pointer[lastSync]
	failing atomic.Bool
}

// lastSync is a state of the database and one of the record, of which neither lacked anything of the other.
type lastSync struct {
	versions
	at time.Time
}

// versions tell those states apart. A command may have added to the record what a restore has since taken from the database.
type versions struct{ database, record string }

// Restored says what a restore has brought back of erased callers, and is not yet erased again.
type Restored struct{ Calls, Events bool }

// Check returns once the database has every removal of access that the record has, and the record
// all that the database has. It costs one small query unless either has changed, so it suits every request.
func (s *Syncer) Check(ctx context.Context, pool *pgxpool.Pool) (Restored, error) {
	before, err := accessdb.New(pool).RemovalsMark(ctx)
	if err != nil {
		return Restored{}, fmt.Errorf("look for erasures and removals: %w", err)
	}
	found := versions{before.Mark, s.fileVersion()}
	if last := s.synced.Load(); last != nil && last.versions == found && time.Since(last.at) < compareEvery {
		return Restored{before.CallsAreBack, before.EventsAreBack}, nil
	}
	done, err := s.Apply(ctx, pool)
	if err != nil {
		return Restored{}, err
	}
	if done.Any() {
		s.Log.Warn("the database lacked erasures or removals, as after a restore, so they were applied again",
			"callers", done.Callers, "people", len(done.Removed), "tokens", len(done.Revoked), "narrowed", len(done.Narrowed), "settings", len(done.Tightened))
	}
	for _, what := range done.Withheld {
		s.Log.Error("a restore has given access back", "what", what)
	}
	// A full disk must not lock everyone out.
	if was := s.failing.Swap(done.Unsaved != nil); done.Unsaved != nil && !was {
		s.Log.Error("a restore could undo the latest erasures and removals", "error", done.Unsaved)
	}
	after, err := accessdb.New(pool).RemovalsMark(ctx)
	if err != nil {
		return Restored{}, fmt.Errorf("look for erasures and removals: %w", err)
	}
	if found == (versions{after.Mark, s.fileVersion()}) && !done.Any() {
		s.synced.Store(&lastSync{found, time.Now()})
	}
	return Restored{after.CallsAreBack, after.EventsAreBack}, nil
}

// Save adds to the record what the database has. It can read a database of the first release, which noted only erasures.
func (s *Syncer) Save(ctx context.Context, pool *pgxpool.Pool) error {
	held, err := readDatabase(ctx, pool)
	if err != nil && !isUndefinedTable(err) {
		return err
	}
	return s.save(held)
}

func (s *Syncer) save(held record) error {
	return s.change(func(r record) bool { return r.add(held) })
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

func isUndefinedTable(err error) bool { return postgres.ErrorCode(err) == "42P01" }
