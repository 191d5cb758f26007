package telnyx

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"callvault/internal/call"
)

// event is the "data" of a v2 webhook. Telnyx promises none of its fields.
type event struct {
	Type       string `json:"event_type"`
	OccurredAt string `json:"occurred_at"`
	Payload    struct {
		Session     string      `json:"call_session_id"`
		Leg         string      `json:"call_leg_id"`
		Control     string      `json:"call_control_id"`
		ClientState string      `json:"client_state"`
		Direction   string      `json:"direction"`
		State       string      `json:"state"`
		From        string      `json:"from"`
		To          string      `json:"to"`
		StartTime   string      `json:"start_time"`
		Cause       string      `json:"hangup_cause"`
		HungUpBy    string      `json:"hangup_source"`
		Queue       string      `json:"queue"`
		Reason      string      `json:"reason"`
		Waited      json.Number `json:"wait_time_secs"`
		Result      string      `json:"result"`
		OccurredAt  string      `json:"occurred_at"` // where a conference's events may have it
		Conference  string      `json:"conference_id"`
		RecordedAt  string      `json:"recording_started_at"`
	} `json:"payload"`
}

// eventFacts reads one v2 event. Only call.initiated says which side of the call
// a leg is on, so the others leave the role to the fold.
func eventFacts(data json.RawMessage) ([]call.Fact, error) {
	var e event
	// Events that we do not read reuse these names for other types.
	err := json.Unmarshal(data, &e)
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !mistyped || e.Type == "" {
		return nil, errors.New("its data has no event_type")
	}
	read, known := readers[e.Type]
	if !known {
		return nil, nil
	}
	if e.Payload.Session == "" {
		return nil, errors.New("it is a call event with no call_session_id")
	}
	at, err := time.Parse(time.RFC3339, cmp.Or(e.OccurredAt, e.Payload.OccurredAt))
	if err != nil {
		return nil, errors.New("its occurred_at is not an RFC 3339 time")
	}
	return read(e, call.Fact{
		Call: e.Payload.Session, Leg: cmp.Or(e.Payload.Leg, e.Payload.Control, e.Payload.Session), At: at.UTC(),
		From: callerAddress(e.Payload.From), To: address(e.Payload.To),
	}), nil
}

// readers holds the event types that say something of a call. Each gets a fact with the leg and time filled in.
var readers = map[string]func(event, call.Fact) []call.Fact{
	"call.initiated": initiated,
	"call.answered":  func(e event, f call.Fact) []call.Fact { return e.withStart(as(call.Accepted, f)) },
	"call.bridged":   func(_ event, f call.Fact) []call.Fact { return []call.Fact{as(call.Bridged, f)} },
	"call.hangup":    hangup,
	"call.enqueued":  func(e event, f call.Fact) []call.Fact { return e.inQueue(as(call.Ringing, f)) },
	"call.dequeued":  dequeued,
	"call.hold":      func(_ event, f call.Fact) []call.Fact { return []call.Fact{as(call.Held, f)} },
	"call.unhold":    resumed,

	"conference.participant.joined": func(e event, f call.Fact) []call.Fact { return e.inConference(as(call.Entered, f)) },
	"conference.participant.left":   func(e event, f call.Fact) []call.Fact { return e.inConference(as(call.Left, f)) },

	"call.recording.saved":                 recorded,
	"call.machine.detection.ended":         detected,
	"call.machine.premium.detection.ended": detected,
	"calls.voicemail.completed": func(_ event, f call.Fact) []call.Fact {
		return []call.Fact{{Call: f.Call, Kind: call.Message}, {Call: f.Call, Kind: call.Began, Role: call.Caller, Direction: call.Inbound, From: f.From, To: f.To}}
	},
}

func as(kind call.Kind, f call.Fact) call.Fact {
	f.Kind = kind
	return f
}

func resumed(_ event, f call.Fact) []call.Fact {
	f.Kind, f.Inferred = call.Connected, true
	return []call.Fact{f}
}

func (e event) inConference(f call.Fact) []call.Fact {
	if f.Conference = e.Payload.Conference; f.Conference == "" {
		return nil
	}
	return []call.Fact{f}
}

