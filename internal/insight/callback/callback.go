// Package callback knows who is owed a call.
//
// A row of the list is a fold of two things: a number's calls, and the list of
// what people did about them, which is only ever added to. So the order of
// events, repeats and replays cannot change it. The rule is in fold.go, and the
// list (Service.View), the API and the reports (Service.Cases) all go through it.
package callback

import (
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	// Window is how long a row stays after its latest attempt or try, or after it returns from being put off. It outlasts any holiday weekend.
	Window = 7 * 24 * time.Hour
	// ShortestConversation is how long the practice's call must last to clear a row. A shorter one is a try.
	ShortestConversation = 30 * time.Second
	// ClaimLife is how long a claim stands unless it is renewed.
	ClaimLife = 15 * time.Minute
	// RetryAfter is how long a row is put off by a try that nobody answered.
	RetryAfter = time.Hour
	// PutOffMost is the longest that a row can be put off.
	PutOffMost = 14 * 24 * time.Hour
	// NoteLife is how long a note is shown beside its number.
	NoteLife = 30 * 24 * time.Hour
	// NoteLimit is the length of the longest note, in characters.
	NoteLimit = 500
)

// Outcome is what staff say came of a call-back. These are stored.
type Outcome string

// The outcomes. Retry and HandedOver leave the caller owed a call, and so does NoAnswer until the site's last try.
const (
	Spoke       Outcome = "spoke"
	LeftMessage Outcome = "message"
	Retry       Outcome = "retry"
	NoAnswer    Outcome = "no_answer"
	HandedOver  Outcome = "handed_over"
	WrongNumber Outcome = "wrong_number"
	NotNeeded   Outcome = "not_needed"
)

// Outcomes lists every outcome, in the order that pages offer them.
var Outcomes = []Outcome{Spoke, LeftMessage, NoAnswer, Retry, HandedOver, WrongNumber, NotNeeded}

// Service reads and changes the call-back list.
type Service struct {
	pool  *pgxpool.Pool
	now   func() time.Time
	index *index
}

// NewService returns a service. Any number may share a database.
func NewService(pool *pgxpool.Pool, now func() time.Time) *Service {
	return &Service{pool: pool, now: now, index: newIndex()}
}

// On returns a service that uses another pool, and shares what this one knows of long lists.
func (s *Service) On(pool *pgxpool.Pool) *Service {
	return &Service{pool: pool, now: s.now, index: s.index}
}
