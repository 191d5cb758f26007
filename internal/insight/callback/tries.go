package callback

// This file is about tries that did not reach the caller, and about putting a row off.

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"callvault/internal/insight/insightdb"
	"callvault/internal/practice"
)

// clockSlack is how far a provider's clock may put a call after the note that was written about it.
const clockSlack = time.Minute

// tryCount counts each try once, whether the phones told of it, a person did, or both.
type tryCount struct {
	total int
	// unrecorded says that nobody has recorded anything since the latest call.
	unrecorded bool
	// undialledAt is when the latest try was recorded, if no call is known for it.
	undialledAt time.Time
	// beganAt is when the try that is yet to be recorded was dialled, or failing that claimed. It is zero if neither is known.
	beganAt time.Time
}

func (t *tryCount) dialled(at time.Time) {
	if recorded := t.undialledAt; recorded.IsZero() || at.After(recorded.Add(clockSlack)) {
		t.total, t.unrecorded, t.beganAt = t.total+1, true, at
	}
	t.undialledAt = time.Time{}
}

func (t *tryCount) claimed(at time.Time) {
	if !t.unrecorded {
		t.beganAt = at
	}
}

func (t *tryCount) recorded(outcome Outcome, at time.Time) {
	if outcome == NoAnswer && !t.unrecorded {
		t.total, t.undialledAt = t.total+1, at
	}
	t.unrecorded, t.beganAt = false, time.Time{}
}

// Tries counts the times that the row's site rang the caller and did not reach them.
func (r Row) Tries() int { return r.tries.total }

// RecordNoAnswer is Record for someone whose page showed a number of attempts. Zero is not known.
func (s *Service) RecordNoAnswer(ctx context.Context, who Actor, callID uuid.UUID, text string, attemptsShown int) (Row, error) {
	return s.withNote(ctx, who, callID, NoAnswer, text, func(l lockedRow, action insightdb.CallbackActionAddParams) error {
		return l.recordNoAnswer(ctx, action, attemptsShown)
	})
}

func (r Row) rangAfter(at time.Time) bool {
	return slices.ContainsFunc(r.Attempts, func(a Attempt) bool { return a.StartedAt.After(at) })
}

// rangSinceTry reports whether the caller has made an attempt that the try being recorded was no reply to.
func (r Row) rangSinceTry(attemptsShown int) bool {
	if r.tries.beganAt.IsZero() {
		return attemptsShown > 0 && len(r.Attempts) > attemptsShown
	}
	return r.rangAfter(r.tries.beganAt)
}

// recordNoAnswer puts the row off, or closes it at the site's last try. Which it was is stored,
// so a later change to the site's number of tries leaves it as it is. A caller who has rung again stays in view.
func (l lockedRow) recordNoAnswer(ctx context.Context, action insightdb.CallbackActionAddParams, attemptsShown int) error {
	switch {
	case l.closedAlreadyBy(action), l.State == Waiting && !l.rangAfter(l.actedAt) && !l.tries.unrecorded && l.repeats(action):
		return nil
	case len(l.closings) > 0, l.State == GotThrough, l.State == NotOwed:
		// Nobody is owed a call, and an unanswered one does not change that.
		return l.add(ctx, kindNote, action)
	case l.rangSinceTry(attemptsShown):
		return l.add(ctx, kindTry, action)
	}
	directory, err := practice.Load(ctx, l.q)
	if err != nil {
		return err
	}
	after := l.tries
	if after.recorded(NoAnswer, l.now); after.total >= int(directory.Site(l.SiteID).CallbackTries()) {
		// An attempt since the try whose events are late gets a row of its own.
		action.Until = new(cmp.Or(l.tries.beganAt, l.coversTo()))
		return l.add(ctx, kindClose, action)
	}
	action.Until = new(l.now.Add(RetryAfter))
	return l.add(ctx, kindTry, action)
}

// repeats reports whether the actor has just done the very same, as when a reply was lost.
func (l lockedRow) repeats(a insightdb.CallbackActionAddParams) bool {
	last := l.lastAction
	return last.DoneBy == l.who.Name && last.Outcome == a.Outcome && last.Note == a.Note && last.ToPerson == a.ToPerson &&
		siteOrNone(last.ToSiteID) == siteOrNone(a.ToSiteID) && l.now.Sub(last.DoneAt) < ClaimLife
}

// PutOff takes a row out of the way until a time. Like Record, it puts back a row that has left the list.
func (s *Service) PutOff(ctx context.Context, who Actor, callID uuid.UUID, when When, text string) (Row, error) {
	return s.withNote(ctx, who, callID, Retry, text, func(l lockedRow, action insightdb.CallbackActionAddParams) error {
		directory, err := practice.Load(ctx, l.q)
		if err != nil {
			return err
		}
		if action.Until, err = when.at(directory.Site(l.SiteID), l.now); err != nil {
			return err
		}
		return l.keepOwed(ctx, action)
	})
}

// triedAt is the time after which an attempt that an action does not name is news to whoever recorded it.
// Ask before the action is applied.
func (r *Row) triedAt(a insightdb.CallbackAction) time.Time {
	switch {
	case Outcome(a.Outcome) != NoAnswer:
		return a.DoneAt
	case r.State != Waiting:
		return r.Last().StartedAt // Later attempts are in another row, which this one is about to take in.
	default:
		return cmp.Or(r.tries.beganAt, a.DoneAt)
	}
}

// putOff applies a try's time. A caller who has been ringing again since the try is not kept waiting.
func (r *Row) putOff(a insightdb.CallbackAction, triedAt time.Time) {
	r.PutOffUntil = time.Time{}
	rangMeanwhile := slices.ContainsFunc(r.Attempts, func(at Attempt) bool { return at.EndedAt.After(triedAt) && !slices.Contains(a.CallIds, at.CallID) })
	if a.Until == nil || rangMeanwhile {
		return
	}
	// Its Window starts when it is back in view.
	r.PutOffUntil, r.keptUntil = *a.Until, practice.Later(r.keptUntil, a.Until.Add(Window))
}
