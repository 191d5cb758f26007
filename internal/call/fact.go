package call

import (
	"encoding/json"
	"fmt"
	"time"
)

// Kind is what a fact says happened to a leg.
type Kind string

// The kinds of fact. Their values are stored, so they never change.
const (
	// Began: the leg existed by then.
	Began Kind = "began"
	// Ringing: a phone is being rung, or the caller is waiting in a queue or for the line to be picked up.
	Ringing Kind = "ringing"
	// PickedUp: someone or something answered. It counts as a person unless other evidence says no.
	PickedUp Kind = "picked_up"
	// Accepted: software took the leg. On the caller's leg that is a menu; a phone's must be Bridged too.
	Accepted Kind = "accepted"
	// Bridged: the leg was joined to another, which may not have answered yet.
	Bridged Kind = "bridged"
	// Held: the conversation was put on hold, until the leg is next Connected. The caller's may be Accepted instead.
	Held Kind = "held"
	// Parked: the call was left for anyone to pick up. It names no leg.
	Parked Kind = "parked"
	// Connected: a person took the call.
	Connected Kind = "connected"
	// Screened: what picked up was a machine, or was never put through.
	Screened Kind = "screened"
	// Ended: the leg is over.
	Ended Kind = "ended"
	// Released: the conversation under way at that time is over, whichever leg had it.
	Released Kind = "released"
	// Message: the caller was sent to voicemail.
	Message Kind = "message"
	// Recorded: a recording began, which is a message only if every queue and phone had failed by then.
	Recorded Kind = "recorded"
	// Judged: the provider's record gives an Outcome. It overrules every outcome but
	// an answer or a message; if Inferred, it only replaces unknown and menu.
	Judged Kind = "judged"
	// NotACall: this id is a fax, or a part of another call.
	NotACall Kind = "not_a_call"
	// Logged: an imported row states the whole call, which began At. Waited is its wait and Lasted its talk.
	Logged Kind = "logged"
)

// Role is the part that a leg plays.
type Role string

// The roles of a leg.
const (
	Caller Role = "caller" // whoever placed the call
	Phone  Role = "phone"  // a phone rung on the caller's behalf
	Queue  Role = "queue"  // a stay in a queue
)

// Cause says why a leg ended without an answer. Empty proves nothing either way.
type Cause string

// The causes.
const (
	HungUp  Cause = "hung_up"  // the caller hung up while waiting on this leg
	CutOff  Cause = "cut_off"  // it stopped ringing, and we are not told who stopped it
	RangOut Cause = "rang_out" // it gave up while the caller held on
	Refused Cause = "refused"  // busy, full, rejected or failed
	Moved   Cause = "moved"    // the call was transferred or parked, and goes on
	// LeftByCaller: whoever placed this leg ended it. That says nothing of a phone's leg, which we placed.
	LeftByCaller Cause = "left_by_caller"
)

