package callback

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"callvault/internal/call"
)

// State says what became of a case.
type State string

// The states of a case. The first two after Waiting are stored, as the outcome of a kindCleared.
const (
	Waiting    State = "waiting"     // on the list now
	CalledBack State = "called_back" // had a conversation when its own site rang
	GotThrough State = "got_through" // rang again and was answered
	Closed     State = "closed"      // by staff
	Expired    State = "expired"     // none of those within Window
	Erased     State = "erased"      // still waiting when the caller was erased, so nobody can tell
	Withheld   State = "withheld"    // left neither a number nor a message
	// NotOwed is never folded. It stands in for a call that is in no case, such as
	// one that turned out to have been answered while someone wrote about it.
	NotOwed State = "not_owed"
	// Moved is how a case looks from a site that handed it to another. It is counted where it went.
	Moved State = "moved"
)

// Attempt is one call on which the caller did not get through.
// Its outcome is unknown if they were last seen waiting.
type Attempt struct {
	CallID             uuid.UUID
	SiteID             int32 // the site that they rang, which may have handed the case on
	Outcome            call.Outcome
	WaitS              *int32
	Stranded           bool // answered, but hung up while parked or being transferred
	Line, Queue        string
	StartedAt, EndedAt time.Time
	SourceID           int32
}

// Case is one number's attempts at one site, up to whatever settled them.
// Each call from a withheld number is a case of its own.
type Case struct {
	SiteID    int32
	Number    string    // empty when withheld
	Attempts  []Attempt // oldest first, at least one
	State     State
	Outcome   Outcome   // only when Closed
	ClosedBy  string    // only when Closed
	SettledAt time.Time // only when CalledBack, GotThrough, Closed or Moved
}

// ID names the case without its number. It is that of its first call.
func (c Case) ID() uuid.UUID { return c.Attempts[0].CallID }

// Since is when the first attempt ended.
func (c Case) Since() time.Time { return c.Attempts[0].EndedAt }

// Last is the latest attempt.
func (c Case) Last() Attempt { return c.Attempts[len(c.Attempts)-1] }

// CallIDs lists the calls behind the case.
func (c Case) CallIDs() []uuid.UUID {
	ids := make([]uuid.UUID, len(c.Attempts))
	for i, a := range c.Attempts {
		ids[i] = a.CallID
	}
	return ids
}

// Has reports whether a call is one of the attempts.
func (c Case) Has(callID uuid.UUID) bool {
	return slices.ContainsFunc(c.Attempts, func(a Attempt) bool { return a.CallID == callID })
}

func (c Case) hasVoicemail() bool {
	return slices.ContainsFunc(c.Attempts, func(a Attempt) bool { return a.Outcome == call.Voicemail })
}

// Compare orders cases as the list does, oldest first.
func Compare(a, b Case) int { return a.place().compare(b.place()) }
