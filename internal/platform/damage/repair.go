package damage

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"callvault/internal/platform/platformdb"
	"callvault/internal/platform/postgres"
)

// Repair says how far a repair may go.
type Repair struct {
	// AcceptLoss allows giving up rows that cannot be made again.
	AcceptLoss bool
	// CheckRoom, if set, fails unless the database's disk can take so many more bytes.
	CheckRoom func(bytes int64) error
	// Installation is the id that the data folder has, in case the database loses its own.
	Installation uuid.UUID
	Now          time.Time
}

// Repaired is what a repair did. With an error, it is what was done before it.
type Repaired struct {
	Notes []string // whole sentences, for whoever ran it
	// ReplayID is a replay that has been started, to make lost results again, or 0.
	ReplayID int64
}

func (r *Repaired) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// Repair rebuilds damaged indexes, and writes damaged tables afresh without their
// damaged pages. The tables change in one transaction, so it can be interrupted.
// It leaves calls to fold again, which workers do.
func (s *Session) Repair(ctx context.Context, r Repair) (done Repaired, err error) {
	places, err := s.rebuildIndexes(ctx, &done)
	if err != nil {
		return done, err
	}
	if i := slices.IndexFunc(places, func(p Place) bool { return p.Catalog }); i >= 0 {
		return done, beyondRepair(places[i].String() + " is damaged, and PostgreSQL itself needs it")
	}
	damaged := tablesOf(places, func(p Place) bool { return p.Index == "" })
	if !r.AcceptLoss {
		if err := s.checkNothingIsLost(ctx, places); err != nil {
			return done, err
		}
	}
	if err := s.rewrite(ctx, r, damaged, &done); err != nil {
		return done, err
	}
	return done, s.confirm(ctx, tablesOf(places, func(Place) bool { return true }))
}

func beyondRepair(why string) error {
	return fmt.Errorf(`%s, so this database cannot be repaired; restore the latest backup into a new one, as the manual's page on backups says`, why)
}

func tablesOf(places []Place, chosen func(Place) bool) (tables []string) {
	for _, p := range places {
		if chosen(p) && !slices.Contains(tables, p.Table) {
			tables = append(tables, p.Table)
		}
	}
	return tables
}

// rebuildIndexes returns the damage that rebuilding indexes does not cure.
func (s *Session) rebuildIndexes(ctx context.Context, done *Repaired) ([]Place, error) {
	r, err := s.scan(ctx, s.tables)
	if err != nil {
		return nil, err
	}
	known, _ := readState(ctx, s.conn) // Where this cannot be read, the reading is all there is to go by.
	if len(r.Places) == 0 && !known.Found {
		return nil, nil
	}
	// What a query met and a reading cannot place is in an index.
	if len(r.Places) == 0 || !s.Conclusive() {
		relations, err := s.relations(ctx, s.tables)
		if err != nil {
			return nil, err
		}
		for _, rel := range relations {
			if rel.Kind == "r" && !rel.Catalog {
				if _, err := s.reindex(ctx, "TABLE "+rel.Name); err != nil {
					return nil, err
				}
			}
		}
		done.note("Rebuilt the indexes of every table that can be read.")
	}
	for _, p := range r.Places {
		if p.Index == "" || !s.Conclusive() && !p.Catalog {
			continue
		}
		if rebuilt, err := s.reindex(ctx, "INDEX "+p.Index); err != nil {
			return nil, err
		} else if rebuilt {
			done.note("Rebuilt the index %s, which lost nothing.", p.Index)
		}
	}
	r, err = s.scan(ctx, tablesOf(r.Places, func(Place) bool { return true }))
	return r.Places, err
}

// reindex does nothing where the table is damaged too: writing that afresh makes its indexes.
func (s *Session) reindex(ctx context.Context, what string) (rebuilt bool, err error) {
	_, err = s.conn.Exec(ctx, "REINDEX "+what)
	if err != nil && !isUnreadable(err) {
		return false, fmt.Errorf("REINDEX %s: %w", what, err)
	}
	return err == nil, nil
}

func (s *Session) checkNothingIsLost(ctx context.Context, places []Place) error {
	var lossy []Place
	for _, p := range places {
		replaceable := p.Index != "" || rules[p.Table].replaceable
		if p.Table == "facts" && p.Index == "" {
			// They are made again from the events' bytes, of which retention may have taken some.
			err := s.conn.QueryRow(ctx, "SELECT NOT EXISTS (SELECT FROM events WHERE octet_length(head) = 0)").Scan(&replaceable)
			if err != nil && !isUnreadable(err) {
				return fmt.Errorf("look for pruned events: %w", err)
			}
		}
		if !replaceable {
			lossy = append(lossy, p)
		}
	}
	if lossy == nil {
		return nil
	}
	return fmt.Errorf(`damage in %s cannot be rebuilt, and no row was changed; run "callvault restore --replace" with the latest backup, `+
		`which keeps the events that are newer, or "callvault repair --accept-loss" to give up what is damaged and keep all the rest`, Describe(lossy))
}

// rewrite holds every table, so that a running server spools and sees no half-repaired state.
func (s *Session) rewrite(ctx context.Context, r Repair, tables []string, done *Repaired) error {
	if len(tables) == 0 {
		return nil
	}
	var size int64
	var all []string
	err := s.conn.QueryRow(ctx, `SELECT (SELECT sum(pg_total_relation_size(t::regclass)) FROM unnest($1::text[]) t)::bigint,
		ARRAY(SELECT t FROM unnest($2::text[]) t WHERE to_regclass(t) IS NOT NULL)`, tables, s.tables).Scan(&size, &all)
	if err != nil {
		return fmt.Errorf("measure the damaged tables: %w", err)
	}
	if r.CheckRoom != nil {
		// Each is copied out and back, and the old files stay until the commit.
		if err := r.CheckRoom(2 * size); err != nil {
			return err
		}
	}
	w := rewriter{Session: s, options: r}
	err = pgx.BeginFunc(ctx, s.conn, func(tx pgx.Tx) error {
		w.tx = tx
		if _, err := tx.Exec(ctx, "SET LOCAL idle_in_transaction_session_timeout = 0"); err != nil {
			return err
		}
		if err := postgres.LockTables(ctx, tx, all, "ACCESS EXCLUSIVE"); err != nil {
			return err
		}
		return w.run(ctx, tables)
	})
	if err != nil {
		return fmt.Errorf("no row was changed: %w", err)
	}
	done.Notes, done.ReplayID = append(done.Notes, w.Notes...), w.ReplayID
	return nil
}

// confirm reads the repaired tables again, and only then ends the reason for admins.
func (s *Session) confirm(ctx context.Context, tables []string) error {
	r, err := s.scan(ctx, tables)
	if err != nil {
		return err
	}
	if len(r.Places) > 0 {
		return fmt.Errorf("after the repair there is damage in %s, so the disk may be failing; move the database to another disk, and run this again", Describe(r.Places))
	}
	// Damage may have kept the database from being migrated as far as the record's table.
	var now time.Time
	var recorded bool
	err = s.conn.QueryRow(ctx, "SELECT now(), to_regclass('damage_checks') IS NOT NULL").Scan(&now, &recorded)
	if err == nil && recorded {
		err = platformdb.New(s.conn).DamageRecord(ctx, platformdb.DamageRecordParams{BeganAt: now, Conclusive: true})
	}
	if err != nil {
		return fmt.Errorf("the damage is repaired, but that could not be recorded; run this again: %w", err)
	}
	return nil
}
