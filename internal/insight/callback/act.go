package callback

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/ingest/callstore"
	"callvault/internal/insight/insightdb"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
)

// Why an action is refused.
var (
	// ErrNoCase is also the answer about another site's call, so that it tells nothing.
	ErrNoCase     = refusal.NotFound("no such call-back")
	ErrBadOutcome = refusal.Invalid("choose what happened")
	ErrBadNote    = refusal.Invalid("write the note as plain text of at most %d characters", NoteLimit)
)

// Why an action is refused, given the state of its row.
var (
	ErrClaimed    = refusal.Conflict("someone else has claimed the call-back")
	ErrHandedOver = refusal.Conflict("the call-back was handed to someone else")
	ErrSettled    = refusal.Conflict("the call-back is no longer on the list")
	ErrNotYours   = refusal.Forbidden("someone else closed the call-back")
)

// Actor is who acts on the list.
type Actor struct {
	Name    string
	Scope   practice.Scope
	Manager bool // may undo what others did
}

// lockedRow is a row that one actor alone may change, for the length of a transaction.
type lockedRow struct {
	Row
	reader
	who Actor
}

// withRow runs act on the row that has the call among its attempts, and returns that row as
// it then stands, also when act refuses.
func (s *Service) withRow(ctx context.Context, who Actor, callID uuid.UUID, act func(lockedRow) error) (row Row, err error) {
	err = pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		calls, err := callstore.Rows(ctx, tx, callID)
		if len(calls) == 0 {
			return cmp.Or[error](err, ErrNoCase)
		}
		c := calls[0]
		if call.Direction(c.Direction) != call.Inbound || phone.IsAlias(c.FromNumber) {
			return ErrNoCase
		}
		if err := insightdb.New(tx).CallbackLock(ctx, c.FromNumber); err != nil {
			return fmt.Errorf("lock the call-back: %w", err)
		}
		r := reader{q: tx, now: s.now()}
		if row, err = r.rowOfCall(ctx, c, who.Scope); err != nil {
			return err
		}
		if !row.recent(r.now) || row.State == Withheld || row.State == NotOwed && row.Number == "" && call.Outcome(c.Outcome) != call.Voicemail {
			return ErrNoCase
		}
		if err := act(lockedRow{Row: row, reader: r, who: who}); err != nil {
			return err
		}
		row, err = r.rowOfCall(ctx, c, who.Scope)
		return err
	})
	return row.seenFrom(who.Scope), err
}

// rowOfCall goes by the row's site, which after a hand-over is not the call's.
func (r reader) rowOfCall(ctx context.Context, c callstore.Row, scope practice.Scope) (Row, error) {
	found := notOwed(c)
	err := r.rowsOf(ctx, callers{callerOf(c.FromNumber, c.ID): {}}, allTime, func(row Row) {
		if row.Has(c.ID) {
			found = row
		}
	})
	if err != nil {
		return Row{}, err
	}
	found, allowed := found.at(scope.Allows)
	if !allowed || !found.Has(c.ID) {
		return Row{}, ErrNoCase
	}
	return found, nil
}

// add appends an action, of which the caller gives only what is particular to its kind.
func (l lockedRow) add(ctx context.Context, k kind, a insightdb.CallbackActionAddParams) error {
	a.Kind, a.DoneBy = string(k), l.who.Name
	a.SiteID, a.Number, a.CallID, a.CallIds, a.OwedSince = l.SiteID, l.Number, l.ID(), l.CallIDs(), l.Since()
	// It comes after all that the actor saw, whichever instance's or provider's clock is ahead.
	a.DoneAt = practice.Later(l.now, practice.Later(l.SettledAt, l.actedAt))
	if err := insightdb.New(l.q).CallbackActionAdd(ctx, a); err != nil {
		return fmt.Errorf("save what was done about the call-back: %w", err)
	}
	return nil
}

// Find returns the row that has a call among its attempts, whether or not it is on the list.
func (s *Service) Find(ctx context.Context, who Actor, callID uuid.UUID) (Row, error) {
	return s.withRow(ctx, who, callID, func(lockedRow) error { return nil })
}

// Claim takes a row for ClaimLife, or renews the actor's own claim. A row that was put off comes back.
func (s *Service) Claim(ctx context.Context, who Actor, callID uuid.UUID) (Row, error) {
	return s.withRow(ctx, who, callID, func(l lockedRow) error {
		switch {
		case l.State != Waiting:
			return ErrSettled
		case l.Claim.By != "" && l.Claim.By != who.Name:
			return ErrClaimed
		case l.HandedTo != "" && l.HandedTo != who.Name && l.Claim.By != who.Name:
			return ErrHandedOver
		}
		return l.add(ctx, kindClaim, insightdb.CallbackActionAddParams{Until: new(l.now.Add(ClaimLife))})
	})
}

