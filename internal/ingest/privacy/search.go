package privacy

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/ingest/ingestdb"
	"callvault/internal/ingest/privacy/redact"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
	"callvault/internal/provider"
	"callvault/internal/vault"
)

const (
	// rewriteBatch is how many rows are changed while the workers wait.
	rewriteBatch = 25
	// factsStep is how many events' facts one statement searches.
	factsStep = 10_000
)

// search is one reading of all that is stored, for every erased caller.
type search struct {
	*Eraser
	q        postgres.Querier
	scrubber *Scrubber
	// ending is in every fact that can still hold an erased number.
	ending string
	// upToID is the newest event when it began. Workers see to those that come later.
	upToID int64
	// ofCalls gives the alias for each event that has facts of an erased call, which is all that finds a pruned one.
	ofCalls map[int64]string
	// notes and patients count what was changed, by alias.
	notes, patients map[string]int32
}

// search does first what staff can see, since the raw events take longest. It returns the erasures of the aliases, finished.
func (e *Eraser) search(ctx context.Context, aliases []string, b newErasure, ending string) (done []Entry, err error) {
	s := &search{Eraser: e, q: e.Pool, ending: ending, ofCalls: map[int64]string{}, notes: map[string]int32{}, patients: map[string]int32{}}
	for _, step := range []func(context.Context) error{
		func(ctx context.Context) error { return s.prepare(ctx, b) },
		s.erasePatients, s.rewriteFacts, s.rewriteMarks, s.rewriteNotes, s.rewriteDayNotes, s.renameImports,
		func(ctx context.Context) error { return ingestdb.New(s.q).ErasuresOffCalls(ctx, aliases) },
		s.rewriteEvents,
		// Once more, for a worker that lacks the key and has meanwhile read an event as it was.
		s.rewriteFacts,
		s.renewStatistics,
	} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	for _, erasure := range s.scrubber.all {
		if !slices.Contains(aliases, erasure.Alias) {
			continue
		}
		row, err := ingestdb.New(s.q).ErasureFinish(ctx, ingestdb.ErasureFinishParams{
			Alias: erasure.Alias, Notes: s.notes[erasure.Alias], Patients: s.patients[erasure.Alias],
			// Its hashes can be keyed once its key is back, unless that was given up.
			StillDue: erasure.Locked && len(erasure.SealedKey) > 0,
		})
		if err != nil {
			return nil, fmt.Errorf("note that the erasure has finished: %w", err)
		}
		done = append(done, Entry(row))
	}
	if len(done) < len(aliases) {
		return nil, fmt.Errorf("%d of the erasures went from the database meanwhile", len(aliases)-len(done))
	}
	return done, nil
}

func (s *search) prepare(ctx context.Context, b newErasure) error {
	r, err := readErasureIndex(ctx, s.q, s.Sources.Keyring)
	if err != nil {
		return err
	}
	ids, err := readErasedIDs(ctx, s.q)
	if err != nil {
		return err
	}
	directory, err := practice.Load(ctx, s.q)
	if err != nil {
		return err
	}
	s.scrubber = &Scrubber{
		matcher: r.matcher(), ids: ids, learned: erasedIDs{}, searching: true, begun: b,
		sites: directory, providers: s.Sources.Providers, now: s.Now(),
	}
	s.upToID, err = vault.NewestID(ctx, s.q)
	return err
}

