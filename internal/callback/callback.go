// Package callback knows who is owed a call.
//
// That is derived from the calls each time it is asked, so the order of events,
// repeats and replays cannot change it. Only what staff do is stored: claims,
// and notes, most of which close a row.
//
// The list is Desk.Open. For reports, Desk.Delays gives the figures of some
// sites and days, and Desk.Cases the callers and calls behind them.
package callback

import (
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/store"
)

const (
	// Window is how long a missed call is owed an answer. It outlasts any holiday weekend.
	Window = 7 * 24 * time.Hour
	// ClaimLife is how long a claim stands unless it is renewed.
	ClaimLife = 15 * time.Minute
	// NoteLife is how long a note is shown beside its number.
	NoteLife = 30 * 24 * time.Hour
	// NoteLimit is the length of the longest note, in characters.
	NoteLimit = 500
)

// Outcome is what staff say came of a call-back. These are stored.
type Outcome string

// The outcomes. All but Retry close the row.
const (
	Spoke       Outcome = "spoke"
	LeftMessage Outcome = "message"
	Retry       Outcome = "retry"
	GaveUp      Outcome = "no_answer"
	WrongNumber Outcome = "wrong_number"
	NotNeeded   Outcome = "not_needed"
)

// Outcomes lists every outcome, in the order that pages offer them.
var Outcomes = []Outcome{Spoke, LeftMessage, Retry, GaveUp, WrongNumber, NotNeeded}

// Desk reads and changes the call-back list.
type Desk struct {
	pool *pgxpool.Pool
	q    *store.Queries
	now  func() time.Time
}

// NewDesk returns a desk. It holds no state, so any number may share a database.
func NewDesk(pool *pgxpool.Pool, now func() time.Time) *Desk {
	return &Desk{pool: pool, q: store.New(pool), now: now}
}
