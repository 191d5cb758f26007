package staff

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// A phone whose end was never reported must not ring or talk for ever.
const (
	RingingExpiry = 10 * time.Minute
	TalkingExpiry = 4 * time.Hour
)

// LongestShift is how long what was said of someone can hold without being said again.
const LongestShift = 14 * time.Hour

const wrappingUp = "Finishing after a call"

// Person is what one person's facts come to.
type Person struct {
	// Listed is false for someone who has left, or of whom we know only that their phone was used.
	Listed bool
	Name   string
	State  State // empty for an activity whose meaning is not known
	Reason string
	Since  time.Time
	Queues []Queue // those that they are a member of, by id
	// HeardAt is when their newest fact reached us, and ToldAt when the newest that came by webhook did.
	HeardAt, ToldAt time.Time
	// WrapUpEnd is when their latest timed wrap-up is over. Only AsOf takes it into account.
	WrapUpEnd time.Time
}

// Queue is a queue as facts name it. Name may be empty.
type Queue struct{ ID, Name string }

// Fold makes a person of their facts, whatever the order and however often each is repeated.
func Fold(facts []Fact, meanings Meanings) Person {
	facts = slices.SortedFunc(slices.Values(facts), compare)
	var p Person
	standing := map[Aspect]Fact{}
	for i, f := range facts {
		if meaning, known := meanings[Meaning(f.Activity)]; known {
			f.State = meaning
		}
		standing[f.Aspect], p.Name = f, cmp.Or(f.Name, p.Name)
		if f.Seen.After(p.HeardAt) {
			p.HeardAt = f.Seen
		}
		if !f.Fetched && f.Seen.After(p.ToldAt) {
			p.ToldAt = f.Seen
		}
		// The facts of one instant are one change.
		if i+1 < len(facts) && facts[i+1].At.Equal(f.At) {
			continue
		}
		state, reason := combine(standing)
		if state != p.State {
			p.State, p.Since = state, f.At
		}
		p.Reason = reason
	}
	if f, timed := standing[WrapUp]; timed {
		p.WrapUpEnd = f.At.Add(time.Duration(f.Sequence) * time.Second)
	}
	presence, told := standing[Presence]
	p.Listed = told && presence.State != Gone
	for aspect, f := range standing {
		if id, ok := aspect.queue(); ok && f.State != Gone {
			p.Queues = append(p.Queues, Queue{id, f.Label})
		}
	}
	p.Queues = append(p.Queues, stillAnswering(standing)...)
	slices.SortFunc(p.Queues, func(a, b Queue) int { return cmp.Compare(a.ID, b.ID) })
	return p
}

// stillAnswering lists the queues that were named in the person's latest shift. The last one
// outlasts signing out, so that its site can tell that nobody is signed in.
func stillAnswering(standing map[Aspect]Fact) (queues []Queue) {
	namedAt := map[string]time.Time{}
	var last time.Time
	for aspect, f := range standing {
		if id, ok := strings.CutPrefix(string(aspect), answeringPrefix); ok {
			if namedAt[id] = f.At; f.At.After(last) {
				last = f.At
			}
		}
	}
	for id, at := range namedAt {
		if standing[Presence].At.Sub(at) <= LongestShift && (at.After(standing[SignedOut].At) || at.Equal(last)) {
			queues = append(queues, Queue{ID: id})
		}
	}
	return queues
}

// combine gives Free only if no aspect speaks against it.
func combine(standing map[Aspect]Fact) (state State, reason string) {
	presence, phone := standing[Presence], standing[Phone]
	member, takesQueue := false, false
	for aspect, f := range standing {
		if _, ok := aspect.queue(); ok && f.State != Gone {
			member, takesQueue = true, takesQueue || f.State == Free
		}
	}
	_, onlyInQueues := standing[Member]
	switch {
	case onlyInQueues && !member: // Nothing more will be heard of their phone.
		return Offline, ""
	case phone.State == Talking, phone.State == Ringing:
		return phone.State, ""
	case presence.State == Away:
		return Away, presence.Label
	case presence.State != Free:
		return presence.State, ""
	case phone.State == Away:
		return Away, wrappingUp
	case standing[DoNotDisturb].State == Away:
		return Away, "Do not disturb"
	case standing[AllQueues].State == Away, member && !takesQueue:
		return Away, cmp.Or(standing[Member].Label, "Not taking queue calls")
	}
	return Free, ""
}

// AsOf applies what changes with no event. It begins and ends a timed wrap-up, and ends a ring or a call that
// has gone unreported for too long. Nothing then shows that the person is free, so they are away.
func (p Person) AsOf(now time.Time) Person {
	switch {
	case p.State == Free && now.Before(p.WrapUpEnd):
		p.State, p.Reason = Away, wrappingUp
	case p.State == Free && p.Since.Before(p.WrapUpEnd):
		p.Since = p.WrapUpEnd
	}
	expiry := TalkingExpiry
	if p.State == Ringing {
		expiry = RingingExpiry
	}
	if end := p.HeardAt.Add(expiry); (p.State == Ringing || p.State == Talking) && now.After(end) {
		p.State, p.Since, p.Reason = Away, end, "The end of their last call was not reported"
	}
	return p
}
