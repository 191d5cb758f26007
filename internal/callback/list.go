package callback

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"callvault/internal/practice"
	"callvault/internal/store"
)

// Row is a case on the list, with what staff have done about its number.
type Row struct {
	Case
	Claim Claim
	Tries []Try  // since the first attempt, oldest first
	Notes []Note // newest first
}

// Claim says who is ringing a caller. The zero value is nobody.
type Claim struct {
	By    string
	Until time.Time
}

// Try is a call to the number that nobody took.
type Try struct {
	SiteID int32
	At     time.Time
}

// Note is what someone recorded about a call-back.
type Note struct {
	SiteID     int32
	Number     string
	CallID     uuid.UUID // the first attempt
	Attempts   int
	OwedSince  time.Time
	Outcome    Outcome
	Text       string
	By         string
	At         time.Time
	ReopenedBy string
}

// List is who is owed a call at one moment. Its tries and notes come from every
// site, so a viewer gets only what For returns.
type List struct {
	At       time.Time
	Rows     []Row  // oldest first
	Withheld []Case // within Window
}

// For narrows the list to some sites, and its tries and notes to a scope.
func (l List) For(scope practice.Scope, sites []practice.Site) List {
	shown := make(map[int32]bool, len(sites))
	for _, site := range sites {
		shown[site.ID] = scope.Allows(site.ID)
	}
	narrow := List{At: l.At}
	for _, row := range l.Rows {
		if !shown[row.SiteID] {
			continue
		}
		row.Tries = slices.DeleteFunc(slices.Clone(row.Tries), func(t Try) bool { return !scope.Allows(t.SiteID) })
		row.Notes = slices.DeleteFunc(slices.Clone(row.Notes), func(n Note) bool { return !scope.Allows(n.SiteID) })
		narrow.Rows = append(narrow.Rows, row)
	}
	narrow.Withheld = slices.DeleteFunc(slices.Clone(l.Withheld), func(c Case) bool { return !shown[c.SiteID] })
	return narrow
}

// Open returns the list for some sites.
func (d *Desk) Open(ctx context.Context, sites []practice.Site) (List, error) {
	list := List{At: d.now()}
	chosen := store.CallbackMissesParams{AnyNumber: true, OpenOnly: true}
	for _, site := range sites {
		chosen.SiteIds, chosen.Froms, chosen.Tos = append(chosen.SiteIds, site.ID), append(chosen.Froms, list.At.Add(-Window)), append(chosen.Tos, endOfTime)
	}
	cases, err := readCases(ctx, d.q, chosen, list.At)
	if err != nil {
		return List{}, err
	}
	claims, err := readClaims(ctx, d.q, list.At)
	if err != nil {
		return List{}, err
	}
	for _, c := range cases {
		switch c.State {
		case Withheld:
			list.Withheld = append(list.Withheld, c)
		case Waiting:
			list.Rows = append(list.Rows, Row{Case: c, Claim: claims.on(c)})
		}
	}
	return list, d.annotate(ctx, list)
}

// annotate gives each row the tries and notes for its number.
func (d *Desk) annotate(ctx context.Context, list List) error {
	byNumber, unnumbered := map[string][]*Row{}, map[uuid.UUID][]*Row{}
	wanted := store.CallbackNotesParams{Since: list.At.Add(-NoteLife)}
	for i, row := range list.Rows {
		if row.Number == "" {
			unnumbered[row.ID()], wanted.CallIds = []*Row{&list.Rows[i]}, append(wanted.CallIds, row.ID())
		} else {
			byNumber[row.Number], wanted.Numbers = append(byNumber[row.Number], &list.Rows[i]), append(wanted.Numbers, row.Number)
		}
	}
	tries, err := d.q.CallbackTries(ctx, store.CallbackTriesParams{Numbers: wanted.Numbers, Since: list.At.Add(-Window)})
	if err != nil {
		return fmt.Errorf("read unanswered call-backs: %w", err)
	}
	for _, try := range tries {
		for _, row := range byNumber[try.ToNumber] {
			if try.StartedAt.After(row.Attempts[0].StartedAt) {
				row.Tries = append(row.Tries, Try{SiteID: try.SiteID, At: try.StartedAt})
			}
		}
	}
	notes, err := d.q.CallbackNotes(ctx, wanted)
	if err != nil {
		return fmt.Errorf("read call-back notes: %w", err)
	}
	for _, note := range notes {
		for _, row := range slices.Concat(byNumber[note.Number], unnumbered[note.CallID]) {
			row.Notes = append(row.Notes, noteOf(note))
		}
	}
	return nil
}

// Closings returns what staff closed at some sites within NoteLife, newest first.
func (d *Desk) Closings(ctx context.Context, sites []practice.Site, skip, limit int32) ([]Note, error) {
	wanted := store.CallbackClosingsParams{Since: d.now().Add(-NoteLife), Skip: skip, MaxRows: limit}
	for _, site := range sites {
		wanted.SiteIds = append(wanted.SiteIds, site.ID)
	}
	rows, err := d.q.CallbackClosings(ctx, wanted)
	if err != nil {
		return nil, fmt.Errorf("read closed call-backs: %w", err)
	}
	notes := make([]Note, len(rows))
	for i, row := range rows {
		notes[i] = noteOf(row)
	}
	return notes, nil
}

func noteOf(n store.CallbackNote) Note {
	return Note{
		SiteID: n.SiteID, Number: n.Number, CallID: n.CallID, Attempts: len(n.CallIds), OwedSince: n.OwedSince,
		Outcome: Outcome(n.Outcome), Text: n.Note, By: n.WrittenBy, At: n.WrittenAt, ReopenedBy: n.ReopenedBy,
	}
}

// claims holds those that stand, by call.
type claims map[uuid.UUID]Claim

func readClaims(ctx context.Context, q *store.Queries, now time.Time) (claims, error) {
	rows, err := q.CallbackClaims(ctx, now)
	if err != nil {
		return nil, fmt.Errorf("read call-back claims: %w", err)
	}
	standing := make(claims, len(rows))
	for _, row := range rows {
		standing[row.CallID] = Claim{By: row.ClaimedBy, Until: row.Until}
	}
	return standing, nil
}

// on looks at every attempt, because a late event may put an earlier one first.
func (standing claims) on(c Case) Claim {
	for _, a := range c.Attempts {
		if claim, ok := standing[a.CallID]; ok {
			return claim
		}
	}
	return Claim{}
}