// withStart adds when the leg began, which later events repeat and so can stand in for a lost first one.
func (e event) withStart(f call.Fact) []call.Fact {
	began, err := time.Parse(time.RFC3339, e.Payload.StartTime)
	if err != nil {
		return []call.Fact{f}
	}
	return []call.Fact{f, {Call: f.Call, Leg: f.Leg, Kind: call.Began, At: began.UTC(), From: f.From, To: f.To}}
}

func initiated(e event, f call.Fact) []call.Fact {
	switch {
	case e.Payload.Direction == "outgoing":
		f.Kind, f.Role, f.Direction = call.Ringing, call.Phone, directionTo(f.To)
	case e.Payload.State == "bridging":
		// A Call Control app gets its calls parked. One that is already being connected is on a SIP trunk.
		f.Kind, f.Role, f.Direction, f.Trunk = call.Ringing, call.Caller, call.Inbound, true
	default:
		f.Kind, f.Role, f.Direction, f.Routed = call.Began, call.Caller, call.Inbound, true
	}
	return []call.Fact{f}
}

// hangupCause reads Telnyx's causes, which its record writes in upper case.
func hangupCause(cause string) call.Cause {
	switch strings.ToLower(cause) {
	case "originator_cancel":
		return call.CutOff
	case "timeout", "no_answer", "no_user_response":
		return call.RangOut
	case "user_busy", "call_rejected", "not_found", "unallocated_number":
		return call.Refused
	}
	return ""
}

func hangup(e event, f call.Fact) []call.Fact {
	f.Kind, f.Cause = call.Ended, hangupCause(e.Payload.Cause)
	// An application's reject command gives this cause. The fold knows whose leg it was.
	if strings.EqualFold(e.Payload.Cause, "call_rejected") {
		f.Blocked, f.Inferred = true, true
	}
	facts := e.withStart(f)
	// On a phone's leg "caller" is our own app, so this holds only if the leg turns out to be the patient's.
	if f.Cause == "" && e.Payload.HungUpBy == "caller" {
		facts[0].Cause = call.LeftByCaller
	}
	return facts
}

// inQueue moves a fact from the caller's leg to the queue's. Only a caller is ever queued.
func (e event) inQueue(f call.Fact) []call.Fact {
	caller := call.Fact{Call: f.Call, Leg: f.Leg, Role: call.Caller, Kind: call.Began, Direction: call.Inbound}
	f.Leg, f.Role, f.QueueName = call.QueueLeg(e.Payload.Queue), call.Queue, e.Payload.Queue
	return []call.Fact{f, caller}
}

func dequeued(e event, f call.Fact) []call.Fact {
	f.Kind = call.Ended
	if seconds, err := e.Payload.Waited.Float64(); err == nil && seconds >= 0 && seconds < 1e6 {
		f.Waited = call.Seconds(int32(seconds))
	}
	// "bridged" also covers a transfer, so it proves no answer.
	switch e.Payload.Reason {
	case "hangup":
		f.Cause = call.HungUp
	case "timeout", "leave":
		f.Cause = call.RangOut
	}
	return e.inQueue(f)
}

func recorded(e event, f call.Fact) []call.Fact {
	state, _ := base64.StdEncoding.DecodeString(e.Payload.ClientState) // the app's own, and often not base64
	if strings.Contains(strings.ToLower(string(state)), "voicemail") {
		return []call.Fact{{Call: f.Call, Kind: call.Message}}
	}
	began, err := time.Parse(time.RFC3339, e.Payload.RecordedAt)
	if err != nil {
		return nil
	}
	return []call.Fact{{Call: f.Call, Kind: call.Recorded, At: began.UTC()}}
}

func detected(e event, f call.Fact) []call.Fact {
	screened := call.Fact{Call: f.Call, Leg: f.Leg, Role: call.Phone, Kind: call.Screened, Machine: true}
	switch e.Payload.Result {
	case "machine":
		return []call.Fact{screened, {Call: f.Call, Kind: call.Message}}
	case "fax_detected":
		return []call.Fact{screened}
	}
	return nil
}
