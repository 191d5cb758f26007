package ringcentral

import (
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/internal/call/phone"
)

type session struct {
	ID        string `json:"telephonySessionId"`
	EventTime string `json:"eventTime"`
	Origin    struct {
		Type string `json:"type"`
	} `json:"origin"`
	Parties []party `json:"parties"`
}

// party is one participant's change. Its direction is its own view: an outside caller is Outbound.
type party struct {
	ID        string   `json:"id"`
	Extension id       `json:"extensionId"` // empty for someone outside
	Direction string   `json:"direction"`
	From      endpoint `json:"from"`
	To        endpoint `json:"to"`
	Missed    bool     `json:"missedCall"`
	InQueue   bool     `json:"queueCall"` // a queue's member, whose To is the queue
	Status    struct {
		Code   string `json:"code"`
		Reason string `json:"reason"`
		Peer   struct {
			Session string `json:"telephonySessionId"`
			Party   string `json:"partyId"`
		} `json:"peerId"`
	} `json:"status"`
}

type endpoint struct {
	Number    string `json:"phoneNumber"`
	Name      string `json:"name"`
	Extension id     `json:"extensionId"`
}

func notificationFacts(body []byte) ([]call.Fact, error) {
	var envelope struct {
		Event     string          `json:"event"`
		Timestamp string          `json:"timestamp"`
		Body      json.RawMessage `json:"body"`
	}
	if json.Unmarshal(body, &envelope) != nil || envelope.Event == "" {
		return nil, errors.New("it is not a RingCentral notification")
	}
	if filter, _, _ := strings.Cut(envelope.Event, "?"); !strings.HasSuffix(filter, "/telephony/sessions") {
		return nil, nil // presence, a renewal reminder and the like
	}
	var s session
	if json.Unmarshal(envelope.Body, &s) != nil || s.ID == "" {
		return nil, errors.New("its body is not a telephony session with an id")
	}
	at, err := time.Parse(time.RFC3339, cmp.Or(s.EventTime, envelope.Timestamp))
	if err != nil {
		return nil, errors.New("its eventTime is not an RFC 3339 time")
	}

	var facts []call.Fact
	for _, p := range s.Parties {
		if s.isNoCall(p) {
			return []call.Fact{{Call: s.ID, Kind: call.NotACall}}, nil
		}
		f := call.Fact{
			Call: s.ID, Leg: p.ID, At: at.UTC(), Extension: string(p.Extension),
			From: phone.Caller(p.From.Number), To: phone.Address(p.To.Number),
		}
		if p.originates() {
			facts = append(facts, p.callerFacts(f)...)
		} else {
			facts = append(facts, p.targetFacts(f)...)
		}
		facts = append(facts, p.pickUpFacts(f)...)
	}
	return facts, nil
}

var partyNumber = regexp.MustCompile(`-(\d+)$`)

func (p party) originates() bool {
	if m := partyNumber.FindStringSubmatch(p.ID); m != nil {
		return m[1] == "1"
	}
	return p.Direction == "Outbound"
}

func (p party) is(code string) bool { return strings.EqualFold(p.Status.Code, code) }

func (s session) isNoCall(p party) bool {
	switch s.Origin.Type {
	case "GreetingsRecording", "VerificationCall", "TestCall":
		return true
	case "RingOut":
		// Click-to-call makes two sessions. This is the one that rings our own user, as if from outside.
		if p.originates() && p.Extension == "" || p.Direction == "Inbound" && p.Extension != "" && p.From.Extension == "" {
			return true
		}
	}
	// Someone here rang a colleague or a parking place, and was then joined to a call that already has its record.
	joined := p.is("Gone") && p.originates() && p.Extension != "" && p.To.Extension != ""
	return joined || p.is("FaxReceive")
}

