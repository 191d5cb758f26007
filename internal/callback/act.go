package callback

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"callvault/internal/phone"
	"callvault/internal/practice"
	"callvault/internal/store"
)

// Why an action is refused.
var (
	// ErrNoCase is also the answer about another site's call, so that it tells nothing.
	ErrNoCase     = errors.New("no such call-back")
	ErrSettled    = errors.New("the call-back is no longer on the list")
	ErrNotYours   = errors.New("someone else closed the call-back")
	ErrBadOutcome = errors.New("choose what happened")
	ErrBadNote    = fmt.Errorf("write the note as plain text of at most %d characters", NoteLimit)
)

// ClaimedError says that somebody else got there first.
type ClaimedError struct{ Claim }

func (e ClaimedError) Error() string { return "claimed by " + e.By }

// Actor is who acts on the list.
type Actor struct {
	Name    string
	Scope   practice.Scope
	Manager bool // may undo what others did
}

// turn is one actor's sole hold on a case, for the length of a transaction.
type turn struct {
	Case
	q     *store.Queries
	claim Claim
	now   time.Time
}

// withCase runs act on the case that has the call among its attempts.
func (d *Desk) withCase(ctx context.Context, who Actor, callID uuid.UUID, act func(turn) error) error {
	return store.InTx(ctx, d.pool, func(q *store.Queries) error {
		c, err := q.CallGet(ctx, callID)
		if errors.Is(err, pgx.ErrNoRows) || err == nil && !who.Scope.Allows(c.SiteID) {
			return ErrNoCase
		}
		if err == nil {
			err = q.CallbackLock(ctx, fmt.Sprint(c.SiteID, " ", c.FromNumber))
		}
		if err != nil {
			return fmt.Errorf("find the call-back: %w", err)
		}
		now := d.now()
		cases, err := readCases(ctx, q, store.CallbackMissesParams{
			SiteIds: []int32{c.SiteID}, Froms: []time.Time{c.StartedAt.Add(-Window)}, Tos: []time.Time{endOfTime}, Number: c.FromNumber,
		}, now)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(cases, func(c Case) bool { return c.has(callID) })
		if i < 0 || cases[i].State == Withheld || phone.IsAlias(cases[i].Number) {
			return ErrNoCase
		}
		standing, err := readClaims(ctx, q, now)
		if err != nil {
			return err
		}
		return act(turn{Case: cases[i], q: q, claim: standing.on(cases[i]), now: now})
	})
}

func (t turn) release(ctx context.Context) error {
	return t.q.CallbackRelease(ctx, store.CallbackReleaseParams{CallIds: t.CallIDs(), Now: t.now})
}

// Claim takes a row for ClaimLife, or renews the actor's own claim.
func (d *Desk) Claim(ctx context.Context, who Actor, callID uuid.UUID) error {
	return d.withCase(ctx, who, callID, func(t turn) error {
		switch {
		case t.State != Waiting:
			return ErrSettled
		case t.claim.By != "" && t.claim.By != who.Name:
			return ClaimedError{t.claim}
		}
		if err := t.release(ctx); err != nil {
			return err
		}
		// The latest attempt is the last to pass out of Window.
		return t.q.CallbackClaim(ctx, store.CallbackClaimParams{CallID: t.Last().CallID, ClaimedBy: who.Name, Until: t.now.Add(ClaimLife)})
	})
}

// Release gives up the actor's claim. A manager may end anyone's.
func (d *Desk) Release(ctx context.Context, who Actor, callID uuid.UUID) error {
	return d.withCase(ctx, who, callID, func(t turn) error {
		if t.claim.By != "" && t.claim.By != who.Name && !who.Manager {
			return ClaimedError{t.claim}
		}
		return t.release(ctx)
	})
}

// Record saves what came of a call-back, which closes it unless the outcome is
// Retry. It needs no claim and takes a row that has left the list: the call that
// the note is about may itself have cleared the row, or outlasted the claim.
func (d *Desk) Record(ctx context.Context, who Actor, callID uuid.UUID, outcome Outcome, text string) error {
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	switch {
	case !slices.Contains(Outcomes, outcome):
		return ErrBadOutcome
	case !utf8.ValidString(text), utf8.RuneCountInString(text) > NoteLimit, strings.ContainsFunc(text, isControl):
		return ErrBadNote
	}
	return d.withCase(ctx, who, callID, func(t turn) error {
		note := store.CallbackNoteAddParams{
			SiteID: t.SiteID, Number: t.Number, CallID: t.ID(), CallIds: t.CallIDs(), OwedSince: t.Since(),
			Outcome: string(outcome), Note: text, WrittenBy: who.Name, WrittenAt: t.now,
		}
		if outcome != Retry {
			note.CoversTo = new(t.coversTo())
		}
		if repeat, err := t.repeats(ctx, note); repeat || err != nil {
			return err
		}
		if err := t.q.CallbackNoteAdd(ctx, note); err != nil {
			return fmt.Errorf("save the call-back's note: %w", err)
		}
		if outcome == Retry && t.claim.By != who.Name {
			return nil
		}
		return t.release(ctx)
	})
}

func isControl(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }

// coversTo reaches the present only for a row that is on the list, to take in
// calls whose events are late. A note on a settled case must not close a newer one.
func (t turn) coversTo() time.Time {
	end := slices.MaxFunc(t.Attempts, func(a, b Attempt) int { return a.EndedAt.Compare(b.EndedAt) }).EndedAt
	if t.State == Waiting && t.now.After(end) {
		return t.now
	}
	return end
}

// repeats reports whether the same form was sent a moment ago, as by a double click.
func (t turn) repeats(ctx context.Context, note store.CallbackNoteAddParams) (bool, error) {
	recent, err := t.q.CallbackNotes(ctx, store.CallbackNotesParams{Since: t.now.Add(-time.Minute), CallIds: t.CallIDs()})
	return slices.ContainsFunc(recent, func(n store.CallbackNote) bool {
		return n.WrittenBy == note.WrittenBy && n.Outcome == note.Outcome && n.Note == note.Note && n.ReopenedBy == ""
	}), err
}

// Reopen undoes the actor's closing, or for a manager anyone's. The note stays.
// It reports whether the row is back, which it is not once a call has settled it.
func (d *Desk) Reopen(ctx context.Context, who Actor, callID uuid.UUID) (back bool, err error) {
	err = d.withCase(ctx, who, callID, func(t turn) error {
		if t.State != Closed {
			return nil
		}
		undone, err := t.q.CallbackReopen(ctx, store.CallbackReopenParams{
			CallIds: t.CallIDs(), SiteID: t.SiteID, Number: t.Number, ClosedAt: t.SettledAt, ReopenedBy: who.Name, Anyones: who.Manager,
		})
		if err == nil && undone == 0 {
			return ErrNotYours
		}
		return err
	})
	if err != nil {
		return false, err
	}
	err = d.withCase(ctx, who, callID, func(t turn) error {
		back = t.State == Waiting
		return nil
	})
	return back, err
}
