package report

import (
	"cmp"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/internal/practice"
)

// stepKind is a kind of step. Within one second, steps are told in this order.
type stepKind int

const (
	beginning stepKind = iota
	greeting
	joining
	ringing
	answering
	screening
	holding
	resuming
	parking
	legEnd
	recording
	callEnd
	verdict
)

// stepKey is one thing that happened, however many facts report it.
type stepKey struct {
	kind stepKind
	leg  string
	hold int // which of the leg's holds
}

// legSummary is what the timeline needs to speak of a leg.
type legSummary struct {
	role     call.Role
	id, name string // the id is what the call would hold as its agent or queue
	did      map[call.Kind]bool
	// joinedAt is the later of its pick-up and its bridge, for a provider that reports them apart.
	joinedAt time.Time

	holds  int
	onHold bool
}

func (l *legSummary) hold() {
	if !l.onHold {
		l.onHold = true
		l.holds++
	}
}

func (l *legSummary) pickedUp() bool {
	return l.did[call.PickedUp] || l.did[call.Accepted] || l.did[call.Connected] || l.did[call.Held]
}

// person reports whether the provider says outright that someone took the call here.
func (l *legSummary) person() bool {
	return l.did[call.Connected] || l.did[call.Held] || l.did[call.Accepted] && l.did[call.Bridged] && !l.did[call.Screened]
}

// describer puts one call's facts into words. It must be given them in order of time.
type describer struct {
	call.Call
	legs map[string]*legSummary
	// Queues and the caller's leg echo what a phone did, so they speak only when no phone does.
	phoneAnswered, phoneFinished bool
	parkedAt                     time.Time // the last park told, which both parties report
	parks                        map[time.Time]bool
}

// legOf joins the caller's facts, only some of which name their leg.
func legOf(f call.Fact) string {
	if f.Role == call.Caller {
		return string(call.Caller)
	}
	return f.Leg
}

func newDescriber(c call.Call, facts []call.Fact, directory *practice.Directory) *describer {
	n := &describer{Call: c, legs: map[string]*legSummary{}, parks: map[time.Time]bool{}}
	for _, f := range facts {
		if f.Kind == call.Parked {
			n.parks[f.At] = true
		}
		l := n.legs[legOf(f)]
		if l == nil {
			l = &legSummary{did: map[call.Kind]bool{}}
			n.legs[legOf(f)] = l
		}
		if (f.Kind == call.Accepted || f.Kind == call.Bridged) && !l.did[f.Kind] {
			l.joinedAt = f.At
		}
		l.role, l.did[f.Kind] = cmp.Or(l.role, f.Role), true
		if l.role == call.Queue {
			l.id = cmp.Or(f.QueueName, l.id, f.QueueID)
		} else {
			l.id = cmp.Or(f.Agent, l.id, f.To)
		}
	}
	n.nameLegs(directory)
	for _, l := range n.legs {
		if l.role == call.Phone && l.pickedUp() && !l.did[call.Screened] {
			n.phoneAnswered, n.phoneFinished = true, n.phoneFinished || l.did[call.Ended]
		}
	}
	return n
}

func (n *describer) nameLegs(directory *practice.Directory) {
	var ids []string
	for _, l := range n.legs {
		if l.role != call.Caller {
			ids = append(ids, l.id)
		}
	}
	staff, queues := directory.Names(practice.StaffNames).Among(ids), directory.Names(practice.QueueNames)
	for _, l := range n.legs {
		switch {
		case l.role == call.Queue:
			l.name = queues.Of(l.id)
		case n.Direction == call.Outbound && l.id == n.To:
			l.name = l.id // The far end is no member of staff.
		default:
			l.name = staff.Of(l.id)
		}
	}
}

// describe puts a fact into words, or into none if it adds nothing to the detail.
func (n *describer) describe(f call.Fact) (stepKey, string) {
	l, about := n.legs[legOf(f)], stepKey{leg: legOf(f)}
	var text string
	switch {
	case f.Kind == call.Message, f.Kind == call.Recorded && n.Outcome == call.Voicemail:
		return stepKey{kind: recording}, "Went to voicemail"
	case f.Kind == call.Recorded:
		return stepKey{kind: recording, leg: "recording"}, "Recording began"
	case f.Kind == call.Parked:
		if f.At.Sub(n.parkedAt) > sameMoment {
			n.parkedAt = f.At
		}
		return stepKey{kind: parking, leg: n.parkedAt.String()}, "Parked"
	case f.Kind == call.Judged && f.Outcome == n.Outcome && f.Outcome == call.Menu:
		return stepKey{kind: verdict}, "The record shows that it ended in the menu"
	case f.Kind == call.Judged && f.Outcome == n.Outcome:
		return stepKey{kind: verdict}, "The record counts it as " + string(f.Outcome)
	case f.Kind == call.Released && !n.phoneFinished && !n.endsTheCall(f):
		return stepKey{kind: legEnd}, "Conversation finished"
	case l.role == call.Queue:
		about.kind, text = n.describeQueue(l, f)
	case l.role == call.Caller:
		about.kind, text = n.describeCaller(l, f)
	default:
		about.kind, text = n.describePhone(l, f)
	}
	if about.kind == holding || about.kind == resuming {
		about.hold = l.holds
	}
	return about, text
}

