package privacy

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/phone"
	"callvault/internal/practice"
	"callvault/internal/redact"
	"callvault/internal/secret"
	"callvault/internal/source"
	"callvault/internal/store"
	"callvault/internal/vault"
)

const (
	// rewriteBatch is how many rows are changed while the workers wait.
	rewriteBatch = 50
	// factsStep is how many events' facts one statement searches.
	factsStep = 50_000
	// endingLength is how many last digits every spelling in a fact has together.
	endingLength = 4
)

// Eraser erases callers.
type Eraser struct {
	Pool    *pgxpool.Pool // with no statement timeout
	Sources source.Registry
	// Refold returns once the calls whose facts changed have been written again.
	Refold func(context.Context) error
	Now    func() time.Time
}

// erasing is one erasure under way.
type erasing struct {
	*Eraser
	q      *store.Queries
	lookup redact.Lookup
	alias  string
	ending string
	at     time.Time
	// upToID is the newest event when it began. Workers see to those that come later.
	upToID int64
}

// Erase replaces a caller with an alias in all that is stored. It reads every
// raw event, in short steps. If it is cut off, running it again finishes it.
func (e *Eraser) Erase(ctx context.Context, c Caller, by string) (store.Erasure, error) {
	run, err := e.begin(ctx, c, by)
	if err != nil {
		return store.Erasure{}, err
	}
	done, err := run.finish(ctx)
	if err != nil {
		return done, fmt.Errorf("the erasure did not finish; erase the number again: %w", err)
	}
	return done, nil
}

// begin records the erasure as a change of settings, so every worker knows of it before it writes again.
func (e *Eraser) begin(ctx context.Context, c Caller, by string) (*erasing, error) {
	outer, err := e.Sources.KeyForSealing(ctx, e.Pool)
	if _, locked := errors.AsType[*secret.LockedError](err); locked {
		return nil, ErrNoKey
	}
	if err != nil {
		return nil, fmt.Errorf("get the encryption key: %w", err)
	}
	run := &erasing{Eraser: e, q: store.New(e.Pool), alias: phone.NewAlias(), ending: c.national[len(c.national)-endingLength:]}
	run.lookup = func(spelling string) string {
		if slices.Contains(c.spellings, spelling) {
			return run.alias
		}
		return ""
	}
	return run, practice.Edit(ctx, e.Pool, func(edit *practice.Editor) error {
		q := edit.Queries()
		known, err := readRegister(ctx, q, e.Sources.Keyring)
		if err != nil {
			return err
		}
		if known.key == nil {
			known.key = []byte(rand.Text())
		}
		h := newHasher(known.key)
		for _, earlier := range known.byDigest[h.of(c.Number)] {
			if !earlier.Finished {
				run.alias = earlier.Alias
			}
		}
		run.at = e.Now()
		row := store.ErasureBeginParams{Alias: run.alias, SealedKey: outer.Seal(known.key, keyLabel), ErasedAt: run.at, ErasedBy: by}
		for _, spelling := range slices.Compact(slices.Sorted(slices.Values(c.spellings))) {
			d := h.of(spelling)
			row.Digests = append(row.Digests, d[:])
		}
		if err := q.ErasureBegin(ctx, row); err != nil {
			return fmt.Errorf("record the erasure: %w", err)
		}
		run.upToID, err = q.EventNewestID(ctx)
		return err
	})
}

// finish does first what staff can see, since the raw events take longest.
func (e *erasing) finish(ctx context.Context) (done store.Erasure, err error) {
	counts := store.ErasureFinishParams{Alias: e.alias}
	if err := e.rewriteFacts(ctx); err != nil {
		return done, err
	}
	if counts.Notes, err = e.rewriteNotes(ctx); err != nil {
		return done, err
	}
	if err := e.renameImports(ctx); err != nil {
		return done, err
	}
	if counts.Events, err = e.rewriteEvents(ctx); err != nil {
		return done, err
	}
	// Once more, for a worker that lacks the key and has meanwhile read an event as it was.
	if err := e.rewriteFacts(ctx); err != nil {
		return done, err
	}
	// PostgreSQL's statistics keep sample values, such as the most frequent callers.
	if _, err := e.Pool.Exec(ctx, "ANALYZE calls, callback_notes, events, facts, imports"); err != nil {
		return done, fmt.Errorf("renew the database's statistics: %w", err)
	}
	return e.q.ErasureFinish(ctx, counts)
}

