package report

import (
	"cmp"

	"callvault/internal/call"
)

// legStory is what the timeline needs to speak of a leg.
type legStory struct {
	role     call.Role
	name     string
	answered bool
}

func describeLegs(facts []call.Fact) map[string]legStory {
	legs := map[string]legStory{}
	for _, f := range facts {
		leg := legs[f.Leg]
		leg.role = cmp.Or(leg.role, f.Role)
		leg.answered = leg.answered || f.Kind == call.PickedUp || f.Kind == call.Connected
		if leg.role == call.Queue {
			leg.name = cmp.Or(f.QueueName, leg.name)
		} else {
			leg.name = cmp.Or(f.Agent, leg.name, f.To)
		}
		legs[f.Leg] = leg
	}
	return legs
}

// tell puts a fact into words, or into none if it adds nothing to the story.
func (l legStory) tell(f call.Fact) string {
	switch {
	case f.Kind == call.Message:
		return "Went to voicemail"
	case f.Kind == call.Released:
		return "Conversation finished"
	case l.role == call.Queue:
		return l.tellQueue(f)
	case l.role == call.Caller:
		return tellCaller(f)
	}
	return l.tellPhone(f)
}

func tellCaller(f call.Fact) string {
	switch f.Kind {
	case call.Ringing:
		return "Line rang"
	case call.PickedUp:
		return "Line was picked up"
	case call.Ended:
		if f.Cause == call.Refused {
			return "Call was turned away"
		}
		return "Call ended"
	default:
		return ""
	}
}

func (l legStory) tellQueue(f call.Fact) string {
	queue := "the queue"
	if l.name != "" {
		queue = "the " + l.name + " queue"
	}
	switch {
	case f.Kind == call.Ringing:
		return "Joined " + queue
	case f.Kind == call.Connected && !f.At.IsZero():
		return "Put through from " + queue
	case f.Kind != call.Ended || l.answered:
		return ""
	case f.Cause == call.HungUp:
		return "Caller hung up in " + queue
	case f.Cause == call.Refused:
		return "Turned away by " + queue
	}
	return "Left " + queue + " unanswered"
}

func (l legStory) tellPhone(f call.Fact) string {
	who := cmp.Or(l.name, "a phone")
	switch f.Kind {
	case call.Ringing:
		return "Rang " + who
	case call.PickedUp:
		return "Picked up at " + who
	case call.Connected:
		return "Caller was connected to " + who
	case call.Screened:
		return "No person took the call at " + who
	case call.Ended:
		switch {
		case l.answered:
			return "Finished with " + who
		case f.Cause == call.Refused:
			return "Busy or refused at " + who
		}
		return "Stopped ringing " + who
	default:
		return ""
	}
}
