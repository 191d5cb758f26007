package twilio

import (
	"cmp"
	"errors"
	"net/url"
	"strconv"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/internal/call/phone"
)

// callback is one of Twilio's requests, however it reached us.
type callback struct {
	fields url.Values
	// sentAt stands in for requests that carry no time of their own.
	sentAt  time.Time
	guessed bool
}

func (c callback) get(name string) string { return c.fields.Get(name) }

// seconds reads a duration, which Twilio may leave out or empty.
func (c callback) seconds(name string) *int32 {
	n, err := strconv.ParseInt(c.get(name), 10, 32)
	if err != nil || n < 0 {
		return nil
	}
	return call.Seconds(int32(n))
}

// now dates a fact that Twilio reported as it happened.
func (c callback) now(f call.Fact) call.Fact {
	f.At, f.Guessed = c.sentAt, c.guessed
	return f
}

// steers reports whether Twilio will run our answer as instructions for a live call.
func (c callback) steers() bool {
	return c.get("CallStatus") != "" && c.get("CallbackSource") == "" &&
		c.get("RecordingStatus") == "" && c.get("EventType") == "" && c.get("StatusCallbackEvent") == "" && c.get("TranscriptionSid") == ""
}

func (c callback) facts() ([]call.Fact, error) {
	switch {
	case c.get("EventType") != "":
		return c.taskFacts()
	case c.get("ConferenceSid") != "" && c.get("StatusCallbackEvent") != "":
		return c.conferenceFacts()
	case c.get("FaxSid") != "", c.get("TranscriptionSid") != "", c.get("MessageSid") != "", c.get("ConferenceSid") != "" && c.get("CallStatus") == "":
		return nil, nil
	case c.get("CallSid") == "":
		return nil, errors.New("it has neither CallSid nor EventType, so it is not a voice or TaskRouter callback")
	case c.get("RecordingStatus") != "":
		return c.recordingFacts(), nil
	case c.get("CallStatus") == "" && c.get("AnsweredBy") != "":
		return c.detectionFacts(), nil
	case c.get("CallbackSource") != "":
		return c.statusFacts()
	}
	return c.actionFacts()
}

func (c callback) to() string { return cmp.Or(c.get("To"), c.get("Called")) }

// leg returns a fact with no kind yet about the leg that the callback is for.
func (c callback) leg() call.Fact {
	f := call.Fact{
		Call: cmp.Or(c.get("ParentCallSid"), c.get("CallSid")), Leg: c.get("CallSid"), Role: call.Phone,
		From: phone.Caller(cmp.Or(c.get("From"), c.get("Caller"))), To: phone.Address(c.to()),
	}
	fromSoftphone := strings.HasPrefix(f.From, "client:")
	switch direction := c.get("Direction"); {
	case c.get("ParentCallSid") != "":
		if fromSoftphone {
			f.Direction = call.Outbound
		}
	case strings.HasPrefix(direction, "outbound"), direction == "trunking-terminating", direction == "" && c.get("AnsweredBy") != "":
		f.Direction = call.Outbound
	case fromSoftphone:
		// Twilio calls it inbound, but it is a member of staff dialling out.
		f.Role, f.Direction, f.Agent = call.Caller, call.Outbound, f.From
	case c.fromDeskPhone(f.From):
		f.Role, f.Direction, f.Agent, f.To = call.Caller, call.Outbound, f.From, dialledNumber(f.To)
	case direction == "" && f.To != "":
		f.Role = call.Caller // TeXML leaves it out, so the fold goes by whose the numbers are.
	default:
		f.Role, f.Direction, f.Trunk = call.Caller, call.Inbound, direction == "trunking-originating"
	}
	// Twilio often gives the number dialled here, on a call that was never forwarded.
	if via := phone.Address(c.get("ForwardedFrom")); f.Role == call.Caller && via != f.To {
		f.Via = via
	}
	if f.Direction == call.Outbound && (strings.HasPrefix(f.To, "client:") || call.IsSIPPhone(f.To)) {
		f.Direction = call.Internal
	}
	return f
}

// endings maps each final status to its cause. Twilio says no-answer both when
// a phone rings out and when the caller hangs up, so that alone is only CutOff.
var endings = map[string]call.Cause{
	"completed": "", "no-answer": call.CutOff, "canceled": call.CutOff, "busy": call.Refused, "failed": call.Refused,
}

func (c callback) statusFacts() ([]call.Fact, error) {
	f, err := c.stamped(c.leg())
	if err != nil {
		return nil, err
	}

	var facts []call.Fact
	status := c.get("CallStatus")
	cause, final := endings[status]
	switch {
	case status == "queued", status == "initiated" && f.Role == call.Caller:
		f.Kind = call.Began
	case status == "initiated", status == "ringing":
		f.Kind = call.Ringing
	case status == "in-progress", status == "answered":
		f.Kind = call.PickedUp
	case !final:
		return nil, errors.New("its CallStatus is missing or is not one that Twilio documents")
	default:
		f.Kind, f.Cause = call.Ended, cause
		if status == "completed" {
			f.Lasted = c.seconds("CallDuration")
		}
		// A phone's leg completes only if it was picked up. The caller's completes after a mere greeting.
		if status == "completed" && f.Role == call.Phone {
			facts = append(facts, call.Fact{Call: f.Call, Leg: f.Leg, Role: f.Role, Kind: call.PickedUp})
		}
	}
	if f.Role == call.Phone {
		facts = append(facts, c.detectionFacts()...)
	}
	return append(facts, f), nil
}

// detectionFacts reads the result of answering-machine detection.
func (c callback) detectionFacts() []call.Fact {
	by := c.get("AnsweredBy")
	if !strings.HasPrefix(by, "machine") && by != "fax" {
		return nil
	}
	f := c.leg()
	return []call.Fact{{Call: f.Call, Leg: f.Leg, Role: call.Phone, Kind: call.Screened, Machine: true}}
}

func (c callback) recordingFacts() []call.Fact {
	// Any other source is a recording of the conversation.
	if c.get("RecordingSource") != "RecordVerb" || c.get("RecordingStatus") != "completed" {
		return nil
	}
	return c.messageFacts()
}

func (c callback) messageFacts() []call.Fact {
	if length := c.seconds("RecordingDuration"); length == nil || *length == 0 {
		return nil
	}
	return []call.Fact{{Call: c.get("CallSid"), Kind: call.Message}}
}

// parseTime reads RFC 2822, with or without a leading zero, and the ISO form that Event Streams uses.
func parseTime(text string) (time.Time, error) {
	for _, layout := range []string{"Mon, 2 Jan 2006 15:04:05 -0700", "Mon, 2 Jan 2006 15:04:05 MST", time.RFC3339} {
		if t, err := time.Parse(layout, text); err == nil {
			return t.UTC(), nil
		}
	}
	return time.Time{}, errors.New("is not an RFC 2822 time")
}

// FormFacts reads a voice callback for providers that copy Twilio's format. It
// also reports whether the request came from a slot that steers a live call.
func FormFacts(fields url.Values, receivedAt time.Time) (facts []call.Fact, steers bool, err error) {
	cb := callback{fields: fields, sentAt: receivedAt, guessed: true}
	facts, err = cb.facts()
	return facts, cb.steers(), err
}
