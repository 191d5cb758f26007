// Package call is the vocabulary that every provider is translated into, and
// the fold that turns a call's facts into its record. It knows no provider,
// database or clock.
package call

import (
	"time"

	"github.com/google/uuid"
)

// Direction says who called whom.
type Direction string

// The directions of a call.
const (
	Inbound  Direction = "inbound"
	Outbound Direction = "outbound"
	Internal Direction = "internal"
)

// Directions lists every direction.
var Directions = []Direction{Inbound, Outbound, Internal}

// State says where a call is now.
type State string

// The states of a call. StateMenu is anywhere in the phone system where the
// caller is not known to wait or talk: a menu, a greeting, a mailbox.
const (
	StateMenu    State = "menu"
	StateWaiting State = "waiting"
	StateTalking State = "talking"
	StateEnded   State = "ended"
)

// Outcome says how a call ended. It is empty until then.
type Outcome string

// The outcomes of a call.
const (
	Answered  Outcome = "answered"
	Abandoned Outcome = "abandoned"
	Voicemail Outcome = "voicemail"
	Missed    Outcome = "missed"
	Menu      Outcome = "menu"
	Unknown   Outcome = "unknown"
)

// Outcomes lists every outcome, in the order that pages show them.
var Outcomes = []Outcome{Answered, Abandoned, Voicemail, Missed, Menu, Unknown}

// Unassigned is the site of a call that no mapping places.
const Unassigned int32 = 0

// Call is the record of one call, however many legs rang. A zero time, an empty
// string and a nil duration all mean that the evidence does not say.
type Call struct {
	ID             uuid.UUID
	SourceID       int32
	ProviderCallID string
	SiteID         int32
	Queue          string
	Direction      Direction
	From           string // empty when withheld
	To             string
	State          State
	Outcome        Outcome
	Inferred       bool // the evidence that a person answered is indirect
	Agent          string

	StartedAt    time.Time
	WaitingSince time.Time
	AnsweredAt   time.Time
	EndedAt      time.Time
	ExpiresAt    time.Time // when a live call that stays silent counts as ended

	WaitS  *int32
	TalkS  *int32
	TotalS *int32

	Blocked  bool // inbound, and the practice turned this caller away on purpose
	Stranded bool // inbound and answered, but the caller hung up while parked or being transferred
	Machine  bool // outbound, and picked up by a machine

	Settled   bool // the provider's own record was seen
	Recovered bool // only that record told us of the call

	Places []Place // everything that could map the call to a site
	// FormerSiteID is the site that had the call before a merge, or 0. The fold knows nothing of merges, and leaves it 0.
	FormerSiteID int32
}

// idSpace is fixed for good: changing it would change the id of every call.
var idSpace = uuid.MustParse("6f1c0e5a-93d4-4b7e-8a52-1d0c7be3f940")

// ID derives a call's id from the provider's, so that it survives any rebuild.
// The space is the provider's name, with the source's where two sources may use one id.
func ID(space, providerCallID string) uuid.UUID {
	return uuid.NewSHA1(idSpace, []byte(space+":"+providerCallID))
}

// AsOf returns the call as it reads at now. A live call whose end was lost must
// not haunt the board, so past its expiry it is ended and unknown.
func (c Call) AsOf(now time.Time) Call {
	if c.State != StateEnded && !c.ExpiresAt.After(now) {
		c.State, c.Outcome, c.Inferred = StateEnded, Unknown, false
	}
	return c
}