// Fact is one thing that an event says about a call. Facts are stored as JSON
// under these names, and outlive the bodies they came from.
type Fact struct {
	// Call is the provider's id of the call.
	Call string `json:"call"`
	Kind Kind   `json:"kind"`
	// Leg is the provider's id of the leg. With Role Caller or Queue it may be left empty.
	Leg string `json:"leg,omitempty"`
	// Role is empty when the event does not tell; the leg's other facts then do.
	Role Role `json:"role,omitempty"`

	// At is when it happened; zero when nothing tells.
	At time.Time `json:"at,omitzero"`
	// Guessed marks an At that is only our time of receipt. It may place things
	// in time, but never decides an outcome.
	Guessed bool `json:"guessed,omitempty"`
	// TimeUnused is set by Resolve where the provider stated a time or a length that cannot be true.
	TimeUnused bool `json:"-"`
	// Waited is how many seconds the leg had been waiting when it happened.
	Waited *int32 `json:"waited,omitempty"`
	// Lasted is how many seconds an ended leg was connected.
	Lasted *int32 `json:"lasted,omitempty"`

	Cause    Cause `json:"cause,omitempty"`
	Inferred bool  `json:"inferred,omitempty"` // a Connected that rests on indirect evidence
	// Trunk marks a call handed to the practice's own phone system, whose pick-up proves no person.
	Trunk bool `json:"trunk,omitempty"`

	// Blocked, Stranded and Machine may be on a fact of any kind, and speak of the whole call.
	// The fold sets the Call's field of the same name where its direction and outcome allow.
	Blocked  bool `json:"blocked,omitempty"`
	Stranded bool `json:"stranded,omitempty"` // the fold also works this out from the legs
	Machine  bool `json:"machine,omitempty"`

	// Routed marks a call of which every queue and phone is reported, so that none means it stayed in the menu.
	Routed  bool    `json:"routed,omitempty"`
	Outcome Outcome `json:"outcome,omitempty"` // for Judged

	// Step marks a fact from a phone system that reports each step of a call, but has no legs and does not say
	// when one ends. Resolve works that out. The steps are the caller's Began, a queue's or a phone's Ringing,
	// a phone's Connected, Message, and the caller's Ended, whose cause is RangOut if the system let go.
	Step bool `json:"step,omitempty"`
	// Channel marks a fact from a phone system that reports each phone and each stay in a queue, but not why one ended.
	// Resolve works that out from their order. A queue's Inferred Ringing means only that the caller was sent there.
	// The caller's Inferred Ended counts only if something else shows that the id is a call's.
	Channel bool `json:"channel,omitempty"`
	// Gap marks a fact that was made up for events which were missed. The call's logs may then know better.
	Gap bool `json:"gap,omitempty"`

	// Record names the item in the provider's own record that the fact was read
	// from. Only the facts of an item's newest version count.
	Record string `json:"record,omitempty"`
	// Settled marks an item that describes a finished call. It outranks live
	// versions, and wins on the call's numbers, start and end.
	Settled bool `json:"settled,omitempty"`

	// Direction is the whole call's, where the event tells it.
	Direction Direction `json:"direction,omitempty"`
	From      string    `json:"from,omitempty"`
	To        string    `json:"to,omitempty"`
	Agent     string    `json:"agent,omitempty"`
	Extension string    `json:"extension,omitempty"` // the provider's id for whoever owns the leg
	QueueID   string    `json:"queue_id,omitempty"`
	QueueName string    `json:"queue_name,omitempty"`
	// Via is the number that forwarded the caller's leg, where the provider tells it.
	Via string `json:"via,omitempty"`
	// Conference is the provider's id of the conference that the fact is about.
	Conference string `json:"conference,omitempty"`
	// Entry is for Entered, where the provider tells it.
	Entry Entry `json:"entry,omitempty"`

	Log *Log `json:"log,omitempty"` // for Logged

	// The worker fills these in from the event.
	SourceID int32     `json:"source"`
	Seen     time.Time `json:"seen"`
	Fetched  bool      `json:"fetched,omitempty"` // it did not come by webhook
}

// Seconds is for filling in Waited and Lasted.
func Seconds(n int32) *int32 { return &n }

// exact returns At if the provider stated it.
func (f Fact) exact() time.Time {
	if f.Guessed {
		return time.Time{}
	}
	return f.At
}

// MidCall reports whether the fact was sent while its call was going on, which
// shows that the source can feed a live board.
func (f Fact) MidCall() bool {
	return (f.Kind == Ringing || f.Kind == PickedUp || f.Routed) && !f.At.IsZero()
}

// AppendFacts decodes the stored facts of one event onto facts.
func AppendFacts(facts []Fact, stored []byte) ([]Fact, error) {
	var more []Fact
	if err := json.Unmarshal(stored, &more); err != nil {
		return facts, fmt.Errorf("read stored facts: %w", err)
	}
	return append(facts, more...), nil
}
