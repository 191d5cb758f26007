package callback

// This file is the half of the fold that applies what people did, which outranks what the calls suggest.

import (
	"slices"
	"time"

	"callvault/internal/insight/insightdb"
	"callvault/internal/practice"
)

// kind is the kind of an action. These are stored.
type kind string

const (
	kindClaim   kind = "claim"
	kindRelease kind = "release"
	kindTry     kind = "try"  // the caller is still owed a call, whatever had settled the row; it may put the row off or hand it over
	kindNote    kind = "note" // words that change nothing
	kindClose   kind = "close"
	kindReopen  kind = "reopen"
	// kindCleared is a row that a call cleared under the looser rules of an earlier release.
	kindCleared kind = "cleared"
)

func (f *foldState) act(a insightdb.CallbackAction, at time.Time) {
	for _, r := range f.rowsNamed(a) {
		if f.rowOf[r.ID()] != r {
			continue // The same action has just made it part of another.
		}
		r.actedAt, r.lastAction = at, a
		switch kind(a.Kind) {
		case kindClaim:
			r.Claim, r.keptUntil = Claim{By: a.DoneBy, Until: until(a), actionID: a.ID}, practice.Later(r.keptUntil, until(a))
			r.PutOffUntil = time.Time{}
			r.tries.claimed(at)
		case kindRelease:
			if r.Claim.actionID == a.Undoes {
				r.Claim = Claim{}
			}
			if r.handOverID == a.Undoes {
				r.HandedTo, r.handOverID = "", 0
			}
		case kindTry:
			triedAt := r.triedAt(a)
			f.putBack(r, at)
			if r.Claim.By == a.DoneBy {
				r.Claim = Claim{}
			}
			r.tries.recorded(Outcome(a.Outcome), at)
			r.putOff(a, triedAt)
			f.handOver(r, a, at)
		case kindClose:
			r.tries.recorded(Outcome(a.Outcome), at)
			f.close(r, a)
		case kindReopen:
			f.undo(r, a.Undoes, at)
		case kindCleared:
			if r.State == Waiting {
				f.settle(r, State(a.Outcome), a.DoneAt)
			}
		}
	}
}

// rowsNamed finds the rows that an action is about: several, if its calls have since moved to
// different sites. If a replay or an erasure has given them all other ids, it is the row that
// the number had at that site and time.
func (f *foldState) rowsNamed(a insightdb.CallbackAction) (named []*Row) {
	for _, id := range a.CallIds {
		if r := f.rowOf[id]; r != nil && !slices.Contains(named, r) {
			named = append(named, r)
		}
	}
	if len(named) > 0 {
		return named
	}
	// A row that began later is another one.
	for _, r := range slices.Backward(f.rows) {
		if r.SiteID == a.SiteID && !r.Attempts[0].StartedAt.After(a.OwedSince) && !r.keptUntil.Before(a.OwedSince) {
			if r.SettledAt.IsZero() || !r.SettledAt.Before(a.OwedSince) {
				return []*Row{r}
			}
			break
		}
	}
	return nil
}

func until(a insightdb.CallbackAction) time.Time {
	if a.Until == nil {
		return a.DoneAt
	}
	return *a.Until
}

func (f *foldState) close(r *Row, a insightdb.CallbackAction) {
	r.closings, r.Claim = append(r.closings, a), Claim{}
	switch r.State {
	case Waiting:
		f.settle(r, Closed, a.DoneAt)
		f.splitUncovered(r, a)
	case Expired:
		f.settle(r, Closed, a.DoneAt)
	case CalledBack:
		// The person who rang knows better than the length of the call whether the caller was reached.
		if outcome := Outcome(a.Outcome); outcome == Spoke || outcome == NotNeeded {
			return
		}
		r.State = Closed
	default:
		return
	}
	r.Outcome, r.ClosedBy = Outcome(a.Outcome), a.DoneBy
}

// splitUncovered gives a row of their own to the attempts that were still going on when a row was closed.
func (f *foldState) splitUncovered(r *Row, closing insightdb.CallbackAction) {
	all := r.Attempts
	r.Attempts = nil
	for i, a := range all {
		if !a.EndedAt.After(until(closing)) || slices.Contains(closing.CallIds, a.CallID) || i == len(all)-1 && r.Attempts == nil {
			r.Attempts = append(r.Attempts, a)
		} else {
			f.addAttempt(r.SiteID, a)
		}
	}
}

// undo takes back one closing. The row returns unless someone else closed it too.
func (f *foldState) undo(r *Row, closingID int64, at time.Time) {
	i := slices.IndexFunc(r.closings, func(a insightdb.CallbackAction) bool { return a.ID == closingID })
	if i < 0 {
		return
	}
	r.closings = slices.Delete(r.closings, i, i+1)
	switch {
	case len(r.closings) == 0:
		f.putBack(r, at)
	case r.State == Closed:
		r.Outcome, r.ClosedBy = Outcome(r.closings[0].Outcome), r.closings[0].DoneBy
	}
}

// putBack has a row waiting for another Window. It takes in any other row of the same site, since a caller has only one.
func (f *foldState) putBack(r *Row, at time.Time) {
	if newer := f.waiting[r.SiteID]; newer != nil && newer != r {
		for _, a := range newer.Attempts {
			f.rowOf[a.CallID] = r
		}
		r.Attempts, r.Contacts = append(r.Attempts, newer.Attempts...), append(r.Contacts, newer.Contacts...)
		slices.SortStableFunc(r.Attempts, func(a, b Attempt) int { return a.StartedAt.Compare(b.StartedAt) })
		slices.SortStableFunc(r.Contacts, func(a, b Contact) int { return a.At.Compare(b.At) })
		if newer.Claim.Until.After(at) {
			r.Claim = newer.Claim
		}
		if newer.HandedTo != "" {
			r.HandedTo, r.handOverID = newer.HandedTo, newer.handOverID
		}
		if newer.tries.total > r.tries.total {
			r.tries = newer.tries
		}
		r.departures = append(r.departures, newer.departures...)
		f.rows = slices.DeleteFunc(f.rows, func(other *Row) bool { return other == newer })
	}
	r.State, r.Outcome, r.ClosedBy, r.SettledAt, r.closings, r.PutOffUntil = Waiting, "", "", time.Time{}, nil, time.Time{}
	r.keptUntil, f.waiting[r.SiteID] = practice.Later(r.keptUntil, at.Add(Window)), r
}
