package asterisk

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/provider/asterisk/ami"
	"callvault/internal/provider/asterisk/batch"
)

// event is one event or list entry, and the facts that it has given so far.
type event struct {
	m     ami.Message
	own   channel
	at    time.Time
	gap   bool
	facts []call.Fact
}

// eventFacts believes only real phones. Asterisk calls it an answer when a menu, a queue or a mailbox picks
// up a Local channel, and its QueueCallerAbandon is sent for a caller whom the queue gave up on too.
func eventFacts(item batch.Item) []call.Fact {
	e := &event{m: item.Fields, own: channelIn(item.Fields, ""), at: item.At, gap: item.Kind != batch.Event}
	if item.Kind == batch.Gone {
		e.at = item.Seen
	}
	switch dest := channelIn(e.m, "Dest"); e.m["Event"] {
	case "Newchannel":
		e.newChannel()
	case "CoreShowChannel":
		e.listedChannel()
	case "Newexten":
		e.application()
	case "DialBegin":
		e.dialBegin(dest)
	case "DialEnd":
		if e.m["DialStatus"] == "ANSWER" {
			e.answer(e.own.call, dest, e.m["DestCallerIDNum"])
		}
	case "HangupRequest":
		if e.own.isFirst() {
			e.addTo(e.own, call.Fact{Kind: call.Ended, Cause: call.LeftByCaller})
		}
	case "Hangup":
		e.hangUp()
	case "Hold":
		e.addTo(e.own, call.Fact{Kind: call.Held})
	case "Unhold":
		if e.own.isFirst() {
			e.addTo(e.own, call.Fact{Kind: call.Accepted})
		} else {
			e.addTo(e.own, call.Fact{Kind: call.Connected, Inferred: true})
		}
	case "QueueCallerJoin", "QueueEntry":
		e.joinQueue()
	case "AgentConnect":
		e.add(e.own.call, call.Fact{Kind: call.PickedUp, Role: call.Queue, QueueName: e.m["Queue"]})
	case "QueueCallerLeave":
		e.add(e.own.call, call.Fact{Kind: call.Ended, Role: call.Queue, QueueName: e.m["Queue"]})
	default:
		e.move()
	}
	return e.facts
}

func (e *event) add(id string, f call.Fact) {
	if id != "" {
		f.Call, f.At, f.Channel, f.Gap = id, e.at, true, e.gap
		e.facts = append(e.facts, f)
	}
}

// addTo gives a fact to a channel's leg, if it has one.
func (e *event) addTo(c channel, f call.Fact) {
	switch f.Leg, f.Role = c.id, call.Phone; {
	case c.isFirst():
		f.Role = call.Caller
	case c.isLocal(), c.id == "":
		return
	}
	e.add(c.call, f)
}

func (e *event) notACall(id string) { e.add(id, call.Fact{Kind: call.NotACall}) }

// callerID is empty where Asterisk has none.
func callerID(number string) string {
	if number == "<unknown>" {
		return ""
	}
	return phone.Address(number)
}

// extensionOf is a desk's number, or "" for a trunk. A desk's channel is named after it, or at least gives it as its caller id.
func extensionOf(c channel, number string) string {
	switch endpoint := endpointOf(c.name); {
	case c.isLocal():
		return ""
	case isExtension(endpoint):
		return endpoint
	case isExtension(number):
		return number
	}
	return ""
}

func (e *event) newChannel() {
	if !e.own.isFirst() {
		return
	}
	from, dialled := callerID(e.m["CallerIDNum"]), phone.Address(e.m["Exten"])
	f := call.Fact{Kind: call.Began, Routed: true, From: from, Extension: extensionOf(e.own, from)}
	if isOutside(dialled) || isExtension(dialled) {
		f.To = dialled
	}
	desk := start{endpoint: endpointOf(e.own.name), context: strings.ToLower(e.m["Context"]), from: from, to: dialled}
	switch f.Direction = desk.direction(nil); {
	case e.m["ChannelStateDesc"] == "Down": // A program had Asterisk ring it, and it has dialled nothing yet.
		f.Direction, f.To = call.Outbound, ""
	case f.Direction == call.Inbound:
		f.From, f.Extension = phone.Caller(from), ""
	case phone.IsFeatureCode(dialled):
		e.notACall(e.own.call)
		return
	case f.To == "": // A code may come before an outside number, so the phones that are rung must tell.
		f.Direction = call.Outbound
	}
	e.addTo(e.own, f)
}

