package callback

// This file is the rule for a row. It reads no database and no clock.

import (
	"bytes"
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/google/uuid"

	"callvault/internal/call/phone"
	"callvault/internal/insight/insightdb"
	"callvault/internal/practice"
)

// history is what is known of one number, or of one call that has none.
type history struct {
	number   string
	calls    []*phoneCall
	actions  []insightdb.CallbackAction // by id
	erasedAt time.Time                  // only for an erased caller's alias
}

// step is one moment of a history: an attempt, another call or an action.
type step struct {
	at      time.Time
	attempt *phoneCall
	contact *phoneCall
	action  *insightdb.CallbackAction
}

// rank orders the steps of one moment. People act on what the phones have done.
func (s step) rank() int {
	switch {
	case s.attempt != nil:
		return 0
	case s.contact != nil:
		return 1
	default:
		return 2
	}
}

func (h history) steps() []step {
	// A person's "try again" makes an attempt of a call that we took for something else.
	tried := map[uuid.UUID]bool{}
	for _, a := range h.actions {
		if kind(a.Kind) == kindTry {
			tried[a.CallID] = true
		}
	}
	slices.SortFunc(h.calls, func(a, b *phoneCall) int { return bytes.Compare(a.ID[:], b.ID[:]) })
	steps, began := make([]step, 0, len(h.calls)+len(h.actions)), map[uuid.UUID]time.Time{}
	for _, c := range h.calls {
		switch {
		case c.leavesOwed() || c.inbound() && tried[c.ID]:
			steps, began[c.ID] = append(steps, step{at: c.StartedAt, attempt: c}), c.StartedAt
		case !c.inbound() || c.pickedUp() && !c.Stranded:
			steps = append(steps, step{at: c.connectedAt(), contact: c})
		}
	}
	for i, a := range h.actions {
		// An action follows the calls that it names, even where a provider's clock is ahead of ours.
		at := a.DoneAt
		for _, id := range a.CallIds {
			at = practice.Later(at, began[id])
		}
		steps = append(steps, step{at: at, action: &h.actions[i]})
	}
	slices.SortStableFunc(steps, func(a, b step) int { return cmp.Or(a.at.Compare(b.at), a.rank()-b.rank()) })
	return steps
}

// foldState is the state of a fold, as of its latest step.
type foldState struct {
	number  string
	now     time.Time
	rows    []*Row
	waiting map[int32]*Row // by site
	rowOf   map[uuid.UUID]*Row
}

// fold returns every row that a history makes, settled or not.
func (h history) fold(now time.Time) []Row {
	f := foldState{number: h.number, now: now, waiting: map[int32]*Row{}, rowOf: map[uuid.UUID]*Row{}}
	for _, s := range h.steps() {
		f.expire(s.at)
		switch {
		case s.attempt != nil:
			f.addAttempt(s.attempt.SiteID, s.attempt.attempt())
		case s.contact != nil:
			f.addContact(s.contact)
		default:
			f.act(*s.action, s.at)
		}
	}
	f.expire(now)

	rows, notes := make([]Row, 0, len(f.rows)), h.notes()
	for _, r := range f.rows {
		unsettled := r.State == Waiting || r.State == Expired
		switch {
		case unsettled && h.number == "" && !r.hasVoicemail():
			r.State = Withheld
		case unsettled && phone.IsAlias(h.number) && !r.keptUntil.Before(h.erasedAt):
			r.State = Erased
		}
		if r.State != Waiting || !r.Claim.Until.After(now) {
			r.Claim = Claim{}
		}
		if r.State != Waiting || !r.PutOffUntil.After(now) {
			r.PutOffUntil = time.Time{}
		}
		if r.State != Waiting {
			r.HandedTo = ""
		}
		rows = append(rows, *r)
	}
	for i := range rows {
		rows[i].Notes = notesFor(rows[i].Case, notes, now)
		if rows[i].State == Waiting {
			rows[i].Elsewhere = f.waitingBeside(rows[i].SiteID)
		}
	}
	return rows
}

func (f *foldState) expire(at time.Time) {
	for _, r := range f.waiting {
		if r.keptUntil.Before(at) {
			f.settle(r, Expired, time.Time{})
		}
	}
}

func (f *foldState) settle(r *Row, state State, at time.Time) {
	if r.State == Waiting {
		delete(f.waiting, r.SiteID)
	}
	r.State, r.SettledAt = state, at
}

func (f *foldState) addAttempt(siteID int32, a Attempt) {
	r := f.waiting[siteID]
	if r == nil {
		r = &Row{Case: Case{SiteID: siteID, Number: f.number, State: Waiting}}
		f.rows, f.waiting[siteID] = append(f.rows, r), r
	}
	r.Attempts, f.rowOf[a.CallID], r.PutOffUntil = append(r.Attempts, a), r, time.Time{}
	r.keptUntil = practice.Later(r.keptUntil, a.StartedAt.Add(Window))
}

func (f *foldState) addContact(c *phoneCall) {
	for _, r := range f.waiting {
		if state, result := c.effect(r.Case, f.now); state == Waiting {
			r.Contacts = append(r.Contacts, Contact{SiteID: c.SiteID, At: c.StartedAt, Result: result})
			if !c.inbound() && c.SiteID == r.SiteID {
				r.tries.dialled(c.StartedAt)
			}
		} else {
			f.settle(r, state, c.connectedAt())
		}
	}
}

func (f *foldState) waitingBeside(siteID int32) (others []OtherRow) {
	for _, r := range f.waiting {
		if r.SiteID != siteID {
			others = append(others, OtherRow{SiteID: r.SiteID, ClaimedBy: r.Claim.By})
		}
	}
	slices.SortFunc(others, func(a, b OtherRow) int { return cmp.Compare(a.SiteID, b.SiteID) })
	return others
}

// notes is all that people wrote, newest first.
func (h history) notes() (notes []Note) {
	reopenedBy := map[int64]string{}
	for _, a := range slices.Backward(h.actions) {
		switch kind(a.Kind) {
		case kindReopen:
			reopenedBy[a.Undoes] = a.DoneBy
		case kindTry, kindNote, kindClose:
			notes = append(notes, noteOf(a, reopenedBy[a.ID]))
		}
	}
	slices.SortStableFunc(notes, func(a, b Note) int { return b.At.Compare(a.At) })
	return notes
}

// notesFor keeps the notes of NoteLife, and any older ones that were written since the case began.
func notesFor(c Case, notes []Note, now time.Time) []Note {
	oldest := now.Add(-NoteLife)
	return notes[:sort.Search(len(notes), func(i int) bool { return notes[i].At.Before(oldest) && notes[i].At.Before(c.Attempts[0].StartedAt) })]
}