func (p party) callerFacts(f call.Fact) []call.Fact {
	f.Role, f.Routed, f.Direction = call.Caller, true, call.Inbound
	if p.Extension != "" {
		f.Direction, f.Agent = call.Outbound, p.From.Name
		if p.To.Extension != "" {
			f.Direction = call.Internal
		}
	}
	switch {
	case p.is("Answered"):
		// The system answers every caller at once, before any phone rings.
		f.Kind = call.Accepted
	case p.is("Hold"):
		f.Kind = call.Held
	case p.is("Parked"):
		return []call.Fact{parked(f)}
	case p.is("Gone"):
		f.Kind, f.Cause = call.Ended, call.Moved
	case p.is("Disconnected"):
		if f.Kind = call.Ended; p.parks() {
			return []call.Fact{f, parked(f)}
		}
	case p.is("Voicemail"):
		f.Kind = call.Message
	case p.is("Setup"), p.is("Proceeding"):
		f.Kind = call.Began
	default:
		return nil
	}
	return []call.Fact{f}
}

// targetFacts reads a party that is being called. Whether it is a person, a
// queue or a menu is for the fold to say, from the directory and the other parties.
func (p party) targetFacts(f call.Fact) []call.Fact {
	f.Role = call.Phone
	var facts []call.Fact
	queue := call.Fact{Call: f.Call, Role: call.Queue, At: f.At, QueueID: string(p.Extension)}
	if p.InQueue && p.To.Extension != "" && p.To.Extension != p.Extension {
		queue.QueueID, queue.QueueName = string(p.To.Extension), p.To.Name
	} else if p.Extension != "" && (p.To.Extension == "" || p.To.Extension == p.Extension) {
		f.Agent = p.To.Name
	}
	queue.Leg = call.QueueLeg(queue.QueueID)
	if queue.QueueID != string(p.Extension) {
		// A member's leg proves the stay in the queue, and when it rings, that the stay had begun.
		joined := queue
		if joined.Kind = call.Ringing; !p.is("Setup") && !p.is("Proceeding") {
			joined.At = time.Time{}
		}
		facts = append(facts, joined)
	}
	if p.Extension == "" && p.From.Extension != "" {
		f.Direction = call.Outbound
	}

	switch {
	case p.is("Setup"):
		f.Kind = call.Began
	case p.is("Proceeding"):
		f.Kind = call.Ringing
	case p.is("Answered") && p.Extension == "":
		// An outside number, which may be a machine.
		f.Kind = call.PickedUp
	case p.is("Answered"):
		f.Kind = call.Connected
	case p.is("Hold"):
		f.Kind = call.Held
	case p.is("Parked") && p.Extension == "":
		// Someone whom we rang stays in the session, and hears music until it is picked up.
		f.Kind, facts = call.Held, append(facts, parked(f))
	case p.is("Parked"):
		return append(facts, parked(f))
	case p.is("Voicemail"), p.is("VoiceMailScreening"), p.is("VMScreening"):
		f.Kind = call.Message
	case p.is("Gone"):
		// A warm transfer: the caller comes off hold, and talks on with someone whose events are in another session.
		f.Kind, f.Inferred = call.Connected, true
	case p.is("Disconnected") && p.Status.Reason == "AgentAnswered" && queue.QueueID != "":
		queue.Kind, queue.Inferred = call.Connected, true
		if facts = append(facts, queue); !p.InQueue {
			return facts
		}
		f.Kind, f.Cause = call.Ended, call.CutOff
	case p.is("Disconnected"):
		f.Kind, f.Cause = call.Ended, p.cause()
		if p.parks() {
			facts = append(facts, parked(f))
		}
	default:
		return facts
	}
	return append(facts, f)
}

func (p party) parks() bool { return oneOf(p.Status.Reason, "CallPark", "ParkLocation") }

func parked(f call.Fact) call.Fact { return call.Fact{Call: f.Call, Kind: call.Parked, At: f.At} }

func (p party) cause() call.Cause {
	switch p.Status.Reason {
	case "BlindTransfer", "RccTransfer", "AttendedTransfer", "DtmfTransfer", "CallFlip", "CallSwitch", "ParkLocation", "CallPark", "Pickup", "TakeOver":
		return call.Moved
	case "Timeout", "NoAnswer":
		return call.RangOut
	case "Rejected", "TargetBusy", "InvalidNumber", "DestinationBlocked", "NoSuchUser", "InternationalDisabled", "NotEnoughFunds":
		return call.Refused
	case "AgentDropped", "Cancelled":
		return call.CutOff
	}
	if p.Missed {
		return call.CutOff
	}
	return ""
}