// listedChannel reads a channel that was there before the relay. The list gives its age, and not when it was answered.
func (e *event) listedChannel() {
	number := callerID(e.m["CallerIDNum"])
	age, _ := time.ParseDuration(strings.Replace(strings.Replace(e.m["Duration"], ":", "h", 1), ":", "m", 1) + "s")
	e.at = e.at.Add(-age)
	extension := extensionOf(e.own, number)
	switch {
	case !e.own.isFirst():
		e.addTo(e.own, ringing(extension, number))
	case extension != "" || e.own.isLocal():
		e.addTo(e.own, call.Fact{Kind: call.Began, Routed: true, Direction: call.Outbound, From: number, Extension: extension})
	default:
		e.addTo(e.own, call.Fact{Kind: call.Began, Routed: true, Direction: call.Inbound, From: phone.Caller(number)})
	}
	if e.at = (time.Time{}); !e.own.isFirst() && e.m["ChannelStateDesc"] == "Up" && e.m["BridgeId"] != "" {
		e.answer(e.own.call, e.own, number)
	}
	if slices.Contains(voicemailApps, strings.ToLower(e.m["Application"])) {
		e.application()
	}
}

func (e *event) application() {
	switch app := strings.ToLower(e.m["Application"]); {
	case app == "queue":
		e.add(e.own.call, call.Fact{Kind: call.Ringing, Role: call.Queue, Inferred: true, QueueName: queueIn(e.m["AppData"])})
	case slices.Contains(voicemailApps, app):
		e.add(e.own.call, call.Fact{Kind: call.Message, Role: call.Caller})
	case !e.own.isFirst():
	case app == "dial", slices.Contains(refusingApps, app): // A phone that is not plugged in has no channel, and no other event.
		e.add(e.own.call, call.Fact{Kind: call.Judged, Outcome: call.Missed, Inferred: true})
	case slices.Contains(opaqueApps, app):
		e.add(e.own.call, call.Fact{Kind: call.Judged, Outcome: call.Unknown, Inferred: true})
	case slices.Contains(faxApps, app), slices.Contains(serviceApps, app) && isExtension(endpointOf(e.own.name)):
		e.notACall(e.own.call)
	}
}

func queueIn(arguments string) string {
	queue, _, _ := strings.Cut(arguments, ",")
	return queue
}

func ringing(extension, number string) call.Fact {
	if extension == "" && isOutside(number) {
		return call.Fact{Kind: call.Ringing, To: number}
	}
	return call.Fact{Kind: call.Ringing, Extension: extension}
}

func (e *event) dialBegin(dest channel) {
	number := outsideNumberIn(e.m["DialString"], endpointOf(dest.name))
	if dest.isFirst() || e.own.id == "" {
		return
	}
	f := call.Fact{Kind: call.Ringing, To: number}
	if number == "" && isExtension(endpointOf(dest.name)) {
		f.Extension = endpointOf(dest.name)
	} else if number != "" && e.own.isFirst() {
		f.From = callerID(e.m["CallerIDNum"]) // On a call out, this is the line that the patient sees.
	}
	e.addTo(dest, f)
}

// answer takes a desk's for certain. Whatever picks up an outside number may be a machine.
func (e *event) answer(id string, c channel, number string) {
	if c.isLocal() || c.id == "" || c.id == id {
		return
	}
	f := call.Fact{Kind: call.PickedUp, Role: call.Phone, Leg: c.id, Extension: extensionOf(c, callerID(number))}
	if f.Extension != "" {
		f.Kind = call.Connected
	}
	e.add(id, f)
}

func (e *event) hangUp() {
	e.addTo(e.own, call.Fact{Kind: call.Ended})
	// A caller who was put into a conference has taken its Linkedid, and their own call must still end.
	if !e.own.isFirst() && !e.own.isLocal() && !isExtension(endpointOf(e.own.name)) {
		e.add(e.own.id, call.Fact{Kind: call.Ended, Role: call.Caller, Inferred: true})
	}
}

func (e *event) joinQueue() {
	waited, _ := strconv.ParseInt(e.m["Wait"], 10, 32)
	e.at = e.at.Add(-time.Duration(waited) * time.Second)
	e.add(e.own.call, call.Fact{Kind: call.Ringing, Role: call.Queue, QueueName: e.m["Queue"]})
	// queue_log knows a caller by the channel that joined, which would otherwise make a second call.
	if !e.own.isFirst() {
		e.notACall(e.own.id)
	}
}
