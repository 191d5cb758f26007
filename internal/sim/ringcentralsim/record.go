package ringcentralsim

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/internal/sim"
)

// amendedAfter is how long after its end a record is touched once more.
const amendedAfter = 5 * time.Minute

// record is one call in the log or in active-calls.
type record struct {
	ID      string `json:"id"`
	Legacy  string `json:"sessionId"`
	Session string `json:"telephonySessionId"`
	leg
	Modified string       `json:"lastModifiedTime"`
	Message  *messageLink `json:"message,omitempty"`
	Legs     []leg        `json:"legs,omitempty"`
}

type leg struct {
	Start     string    `json:"startTime"`
	Seconds   *int64    `json:"duration,omitempty"`
	Millis    *int64    `json:"durationMs,omitempty"`
	Type      string    `json:"type"`
	Direction string    `json:"direction"`
	Action    string    `json:"action"`
	Result    string    `json:"result"`
	From      *endpoint `json:"from,omitempty"`
	To        *endpoint `json:"to,omitempty"`
	Extension *owner    `json:"extension,omitempty"`
	LegType   string    `json:"legType,omitempty"`
	Master    bool      `json:"master,omitempty"`
}

// owner has its id as a number, where events have a string.
type owner struct {
	ID json.Number `json:"id"`
}

// record renders an entry as it stands at a time.
func (o Options) record(e entry, asOf time.Time) record {
	var legs []leg
	s := o.newSession(e.Call)
	switch {
	case e.ringBack:
		s, legs = o.ringBack(e.Call), o.ringBackLegs(e.Call)
	case e.pickUp:
		s, legs = o.pickUp(e.Call), []leg{o.pickUpLeg(e.Call)}
	case e.Outbound:
		legs = []leg{o.outboundLeg(e.Call)}
	default:
		if legs = o.inboundLegs(e.Call); o.OfflineSummary && e.Outcome == call.Answered && !asOf.Before(e.End()) {
			legs = slices.Insert(legs, 0, o.offlineLeg(e.Call))
		}
	}
	legs[0].Master = true
	r := record{
		ID: strconv.FormatUint(digest("record", s.id), 36), Legacy: strconv.FormatUint(s.legacy, 10), Session: s.id,
		leg: legs[0], Legs: legs, Modified: stamp(e.End()),
	}
	r.LegType, r.Master = "", false
	if o.MissedWithoutLegs && !e.Outbound && (e.Outcome == call.Missed || e.Outcome == call.Abandoned) {
		r.Result, r.Legs = "Missed", nil
	}

	switch {
	case asOf.Before(e.End()):
		r.Result, r.Seconds, r.Millis, r.Legs, r.Modified = "In Progress", nil, nil, nil, stamp(asOf)
	case asOf.Sub(e.End()) >= amendedAfter:
		r.Modified = stamp(e.End().Add(amendedAfter))
	}
	if since := asOf.Sub(e.End()); e.Outcome == call.Voicemail && since >= 0 && (since >= amendedAfter || !o.LateMessageLink) {
		r.Message = messageOf(e.Call)
	}
	return r
}

func (o Options) leg(of extension, start, end time.Time, result string, from, to *endpoint) leg {
	lasted := end.Sub(start)
	l := leg{
		Start: stamp(start), Seconds: new(int64(lasted.Round(time.Second) / time.Second)), Millis: new(lasted.Milliseconds()),
		Type: "Voice", Direction: "Inbound", Action: "Phone Call", LegType: "Accept", Result: result, From: from, To: to,
	}
	if of.kind != "" {
		l.Extension = &owner{json.Number(of.id())}
	}
	if o.OldLog {
		l.Millis, l.Result, l.From, l.To = nil, strings.ToLower(result), withoutPlus(from), withoutPlus(to)
	}
	return l
}

func withoutPlus(e *endpoint) *endpoint {
	if e == nil {
		return nil
	}
	return &endpoint{Number: strings.TrimPrefix(e.Number, "+"), Name: e.Name, Extension: e.Extension}
}

// device makes l a phone being rung, which the log calls Outbound.
func (l leg) device() leg {
	l.Direction, l.Action, l.LegType = "Outbound", "VoIP Call", "PstnToSip"
	return l
}

// offlineLeg is an unplugged desk phone of whoever answered. It is from that person, with the caller's number.
func (o Options) offlineLeg(c *sim.Call) leg {
	person := o.rung(c)[0]
	l := o.leg(person, c.WaitStart(), c.WaitStart(), "IP Phone Offline", at(person, c.Patient), nil).device()
	l.To = &endpoint{Digits: person.number()}
	return l
}

func (o Options) outboundLeg(c *sim.Call) leg {
	result := "No Answer"
	if c.Outcome == call.Answered {
		result = "Call connected"
	}
	l := o.leg(dialler(c), c.Start, c.End(), result, at(dialler(c), c.Line), &endpoint{Number: c.Patient})
	if l.Direction, l.Action, l.LegType = "Outbound", "VoIP Call", "SipToPstnUnmetered"; o.RingOut {
		l.Action, l.LegType = "RingOut Web", "RingOutClientToSubscriber"
	}
	return l
}

// ringBackLegs look like any answered call from the patient. Only the other record gives them away.
func (o Options) ringBackLegs(c *sim.Call) []leg {
	l := o.leg(dialler(c), c.Start, c.End(), "Accepted", &endpoint{Number: c.Patient}, at(dialler(c), c.Line))
	return []leg{l, l.device()}
}

// inboundLegs begins with the extension that was dialled, whose leg lasts as long as the call.
func (o Options) inboundLegs(c *sim.Call) []leg {
	var legs []leg
	from := o.patient(c)
	accept := func(by extension, start, end time.Time, result string) {
		if len(legs) == 0 {
			start, end = c.Start, c.End()
			if pause, _, pickedUp := o.pauseOf(c); pause == ParkAndPickUp {
				end = pickedUp
			}
		}
		legs = append(legs, o.leg(by, start, end, result, from, at(by, c.Line)))
	}
	if greeted(c) {
		accept(menuOf(c.Line), c.Start, c.End(), "Accepted")
	}
	if !c.Routed() {
		if len(legs) == 0 {
			accept(extension{}, c.Start, c.End(), "Unknown")
		}
		return legs
	}

	result, until := "Missed", c.WaitEnd()
	switch {
	case c.Outcome == call.Answered:
		result, until = "Accepted", o.hangUp(c)
	case c.Outcome == call.Voicemail:
		result, until = "Voicemail", c.End()
	case c.Outcome == call.Abandoned && c.Queue != "" && !o.AbandonedAsMissed:
		result = "Abandoned"
	}
	queue := extension{queueType, c.Queue}
	if c.Queue != "" {
		accept(queue, c.WaitStart(), until, result)
	}
	for i, person := range o.rung(c) {
		switch {
		case c.Queue != "":
		case i == 0:
			accept(person, c.WaitStart(), until, result)
		default:
			accept(person, c.WaitStart(), c.WaitEnd(), "Missed")
		}
		under := person
		if c.Queue != "" && o.MemberLegsUnderQueue {
			under = queue
		}
		rang, stopped := "Stopped", c.WaitEnd()
		switch {
		case c.Outcome == call.Answered && i == 0:
			rang, stopped = "Call connected", o.hangUp(c)
		case c.Outcome == call.Missed, c.Outcome == call.Voicemail, c.Queue != "" && o.AbandonedAsMissed:
			rang = "No Answer"
		}
		legs = append(legs, o.leg(under, c.WaitStart(), stopped, rang, from, at(person, "")).device())
	}
	return legs
}