// rewriteEach changes rows a few at a time while the workers wait, so change reads each as it stands.
func rewriteEach[T any](ctx context.Context, pool *pgxpool.Pool, rows []T, change func(*store.Queries, T) error) error {
	for batch := range slices.Chunk(rows, rewriteBatch) {
		err := store.InTx(ctx, pool, func(q *store.Queries) error {
			if err := q.WorkersPause(ctx); err != nil {
				return fmt.Errorf("pause the workers: %w", err)
			}
			for _, row := range batch {
				// An import may have been undone since the row was found.
				if err := change(q, row); err != nil && !errors.Is(err, pgx.ErrNoRows) {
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

// rewriteFacts changes the facts themselves, since those of a pruned event cannot be made again.
func (e *erasing) rewriteFacts(ctx context.Context) error {
	for after := int64(0); after < e.upToID; after += factsStep {
		rows, err := e.q.FactsHolding(ctx, store.FactsHoldingParams{AfterID: after, UpToID: min(after+factsStep, e.upToID), Text: []byte(e.ending)})
		if err != nil {
			return fmt.Errorf("search the facts: %w", err)
		}
		rows = slices.DeleteFunc(rows, func(row store.Fact) bool { return e.lookup.Payload(string(row.Facts)) == string(row.Facts) })
		err = rewriteEach(ctx, e.Pool, rows, func(q *store.Queries, row store.Fact) error {
			facts, err := q.FactsOfEvent(ctx, store.FactsOfEventParams{CallID: row.CallID, EventID: row.EventID})
			if err != nil {
				return err
			}
			return q.FactsRewrite(ctx, store.FactsRewriteParams{CallID: row.CallID, EventID: row.EventID, Facts: []byte(e.lookup.Payload(string(facts)))})
		})
		if err != nil {
			return fmt.Errorf("rewrite facts: %w", err)
		}
	}
	return e.Refold(ctx)
}

// rewriteEvents searches every body, since a dead event or one of a type that we do not read belongs to no call.
func (e *erasing) rewriteEvents(ctx context.Context) (int32, error) {
	var ids []int64
	err := vault.Scan(ctx, e.q, 0, e.upToID, func(id int64, d vault.Delivery) error {
		if _, changed := redacted(d, e.lookup); changed {
			ids = append(ids, id)
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return int32(len(ids)), rewriteEach(ctx, e.Pool, ids, func(q *store.Queries, id int64) error {
		return vault.Scan(ctx, q, id-1, id, func(id int64, d vault.Delivery) error {
			d, _ = redacted(d, e.lookup)
			return vault.Rewrite(ctx, q, id, d, e.at)
		})
	})
}

func redacted(d vault.Delivery, lookup redact.Lookup) (_ vault.Delivery, changed bool) {
	was := string(d.Body)
	url, body := lookup.Payload(d.URL), lookup.Payload(was)
	if url == d.URL && body == was {
		return d, false
	}
	d.URL, d.Body = url, []byte(body)
	return d, true
}

// rewriteNotes empties what staff wrote about the caller, and takes the number out of what they wrote about others.
func (e *erasing) rewriteNotes(ctx context.Context) (n int32, err error) {
	notes, err := e.q.NotesToSearch(ctx, store.NotesToSearchParams{UpTo: e.at, Ending: e.ending})
	if err != nil {
		return 0, fmt.Errorf("search the notes: %w", err)
	}
	for _, note := range notes {
		to := store.NoteRewriteParams{ID: note.ID, Number: e.lookup.Payload(note.Number)}
		if to.Number == note.Number {
			if to.Note = e.lookup.Prose(note.Note); to.Note == note.Note {
				continue
			}
		}
		if err := e.q.NoteRewrite(ctx, to); err != nil {
			return n, fmt.Errorf("rewrite a note: %w", err)
		}
		n++
	}
	return n, nil
}

func (e *erasing) renameImports(ctx context.Context) error {
	imports, err := e.q.ImportNames(ctx)
	for _, i := range imports {
		if name := e.lookup.Prose(i.FileName); name != i.FileName && err == nil {
			err = e.q.ImportRename(ctx, store.ImportRenameParams{ID: i.ID, FileName: name})
		}
	}
	if err != nil {
		return fmt.Errorf("search the names of imported files: %w", err)
	}
	return nil
}
