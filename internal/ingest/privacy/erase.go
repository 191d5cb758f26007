package privacy

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/call/phone"
	"callvault/internal/ingest/ingestdb"
	"callvault/internal/ingest/source"
	"callvault/internal/platform/secret"
	"callvault/internal/practice"
	"callvault/internal/vault"
)

const (
	// endingLength is how many last digits every spelling in a fact has together.
	endingLength = 4
	// abandonedAfter is when an erasure that has not finished is taken to have been cut off.
	abandonedAfter = 10 * time.Minute
)

// Eraser erases callers.
type Eraser struct {
	Pool    *pgxpool.Pool // with no statement timeout
	Sources source.Registry
	// Refold returns once the calls whose facts changed have been written again.
	Refold func(context.Context) error
	// Begun makes an erasure last outside the database. It is called before anything is rewritten.
	Begun func(context.Context) error
	Now   func() time.Time
}

// Erase replaces a caller with an alias in all that is stored. It reads every
// raw event, in short steps. If it is cut off, running it again finishes it.
func (e *Eraser) Erase(ctx context.Context, c Caller, by string) (Entry, error) {
	b, err := e.begin(ctx, c, by)
	if err != nil {
		return Entry{}, err
	}
	var done []Entry
	if err = e.Begun(ctx); err == nil {
		done, err = e.search(ctx, []string{b.alias}, b, c.national[len(c.national)-endingLength:])
	}
	if err != nil {
		return Entry{}, fmt.Errorf("the erasure did not finish; erase the number again: %w", err)
	}
	return done[0], nil
}

// begin records the erasure as a change of settings, so every worker knows of it before it writes again.
func (e *Eraser) begin(ctx context.Context, c Caller, by string) (newErasure, error) {
	outer, err := e.Sources.KeyForSealing(ctx, e.Pool)
	if _, locked := errors.AsType[*secret.LockedError](err); locked {
		return newErasure{}, ErrNoKey
	}
	if err != nil {
		return newErasure{}, fmt.Errorf("get the encryption key: %w", err)
	}
	b := newErasure{alias: phone.NewAlias()}
	err = practice.Edit(ctx, e.Pool, func(edit *practice.Editor) error {
		q := edit.Tx()
		known, err := readErasureIndex(ctx, q, e.Sources.Keyring)
		if err != nil {
			return err
		}
		for _, earlier := range known.matcher().erasuresOf(c.Number) {
			if !earlier.Finished {
				b.alias = earlier.Alias
			}
		}
		key := []byte(rand.Text())
		if len(known.keys) > 0 {
			key = known.keys[0]
		}
		row := ingestdb.ErasureBeginParams{Alias: b.alias, SealedKey: outer.Seal(key, keyLabel), ErasedAt: e.Now(), ErasedBy: by}
		for _, spelling := range slices.Compact(slices.Sorted(slices.Values(c.spellings))) {
			d := newHasher(key).of(spelling)
			row.Digests = append(row.Digests, d[:])
		}
		if err := ingestdb.New(q).ErasureBegin(ctx, row); err != nil {
			return fmt.Errorf("record the erasure: %w", err)
		}
		// A file that waits on the import page is sealed, so it cannot be searched. Its sender has it still.
		if err := ingestdb.New(q).DraftsDeleteAll(ctx); err != nil {
			return fmt.Errorf("delete the files that wait to be imported: %w", err)
		}
		b.upToID, err = vault.NewestID(ctx, q)
		return err
	})
	return b, err
}

// Outstanding is what is left to do for the erasures so far. It is done from their keyed hashes alone.
type Outstanding struct {
	aliases []string
	// numbers means that facts may still hold an erased number.
	numbers bool
	// ids are of calls that were erased late, whose earlier events may name nothing else.
	ids []string
	// Locked means that some erasure can be brought only part of the way, for want of its key.
	Locked bool
	// Restored means that a restore has brought a caller back.
	Restored bool
	any      bool
}

// Any reports whether there is anything that can be seen to its end.
func (o Outstanding) Any() bool { return o.any }

// Outstanding finds the erasures that a restore undid, that an earlier release made, or that were cut off.
func (e *Eraser) Outstanding(ctx context.Context) (o Outstanding, err error) {
	r, err := readErasureIndex(ctx, e.Pool, e.Sources.Keyring)
	if err != nil || len(r.all) == 0 {
		return o, err
	}
	if o.ids, err = ingestdb.New(e.Pool).ErasedIDsUnsearched(ctx); err != nil {
		return o, fmt.Errorf("read the ids of erased calls: %w", err)
	}
	o.any = len(o.ids) > 0
	for _, erasure := range r.all {
		if !erasure.Due && (erasure.Finished || e.Now().Sub(erasure.ErasedAt) < abandonedAfter) {
			continue
		}
		if erasure.Locked && !erasure.Finished {
			continue
		}
		o.aliases = append(o.aliases, erasure.Alias)
		o.numbers, o.Restored = o.numbers || !erasure.Finished, o.Restored || erasure.Restored != ""
		o.any, o.Locked = o.any || !erasure.Locked, o.Locked || erasure.Locked
	}
	return o, nil
}

// Finish does what is outstanding, in one reading of the raw events.
func (e *Eraser) Finish(ctx context.Context, o Outstanding) error {
	ending := phone.AliasPrefix
	if o.numbers {
		ending = ""
	}
	if _, err := e.search(ctx, o.aliases, newErasure{}, ending); err != nil {
		return fmt.Errorf("finish erasing callers: %w", err)
	}
	if err := ingestdb.New(e.Pool).ErasedIDsSearched(ctx, o.ids); err != nil {
		return fmt.Errorf("note the search for erased calls: %w", err)
	}
	return nil
}

// Elsewhere names the copies that an erasure cannot reach.
const Elsewhere = "Backups, exported files and the phone provider still have their own copies."

// Summary says what an erasure did.
func Summary(e Entry) string {
	if e.Calls+e.Events+e.Notes+e.Patients == 0 {
		return "Nothing was held for that number; check that it is the right one. Its earlier calls will be erased if they arrive later."
	}
	count := func(n int32, noun string) string {
		if n != 1 {
			noun += "s"
		}
		return fmt.Sprint(n, " ", noun)
	}
	summary := fmt.Sprintf("Erased the caller from %s, %s and %s. The calls still count in totals.",
		count(e.Calls, "call"), count(e.Events, "raw event"), count(e.Notes, "note"))
	if e.Patients > 0 {
		summary += " Took " + count(e.Patients, "name") + " off the patient list."
	}
	return summary
}
