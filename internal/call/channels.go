package call

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// joinSlack is how long after a caller is sent to a queue it may report that they joined.
const joinSlack = 2 * time.Second

func isOfChannel(f Fact) bool { return f.Channel }
func isAfterGap(f Fact) bool  { return f.Gap }

// legsFromChannels works out, for the facts that are marked as Channel, what only their order
// shows: each stay in a queue, and who ended each wait. The facts are in the order of compareFacts, and stay so.
func legsFromChannels(facts []Fact) []Fact {
	if !slices.ContainsFunc(facts, isOfChannel) {
		return facts
	}
	reports := slices.DeleteFunc(slices.Clone(facts), func(f Fact) bool { return !f.Channel })
	w := channelWalk{facts: slices.DeleteFunc(facts, isOfChannel), legs: map[string]*channelLeg{}, stays: map[string]*channelLeg{}}
	if !w.survey(reports) {
		return w.facts
	}
	for _, f := range reports {
		switch f.Channel = false; {
		case f.Kind == NotACall, f.Kind == Parked:
			w.facts = append(w.facts, f)
		case f.Role == Queue:
			w.takeQueue(f)
		case f.Role == Phone:
			w.takePhone(f)
		default:
			w.takeCaller(f)
		}
	}
	w.finish()
	slices.SortFunc(w.facts, compareFacts)
	return w.facts
}

// channelWalk follows a call's reports in order of time.
type channelWalk struct {
	facts []Fact

	gap, message bool
	start        Fact
	firstOutside Fact // the first ring of a phone that is not ours

	all    []*channelLeg
	legs   map[string]*channelLeg // the phones, by leg
	stays  map[string]*channelLeg // the open stays, by queue
	sentTo *Fact                  // a queue that has not yet let the caller in
	// end is the caller's. An outbound call that was handed on has none of its own.
	end      *Fact
	handedOn bool
}

type channelLeg struct {
	first        Fact
	taken, ended bool
}

// survey notes what bears on earlier reports, and reports whether there is a call at all.
func (w *channelWalk) survey(reports []Fact) (isCall bool) {
	for _, f := range reports {
		w.gap, w.message = w.gap || f.Gap, w.message || f.Kind == Message
		isCall = isCall || !f.isLooseEnd()
		if f.Kind == Began && (w.start.Kind == "" || w.start.Gap && !f.Gap) {
			w.start = f
		}
		if f.Kind == Ringing && f.Role == Phone && f.To != "" && w.firstOutside.Kind == "" {
			w.firstOutside = f
		}
	}
	return isCall
}

// isLooseEnd reports whether the fact ends a channel that may never have been a call of its own.
func (f Fact) isLooseEnd() bool { return f.Channel && f.Kind == Ended && f.Inferred }

func (w *channelWalk) placedByUs() bool { return w.start.Kind != "" && w.start.Direction != Inbound }

func (w *channelWalk) takeCaller(f Fact) {
	switch {
	case f.Kind == Began, f.Kind == Judged && w.gap:
	case f.Kind != Ended:
		w.facts = append(w.facts, f)
	case f.Cause == Moved:
		if w.handedOn = w.placedByUs(); w.handedOn {
			f.Kind, f.Cause = Held, ""
			w.facts = append(w.facts, f)
		}
	case w.handedOn:
	case w.end == nil, w.end.Gap && !f.Gap:
		w.end = &f
	}
}

func (w *channelWalk) takePhone(f Fact) {
	// Click-to-call rings the desk first, and that is whoever places the call.
	if w.start.Direction == Outbound && w.start.Extension == "" && f.Kind == Connected && f.exact().Before(w.firstOutside.At) && !f.At.IsZero() {
		w.start.Extension = f.Extension
		w.facts = slices.DeleteFunc(w.facts, func(earlier Fact) bool { return earlier.Leg == f.Leg })
		w.all = slices.DeleteFunc(w.all, func(l *channelLeg) bool { return l.first.Leg == f.Leg })
		delete(w.legs, f.Leg)
		return
	}
	l := w.legs[f.Leg]
	switch {
	case l == nil && f.Kind != Ringing && f.Extension == "" && f.Kind != PickedUp:
		return // It was never rung for this call.
	case l == nil:
		l = &channelLeg{first: f}
		w.legs[f.Leg], w.all = l, append(w.all, l)
	case f.Kind == Ringing:
		return
	case f.Kind != Ended && !l.taken && w.end != nil && !f.At.IsZero():
		return // It was picked up just too late.
	}
	switch f.Kind {
	case Connected, PickedUp:
		l.taken = true
		for _, stay := range w.stays {
			stay.taken = true
		}
		if w.handedOn {
			w.facts = append(w.facts, f.about(Accepted, Caller, ""))
		}
	case Ended:
		if w.handedOn && f.Leg == w.firstOutside.Leg {
			end := f.about(Ended, Caller, "")
			w.end = &end
		}
		w.endLeg(l, f)
		return
	default:
	}
	w.facts = append(w.facts, f)
}

