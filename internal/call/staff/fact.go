// Package staff is the vocabulary for what members of staff are doing, and the pure fold that makes a person's state of it.
package staff

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// State is what a person is doing, or what one aspect says of that. The values are stored. Empty is not known.
type State string

// The states.
const (
	Free    State = "free"
	Ringing State = "ringing"
	Talking State = "talking"
	Away    State = "away"    // signed in, and not taking calls
	Offline State = "offline" // signed out
	// Gone is only in facts: the phone system no longer lists the person, or their place in a queue.
	Gone State = "gone"
)

// States are those that a person can be in.
var States = []State{Free, Ringing, Talking, Away, Offline}

// Aspect is one thing about a person that changes by itself. Its newest fact stands. The values are stored.
type Aspect string

// The aspects that every person can have.
const (
	// Presence is whether they are at work. A phone system that tells a whole state at once needs no other aspect.
	Presence Aspect = "presence"
	// Phone is what their phone is doing. Away is the wrap-up after a call.
	Phone Aspect = "phone"
	// WrapUp is a wrap-up whose end will not be reported. It begins At, and its Sequence is its length in seconds.
	WrapUp Aspect = "wrap-up"
	// DoNotDisturb is Away while they refuse all calls.
	DoNotDisturb Aspect = "dnd"
	// AllQueues is Away while they refuse the calls of every queue.
	AllQueues Aspect = "queues"
	// Member marks someone who is known only through queues, and so is signed out while they are in none. Its Label is why they paused.
	Member Aspect = "member"
	// SignedOut is when they last signed out, which ends what Answering said before.
	SignedOut Aspect = "signed-out"
)

const queuePrefix, answeringPrefix, activityPrefix = "queue:", "answering:", "activity:"

// InQueue is the aspect of being a queue's member: Free if they take its calls, and Away if not.
func InQueue(id string) Aspect { return Aspect(queuePrefix + id) }

// Answering is InQueue for a phone system that never says when someone leaves a queue, so it lapses unless it is repeated.
func Answering(id string) Aspect { return Aspect(answeringPrefix + id) }

// Meaning is the aspect of a fact, about no person, that says which state one of the practice's own activities stands for.
func Meaning(activity string) Aspect { return Aspect(activityPrefix + activity) }

func (a Aspect) queue() (id string, ok bool) { return strings.CutPrefix(string(a), queuePrefix) }

// Fact is one thing that an event says of a person. The JSON names are stored, in snapshots.
type Fact struct {
	// Person is the provider's id, which need be unique only within a source.
	Person string `json:"person,omitempty"`
	Aspect Aspect `json:"aspect"`
	State  State  `json:"state,omitempty"`
	// Activity is the id of a status that the practice made up. Where its Meaning is known, that overrules State.
	Activity string `json:"activity,omitempty"`
	// Label is the reason for being away, or for InQueue the queue's name.
	Label string `json:"label,omitempty"`
	// Name is what the provider's calls give as their agent, if that is not Person.
	Name string `json:"name,omitempty"`
	// FullName is what the provider says that the person is called. It goes to the practice's names, and is no part of a state.
	FullName string `json:"-"`

	// At is when it became so. A parser leaves it zero when nothing tells.
	At time.Time `json:"at,omitzero"`
	// Sequence orders the facts of one instant.
	Sequence int64 `json:"sequence,omitempty"`

	// These are filled in from the event.
	Seen    time.Time `json:"-"`
	Fetched bool      `json:"-"`
}

// compare is a total order on what facts say, so that no tie is left to the order of arrival.
func compare(a, b Fact) int {
	if order := a.At.Compare(b.At); order != 0 {
		return order
	}
	return cmp.Or(
		cmp.Compare(a.Sequence, b.Sequence), cmp.Compare(a.State, b.State), cmp.Compare(a.Activity, b.Activity),
		cmp.Compare(a.Label, b.Label), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Aspect, b.Aspect), a.Seen.Compare(b.Seen),
	)
}

// Key names one aspect of one person.
type Key struct {
	Person string
	Aspect Aspect
}

// Held is the newest fact of each aspect of a source's people.
type Held map[Key]Fact

// Newest picks the facts that stand.
func Newest(facts []Fact) Held {
	held := Held{}
	for _, f := range facts {
		key := Key{f.Person, f.Aspect}
		if before, ok := held[key]; !ok || compare(f, before) > 0 {
			held[key] = f
		}
	}
	return held
}

// Changes returns what a whole snapshot, true at a time, says that is not held already. That includes what it no longer lists.
func (h Held) Changes(snapshot []Fact, at time.Time) []Fact {
	var changes []Fact
	listed := Newest(snapshot)
	for key, f := range listed {
		held, known := h[key]
		if known && (!held.At.Before(at) || saysNoMore(f, held)) {
			continue
		}
		// The provider's own time is better, unless it would leave the held fact standing.
		if f.At.IsZero() || known && !f.At.After(held.At) {
			f.At = at
		}
		changes = append(changes, f)
	}
	for key, held := range h {
		_, inQueue := key.Aspect.queue()
		if _, still := listed[key]; !still && (inQueue || key.Aspect == Presence) && held.State != Gone && held.At.Before(at) {
			changes = append(changes, Fact{Person: key.Person, Aspect: key.Aspect, State: Gone, At: at})
		}
	}
	slices.SortFunc(changes, func(a, b Fact) int { return cmp.Or(cmp.Compare(a.Person, b.Person), cmp.Compare(a.Aspect, b.Aspect)) })
	return changes
}

func saysNoMore(f, held Fact) bool {
	return f.Activity == held.Activity && (f.Activity != "" || f.State == held.State) && (f.Name == "" || f.Name == held.Name)
}

// Meanings is the state that each of a source's activities stands for.
type Meanings map[Aspect]State

// MeaningsOf reads the facts that are about no person.
func MeaningsOf(facts []Fact) Meanings {
	meanings := Meanings{}
	for key, f := range Newest(facts) {
		meanings[key.Aspect] = f.State
	}
	return meanings
}