// rewriteEach changes rows a few at a time while the workers wait, so change reads each as it stands.
func rewriteEach[T any](ctx context.Context, s *search, rows []T, change func(context.Context, T) error) error {
	for batch := range slices.Chunk(rows, rewriteBatch) {
		err := pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
			if err := ingestdb.New(tx).WorkersPause(ctx); err != nil {
				return fmt.Errorf("pause the workers: %w", err)
			}
			s.scrubber.q, s.scrubber.batch = tx, nil
			for _, row := range batch {
				if err := change(ctx, row); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *search) mayConcern(e vault.Event, provider string) bool {
	return s.scrubber.mentioned(s.scrubber.spaceOf(e, provider), payloadOf(e)) != "" || len(s.scrubber.named(e)) > 0
}

func asEvent(row ingestdb.Fact) vault.Event {
	return vault.Event{ID: row.EventID, Delivery: vault.Delivery{Body: row.Facts}}
}

// rewriteFacts changes the facts themselves, since those of a pruned event cannot be made again.
func (s *search) rewriteFacts(ctx context.Context) error {
	calls := map[uuid.UUID]bool{}
	for after := int64(0); after < s.upToID; after += factsStep {
		rows, err := ingestdb.New(s.q).FactsHolding(ctx, ingestdb.FactsHoldingParams{
			AfterID: after, UpToID: min(after+factsStep, s.upToID), Text: []byte(s.ending), Alias: []byte(phone.AliasPrefix),
		})
		if err != nil {
			return fmt.Errorf("search the facts: %w", err)
		}
		for _, row := range rows {
			if s.mayConcern(asEvent(row), "") {
				calls[row.CallID] = true
			}
		}
	}
	if err := rewriteEach(ctx, s, slices.Collect(maps.Keys(calls)), s.rewriteCall); err != nil {
		return fmt.Errorf("rewrite facts: %w", err)
	}
	return s.Refold(ctx)
}

func (s *search) rewriteCall(ctx context.Context, id uuid.UUID) error {
	q := s.scrubber.q
	rows, err := ingestdb.New(q).FactsOfCalls(ctx, []uuid.UUID{id})
	if err != nil {
		return err
	}
	// Once the earliest has its alias, the rest follow it.
	slices.SortFunc(rows, func(a, b ingestdb.Fact) int { return int(a.EventID - b.EventID) })
	var all []call.Fact
	for _, row := range rows {
		e := asEvent(row)
		if facts, _ := call.AppendFacts(nil, row.Facts); len(facts) > 0 {
			e.ReceivedAt = facts[0].Seen
		}
		aliases, err := s.scrubber.aliasesFor(ctx, e, "", []uuid.UUID{id})
		if err != nil {
			return err
		}
		if len(aliases) > 0 {
			row.Facts = []byte(redact.Lookup(func(spelling string) string { return aliases[spelling] }).Payload(string(row.Facts)))
			if err := ingestdb.New(q).FactsRewrite(ctx, ingestdb.FactsRewriteParams{CallID: id, EventID: row.EventID, Facts: row.Facts}); err != nil {
				return err
			}
		}
		all, _ = call.AppendFacts(all, row.Facts) // The refold reports facts that cannot be read.
	}
	alias, err := s.scrubber.learnCall(ctx, id, all)
	for _, row := range rows {
		if alias != "" {
			s.ofCalls[row.EventID] = alias
		}
	}
	return err
}

// rewriteEvents searches every body, since a dead event or one of a type that we do not read belongs to no call.
// It searches again if they showed ids that the facts did not.
func (s *search) rewriteEvents(ctx context.Context) error {
	for known := -1; known != len(s.scrubber.learned); {
		known = len(s.scrubber.learned)
		var ids []int64
		err := vault.Scan(ctx, s.q, 0, s.upToID, func(e vault.Event, provider string) error {
			if s.ofCalls[e.ID] != "" || e.Rewritten() || s.mayConcern(e, provider) {
				ids = append(ids, e.ID)
			}
			return nil
		})
		if err == nil {
			err = rewriteEach(ctx, s, ids, s.rewriteEvent)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *search) rewriteEvent(ctx context.Context, id int64) error {
	return vault.Scan(ctx, s.scrubber.q, id-1, id, func(e vault.Event, name string) error {
		items := []Item{{Event: e, Provider: name, alias: s.ofCalls[id]}}
		if parser := s.scrubber.parser(name); parser != nil && !e.Pruned() {
			reading, _ := provider.Read(parser, e) // A worker reports what cannot be read.
			items[0].Facts = reading.Facts
		}
		if err := s.scrubber.Scrub(ctx, items); err != nil || !items[0].Changed || e.Pruned() {
			return err
		}
		// The count is kept with the erasure, since a search for another may be first to reach its events.
		return ingestdb.New(s.scrubber.q).ErasureCountEvent(ctx, items[0].alias)
	})
}

// erasedAfter is the Lookup for what was written at a time. It notes the alias that it last gave.
func (s *search) erasedAfter(at time.Time, gave *string) redact.Lookup {
	return func(spelling string) string {
		for _, erasure := range s.scrubber.erasuresOf(spelling) {
			if !erasure.ErasedAt.Before(at) || erasure.Alias == s.scrubber.begun.alias {
				*gave = erasure.Alias
				return erasure.Alias
			}
		}
		return ""
	}
}

// rewriteNotes empties what staff wrote about a caller, and takes the number out of what they wrote about others.
func (s *search) rewriteNotes(ctx context.Context) error {
	notes, err := ingestdb.New(s.q).NotesToSearch(ctx, s.ending)
	if err != nil {
		return fmt.Errorf("search the notes: %w", err)
	}
	for _, note := range notes {
		var alias string
		lookup := s.erasedAfter(note.AboutAt, &alias)
		to := ingestdb.NoteRewriteParams{ID: note.ID, Number: lookup.Payload(note.Number)}
		if to.Number == note.Number {
			if to.Note = lookup.Prose(note.Note); to.Note == note.Note {
				continue
			}
		}
		if err := ingestdb.New(s.q).NoteRewrite(ctx, to); err != nil {
			return fmt.Errorf("rewrite a note: %w", err)
		}
		if note.IsNote {
			s.notes[alias]++
		}
	}
	return nil
}

func (s *search) renameImports(ctx context.Context) error {
	lookup := s.erasedAfter(time.Time{}, new(string))
	imports, err := ingestdb.New(s.q).ImportNames(ctx)
	for _, i := range imports {
		if name := lookup.Prose(i.FileName); name != i.FileName && err == nil {
			err = ingestdb.New(s.q).ImportRename(ctx, ingestdb.ImportRenameParams{ID: i.ID, FileName: name})
		}
	}
	if err != nil {
		return fmt.Errorf("search the names of imported files: %w", err)
	}
	return nil
}

// renewStatistics is needed because PostgreSQL's keep sample values, such as the most frequent callers.
func (s *search) renewStatistics(ctx context.Context) error {
	if _, err := s.Pool.Exec(ctx, "ANALYZE audit_log, calls, callback_actions, events, facts, imports, replay_calls"); err != nil {
		return fmt.Errorf("renew the database's statistics: %w", err)
	}
	return nil
}
