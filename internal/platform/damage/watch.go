package damage

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"callvault/internal/platform/platformdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/wake"
)

// restFactor is how many times as long a background reading rests as it reads.
const restFactor = 9

// State is what is known of damage.
type State struct {
	Found  bool
	Places string // empty if only a failed query tells of it
}

// Check reads the whole database, and records what it finds for every instance to see.
func (s *Session) Check(ctx context.Context) (Reading, State, error) {
	var began time.Time
	if err := s.conn.QueryRow(ctx, "SELECT now()").Scan(&began); err != nil {
		return Reading{}, State{}, err
	}
	r, err := s.scan(ctx, s.tables)
	if err != nil {
		return r, State{}, err
	}
	if !s.readOnly {
		err = platformdb.New(s.conn).DamageRecord(ctx, platformdb.DamageRecordParams{BeganAt: began, Places: Describe(r.Places), Conclusive: s.Conclusive()})
	}
	if len(r.Places) > 0 {
		// The record may be what is damaged, and then every instance meets that for itself.
		return r, State{Found: true, Places: Describe(r.Places)}, nil
	}
	if err != nil {
		return r, State{}, fmt.Errorf("record the check for damage: %w", err)
	}
	state, err := readState(ctx, s.conn)
	return r, state, err
}

func readState(ctx context.Context, q postgres.Querier) (State, error) {
	row, err := platformdb.New(q).DamageRead(ctx)
	if err != nil {
		return State{Found: postgres.IsDamage(err)}, fmt.Errorf("read what is known of damage: %w", err)
	}
	return State{Found: row.Found, Places: row.Places}, nil
}

// Watch is one process's part in finding damage. The zero value is ready to use.
type Watch struct {
	unreported atomic.Pointer[time.Time]
	last       atomic.Pointer[State]
}

// Met notes that a query has just met damage. It does not block.
func (w *Watch) Met() { w.unreported.Store(new(time.Now())) }

// Report passes on to every instance that damage was met, if any was.
func (w *Watch) Report(ctx context.Context, q postgres.Querier) error {
	at := w.unreported.Load()
	if at == nil {
		return nil
	}
	if err := platformdb.New(q).DamageMeet(ctx, time.Since(*at).Seconds()); err != nil {
		return fmt.Errorf("record that damage was met: %w", err)
	}
	w.unreported.CompareAndSwap(at, nil)
	return nil
}

// State returns what is known now, or what was last known if the database cannot say.
func (w *Watch) State(ctx context.Context, q postgres.Querier) State {
	// Before the row, or a report made in between would be seen in neither.
	met := w.unreported.Load() != nil
	state, err := readState(ctx, q)
	if err == nil {
		w.last.Store(new(state))
	} else if last := w.last.Load(); last != nil && last.Found {
		state = *last
	}
	state.Found = state.Found || met
	return state
}

// CheckIfDue reads the whole database at a gentle pace: daily, after each start of PostgreSQL,
// and when damage has been met. Of several instances, one does. url is as for Connect.
func (w *Watch) CheckIfDue(ctx context.Context, q postgres.Querier, url string) error {
	if row, err := platformdb.New(q).DamageRead(ctx); err != nil || !row.Due {
		return err
	}
	s, err := Connect(ctx, url, w.Met)
	if err != nil {
		return err
	}
	defer s.Close()
	if s.readOnly {
		return nil // With no record, each reading would make the next one due.
	}
	// A lock and not a duty, since a reading has no length that a lease could be set to.
	var ours bool
	if err := s.conn.QueryRow(ctx, "SELECT pg_try_advisory_lock(7301, 40)").Scan(&ours); err != nil || !ours {
		return err
	}
	if row, err := platformdb.New(q).DamageRead(ctx); err != nil || !row.Due {
		return err
	}
	resumed := time.Now()
	s.Pause = func(ctx context.Context) error {
		wake.Pause(ctx, min(restFactor*time.Since(resumed), time.Minute))
		resumed = time.Now()
		return ctx.Err()
	}
	_, _, err = s.Check(ctx)
	return err
}