// endsTheCall reports whether "Call ended" will say the same.
func (n *describer) endsTheCall(f call.Fact) bool {
	caller := n.legs[string(call.Caller)]
	return caller != nil && caller.did[call.Ended] && (f.At.IsZero() || f.Guessed || n.EndedAt.Sub(f.At) < sameMoment)
}

func (n *describer) describeCaller(l *legSummary, f call.Fact) (stepKind, string) {
	switch inbound := n.Direction == call.Inbound; {
	case f.Kind == call.Held:
		l.hold()
		return holding, "Put on hold"
	case l.onHold && (f.Kind == call.Accepted || f.Kind == call.Connected):
		l.onHold = false
		return resuming, "Taken off hold"
	case f.Kind == call.Ringing:
		return greeting, "Line rang"
	case f.Kind == call.PickedUp, f.Kind == call.Connected && !n.phoneAnswered:
		return answering, "Line was picked up"
	case f.Kind == call.Accepted && inbound && l.did[call.Ringing]:
		return answering, "The phone system picked up"
	case f.Kind == call.Accepted && inbound:
		return greeting, "The phone system picked up"
	case f.Kind == call.Bridged && !n.phoneAnswered && n.Outcome == call.Answered:
		return answering, "Put through"
	case f.Kind == call.Ended && f.Cause == call.Refused:
		return callEnd, "Call was turned away"
	case f.Kind == call.Ended:
		return callEnd, "Call ended"
	}
	return 0, ""
}

func (n *describer) describeQueue(l *legSummary, f call.Fact) (stepKind, string) {
	queue := "the queue"
	if strings.Contains(strings.ToLower(l.name), "queue") {
		queue = l.name
	} else if l.name != "" {
		queue = "the " + l.name + " queue"
	}
	switch {
	case f.Kind == call.Ringing:
		return joining, "Joined " + queue
	case f.Kind == call.Connected && !n.phoneAnswered:
		return answering, "Put through from " + queue
	case f.Kind != call.Ended || l.pickedUp():
		return 0, ""
	case f.Cause == call.HungUp:
		return legEnd, "Caller hung up in " + queue
	case f.Cause == call.Refused:
		return legEnd, "Turned away by " + queue
	case f.Cause == call.Moved:
		return legEnd, "Moved on from " + queue
	case f.Cause == call.RangOut:
		return legEnd, "Left " + queue + " unanswered"
	case n.phoneAnswered:
		return 0, ""
	}
	return legEnd, "Left " + queue
}

func (n *describer) describePhone(l *legSummary, f call.Fact) (stepKind, string) {
	who := cmp.Or(l.name, "a phone")
	switch f.Kind {
	case call.Ringing:
		return ringing, "Rang " + who
	case call.PickedUp, call.Connected, call.Accepted, call.Bridged:
		switch halfJoined := (f.Kind == call.Accepted || f.Kind == call.Bridged) && f.At.Before(l.joinedAt); {
		case l.onHold && !f.At.IsZero():
			l.onHold = false
			return resuming, "Taken off hold by " + who
		case halfJoined || !l.pickedUp():
			return 0, ""
		case l.person():
			return answering, "Answered by " + who
		}
		return answering, "Picked up at " + who
	case call.Held:
		l.hold()
		return holding, "Put on hold by " + who
	case call.Screened:
		return screening, "No person took the call at " + who
	case call.Ended:
		return legEnd, n.describePhoneEnd(l, f, who)
	default:
		return 0, ""
	}
}

func (n *describer) describePhoneEnd(l *legSummary, f call.Fact, who string) string {
	switch {
	case f.Cause == call.Moved && n.parks[f.At]:
		return ""
	case f.Cause == call.Moved:
		return "Transferred or parked by " + who
	case l.pickedUp() && n.endsTheCall(f):
		return ""
	case l.pickedUp():
		return "Finished with " + who
	case f.Cause == call.Refused:
		return "Busy or refused at " + who
	case l.did[call.Ringing] && f.Cause != "":
		return "Stopped ringing " + who
	case l.did[call.Ringing] && !n.endsTheCall(f):
		return "Left " + who // With no cause, there may have been a conversation that we missed.
	}
	return ""
}