func (w *channelWalk) takeQueue(f Fact) {
	stay := w.stays[f.QueueName]
	switch {
	case f.Kind == Ringing && f.Inferred:
		if w.sentTo != nil && !w.sentTo.At.Equal(f.At) {
			w.turnAway()
		}
		w.sentTo = &f
	case f.Kind == Ringing:
		if w.sentTo != nil && w.sentTo.QueueName == f.QueueName && f.At.Sub(w.sentTo.At) <= joinSlack {
			w.sentTo = nil
		}
		if stay == nil {
			w.stays[f.QueueName] = w.beginStay(f)
		}
	case stay == nil:
	case f.Kind == PickedUp:
		// The queue's word counts only where no phone or mailbox shows what picked up.
		if !stay.taken && !w.message {
			f.Leg, stay.taken = stay.first.Leg, true
			w.facts = append(w.facts, f)
		}
	case f.Kind == Ended:
		if delete(w.stays, f.QueueName); !stay.taken { // One that found a person did not give up.
			w.endLeg(stay, f)
		}
	}
}

func (w *channelWalk) beginStay(f Fact) *channelLeg {
	f.Leg, f.Inferred = fmt.Sprintf("stay:%05d", len(w.all)), false
	stay := &channelLeg{first: f}
	w.facts, w.all = append(w.facts, f), append(w.all, stay)
	return stay
}

// turnAway gives a stay of no length to a caller whom a queue never let in.
func (w *channelWalk) turnAway() {
	if w.sentTo != nil && !w.gap {
		stay := w.beginStay(*w.sentTo)
		end := w.sentTo.about(Ended, Queue, "")
		end.Cause = Refused
		w.endLeg(stay, end)
	}
	w.sentTo = nil
}

// endLeg blames the caller for a wait that ended only after they had hung up.
func (w *channelWalk) endLeg(l *channelLeg, f Fact) {
	if l.ended {
		return
	}
	f.Leg, f.Role, f.QueueName, l.ended = l.first.Leg, l.first.Role, l.first.QueueName, true
	switch {
	case f.Gap, l.taken, f.Cause != "":
	case w.end != nil && w.end.Cause == LeftByCaller:
		f.Cause = HungUp
	default:
		f.Cause = RangOut
	}
	w.facts = append(w.facts, f)
}

func (w *channelWalk) finish() {
	w.turnAway()
	if w.end != nil {
		for _, l := range w.all {
			if !l.taken {
				w.endLeg(l, w.end.about(Ended, "", ""))
			}
		}
		w.facts = append(w.facts, *w.end)
	}
	if w.start.Kind == "" {
		return
	}
	w.start.Channel = false
	// Where what a desk dialled is not known, the phones that it rang tell.
	if w.start.Direction == Outbound && w.start.To == "" && w.firstOutside.Kind == "" && len(w.all) > 0 && w.start.Extension != "" {
		w.start.Direction, w.start.To = Internal, cmp.Or(w.all[0].first.Extension, w.all[0].first.QueueName)
	}
	w.facts = append(w.facts, w.start)
	// Every queue and phone is reported, so the phone system itself had the call.
	if len(w.all) == 0 && w.end != nil && !w.gap && !w.placedByUs() {
		w.facts = append(w.facts, w.start.about(Accepted, Caller, w.start.Leg))
	}
}

// about returns a fact with the same call, time and origin, which says something else.
func (f Fact) about(kind Kind, role Role, leg string) Fact {
	return Fact{
		Call: f.Call, Kind: kind, Role: role, Leg: leg, At: f.At, Guessed: f.Guessed, TimeUnused: f.TimeUnused,
		Gap: f.Gap, SourceID: f.SourceID, Seen: f.Seen, Fetched: f.Fetched,
	}
}
