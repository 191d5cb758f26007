package asterisk

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"callvault/internal/provider/asterisk/ami"
)

// thingKind is named by the event that ends such a thing.
type thingKind string

const (
	channelThing thingKind = "Hangup"
	callerThing  thingKind = "QueueCallerLeave"
	memberThing  thingKind = "QueueMemberRemoved"
)

// thingKinds says what each event or list entry is about.
var thingKinds = map[string]thingKind{
	"Newchannel": channelThing, "CoreShowChannel": channelThing, "Hangup": channelThing,
	"QueueCallerJoin": callerThing, "QueueEntry": callerThing, "QueueCallerLeave": callerThing,
	"QueueMemberAdded": memberThing, "QueueMember": memberThing, "QueueMemberStatus": memberThing, "QueueMemberPause": memberThing, "QueueMemberRemoved": memberThing,
}

// presence is the channels, waiting callers and queue members that were seen to begin and not to end.
// It outlasts the relay, so that what ended unseen can be told of. The JSON names are a stored format.
type presence struct {
	Things map[string]thing `json:"things"`
	// Seen is when all of them were last known to be there.
	Seen time.Time `json:"seen,omitzero"`
}

type thing struct {
	End  ami.Message `json:"end"`  // the event that would end it
	Seen time.Time   `json:"seen"` // when an event or a list last told of it
}

// listing is one connection's comparison of Asterisk's lists with the presence.
type listing struct {
	first    bool
	unlisted map[string]bool
	// heard has the kinds of thing that an event told of, and surprised those of which a later list had a new one.
	heard, surprised map[thingKind]bool
}

// isDeaf reports whether calls appear in the lists of an account that gets no events about them.
func (l *listing) isDeaf() bool {
	return l.surprised[channelThing] && !l.heard[channelThing] || l.surprised[callerThing] && !l.heard[callerThing]
}

func channelKey(uniqueID string) string { return "channel " + uniqueID }

// thingOf returns the key of what a message is about, and the event that would end it. The key is empty if it is about nothing of that kind.
func thingOf(m ami.Message) (key string, end ami.Message) {
	kind := thingKinds[m["Event"]]
	end = ami.Message{"Event": string(kind), "Uniqueid": m["Uniqueid"], "Linkedid": m["Linkedid"], "Channel": m["Channel"]}
	switch kind {
	case channelThing:
		return channelKey(m["Uniqueid"]), end
	case callerThing:
		end["Queue"] = m["Queue"]
		return "caller " + m["Uniqueid"] + " " + m["Queue"], end
	case memberThing:
		end = ami.Message{
			"Event": string(kind), "Queue": m["Queue"], "Interface": cmp.Or(m["Interface"], m["Location"]),
			"MemberName": cmp.Or(m["MemberName"], m["Name"]), "StateInterface": m["StateInterface"],
		}
		return "member " + end["Interface"] + " " + m["Queue"], end
	}
	return "", nil
}

func (p *presence) noteEvent(m ami.Message, l *listing, now time.Time) {
	// A pick-up or a transfer gives a channel another call's id, and may give it another name.
	if channel := p.Things[channelKey(m["Uniqueid"])].End; channel != nil && m["Linkedid"] != "" {
		channel["Linkedid"], channel["Channel"] = m["Linkedid"], m["Channel"]
	}
	key, end := thingOf(m)
	if key == "" {
		return
	}
	l.heard[thingKinds[m["Event"]]] = true
	delete(l.unlisted, key)
	p.Things[key] = thing{end, now}
	if m["Event"] == end["Event"] {
		delete(p.Things, key)
	}
}

func (p *presence) beginListing(l *listing) {
	l.unlisted = map[string]bool{}
	for key := range p.Things {
		l.unlisted[key] = true
	}
}

// noteListed adds to an entry the call's id, which a queue's list lacks, and reports whether the entry is worth sending.
func (p *presence) noteListed(m ami.Message, l *listing, now time.Time) bool {
	if channel := p.Things[channelKey(m["Uniqueid"])].End; m["Event"] == "QueueEntry" {
		if channel == nil {
			return false // It began between the two lists, and its events follow.
		}
		m["Linkedid"] = channel["Linkedid"]
	}
	key, end := thingOf(m)
	if key == "" {
		return l.first
	}
	_, known := p.Things[key]
	delete(l.unlisted, key)
	kind := thingKinds[m["Event"]]
	if !l.first && !known && kind != memberThing {
		// Where events are heard, its own are a moment behind the list, and tell more.
		l.surprised[kind] = true
		return false
	}
	p.Things[key] = thing{end, now}
	return l.first || !known
}

// endListing forgets what no list had and no event told of, and returns the events that were missed: callers before channels.
func (p *presence) endListing(l *listing) (gone []thing) {
	for _, key := range slices.Sorted(maps.Keys(l.unlisted)) {
		end := p.Things[key].End
		if channel := p.Things[channelKey(end["Uniqueid"])].End; channel != nil {
			end["Linkedid"] = channel["Linkedid"]
		}
		gone = append(gone, thing{end, latestOf(p.Seen, p.Things[key].Seen)})
		delete(p.Things, key)
	}
	l.first, l.unlisted = false, nil
	return gone
}