// Release gives up the actor's claim. A manager may end anyone's.
func (s *Service) Release(ctx context.Context, who Actor, callID uuid.UUID) (Row, error) {
	return s.withRow(ctx, who, callID, func(l lockedRow) error {
		switch {
		case l.Claim.By == "":
			return nil
		case l.Claim.By != who.Name && !who.Manager:
			return ErrClaimed
		}
		return l.add(ctx, kindRelease, insightdb.CallbackActionAddParams{Undoes: l.Claim.actionID})
	})
}

// GiveBack makes a row that was handed to a colleague everyone's again.
func (s *Service) GiveBack(ctx context.Context, who Actor, callID uuid.UUID) (Row, error) {
	return s.withRow(ctx, who, callID, func(l lockedRow) error {
		if l.HandedTo == "" {
			return nil
		}
		return l.add(ctx, kindRelease, insightdb.CallbackActionAddParams{Undoes: l.handOverID})
	})
}

// Record saves what came of a call-back. Retry leaves the row on the list, or puts it back, NoAnswer
// is a try, and any other outcome closes it. It needs no claim and takes a row that has left
// the list: the call that the note is about may itself have cleared the row.
func (s *Service) Record(ctx context.Context, who Actor, callID uuid.UUID, outcome Outcome, text string) (Row, error) {
	if !slices.Contains(Outcomes, outcome) || outcome == HandedOver {
		return Row{}, ErrBadOutcome
	}
	return s.withNote(ctx, who, callID, outcome, text, func(l lockedRow, action insightdb.CallbackActionAddParams) error {
		switch {
		case outcome == Retry:
			return l.keepOwed(ctx, action)
		case outcome == NoAnswer:
			return l.recordNoAnswer(ctx, action, 0)
		case l.closedAlreadyBy(action):
			return nil
		}
		action.Until = new(l.coversTo())
		return l.add(ctx, kindClose, action)
	})
}

// withNote is withRow for an action that has an outcome and words. Once a row
// is another site's, they reach that site as a note, and change nothing else.
func (s *Service) withNote(ctx context.Context, who Actor, callID uuid.UUID, outcome Outcome, text string,
	act func(lockedRow, insightdb.CallbackActionAddParams) error,
) (Row, error) {
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	if !utf8.ValidString(text) || utf8.RuneCountInString(text) > NoteLimit || strings.ContainsFunc(text, isControl) {
		return Row{}, ErrBadNote
	}
	return s.withRow(ctx, who, callID, func(l lockedRow) error {
		action := insightdb.CallbackActionAddParams{Outcome: string(outcome), Note: text}
		switch {
		case l.State != Moved:
			return act(l, action)
		case len(l.Notes) > 0 && l.Notes[0].By == who.Name && l.Notes[0].Outcome == outcome && l.Notes[0].Text == text:
			return nil
		default:
			return l.add(ctx, kindNote, action)
		}
	})
}

// keepOwed adds an action that says that the caller is still owed a call.
func (l lockedRow) keepOwed(ctx context.Context, action insightdb.CallbackActionAddParams) error {
	if err := l.undo(ctx, l.closings); err != nil {
		return err
	}
	return l.add(ctx, kindTry, action)
}

// closedAlreadyBy reports whether this is the very same closing again, as after a lost reply.
func (l lockedRow) closedAlreadyBy(action insightdb.CallbackActionAddParams) bool {
	return slices.ContainsFunc(l.closings, func(a insightdb.CallbackAction) bool {
		return a.DoneBy == l.who.Name && a.Outcome == action.Outcome && a.Note == action.Note
	})
}

func isControl(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }

// coversTo reaches the present only for a row that is on the list, to take in
// calls whose events are late. A note on a settled case must not close a newer one.
func (l lockedRow) coversTo() time.Time {
	end := slices.MaxFunc(l.Attempts, func(a, b Attempt) int { return a.EndedAt.Compare(b.EndedAt) }).EndedAt
	if l.State == Waiting {
		return practice.Later(end, l.now)
	}
	return end
}

// Reopen undoes the actor's closings of a row, or for a manager everyone's. The notes
// stay. The row is back on the list unless someone else's closing is left.
func (s *Service) Reopen(ctx context.Context, who Actor, callID uuid.UUID) (Row, error) {
	return s.withRow(ctx, who, callID, func(l lockedRow) error {
		theirs := slices.DeleteFunc(slices.Clone(l.closings), func(a insightdb.CallbackAction) bool { return a.DoneBy != who.Name && !who.Manager })
		if len(theirs) == 0 && len(l.closings) > 0 {
			return ErrNotYours
		}
		return l.undo(ctx, theirs)
	})
}

func (l lockedRow) undo(ctx context.Context, closings []insightdb.CallbackAction) error {
	for _, closing := range closings {
		if err := l.add(ctx, kindReopen, insightdb.CallbackActionAddParams{Undoes: closing.ID}); err != nil {
			return err
		}
	}
	return nil
}
