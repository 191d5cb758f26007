package twilio

import (
	"cmp"
	"errors"

	"callvault/internal/call"
)

// actionFacts reads a request for call instructions: the voice URL, a wait URL,
// or the action of a Dial, Enqueue or Record. None carries a time.
func (c callback) actionFacts() ([]call.Fact, error) {
	if c.get("DequeueResult") != "" || c.get("DequeuedCallSid") != "" {
		return c.dequeueFacts(), nil
	}

	var facts []call.Fact
	self := c.leg()
	self.Kind = call.Began
	switch {
	case c.get("DialCallStatus") != "":
		facts = c.dialFacts(self.Call)
	case c.get("QueueResult") != "":
		facts = c.queueResultFacts(self.Call)
	case c.get("DequeingCallSid") != "":
		about := c.now(c.queue(self.Call, call.Connected))
		about.Inferred = true
		facts = []call.Fact{about, {Call: c.get("DequeingCallSid"), Kind: call.NotACall}}
	case c.get("QueuePosition") != "":
		facts = []call.Fact{c.now(c.queue(self.Call, call.Ringing))}
	case c.get("RecordingDuration") != "":
		facts = c.messageFacts()
	case c.get("CallStatus") == "ringing":
		self = c.now(self)
	case c.get("CallStatus") == "":
		return nil, errors.New("it has no CallStatus or result, so it is not a callback that Callvault knows")
	}
	if cause, final := endings[c.get("CallStatus")]; final {
		self = c.now(self)
		// Event Streams dates the request, which can trail the hang-up.
		self.Kind, self.Cause, self.Guessed = call.Ended, cause, true
	}
	return append(facts, self), nil
}

// dialFacts reads how a Dial went. It arrives only after the conversation.
func (c callback) dialFacts(callSID string) []call.Fact {
	about := func(kind call.Kind) call.Fact {
		return call.Fact{Call: callSID, Leg: cmp.Or(c.get("DialCallSid"), "dial"), Role: call.Phone, Kind: kind}
	}
	ended := about(call.Ended)
	_, callerGone := endings[c.get("CallStatus")]

	switch status, bridged := c.get("DialCallStatus"), c.get("DialBridged"); {
	case bridged == "true":
		ended.Lasted = c.seconds("DialCallDuration")
		return []call.Fact{about(call.Connected), ended}
	case status == "completed" && bridged == "false":
		screened := about(call.Screened)
		screened.Leg = c.get("DialCallSid")
		return []call.Fact{screened}
	case status == "completed":
		ended.Lasted = c.seconds("DialCallDuration")
		return []call.Fact{about(call.PickedUp), ended}
	case status == "busy", status == "failed":
		ended.Cause = call.Refused
	case status != "no-answer" && status != "canceled":
		// "answered" says only that the caller entered a conference, perhaps alone.
	case callerGone:
		ended.Cause = call.HungUp
	default:
		ended.Cause = call.RangOut
	}
	return []call.Fact{ended}
}

func (c callback) queue(callSID string, kind call.Kind) call.Fact {
	return call.Fact{
		Call: callSID, Role: call.Queue, Kind: kind, QueueID: c.get("QueueSid"), Waited: c.seconds("QueueTime"),
	}
}

func (c callback) queueResultFacts(callSID string) []call.Fact {
	ended := c.now(c.queue(callSID, call.Ended))
	switch c.get("QueueResult") {
	case "bridged", "redirected-from-bridged":
		// Sent when the conversation is over, so its time says nothing of the wait.
		ended.Waited = nil
		return []call.Fact{c.queue(callSID, call.Connected), ended}
	case "hangup":
		ended.Cause = call.HungUp
	case "leave":
		ended.Cause = call.RangOut
	case "queue-full", "error":
		ended.Cause = call.Refused
	}
	// The rest (redirected, bridging-in-process, system-error) fit more than one outcome.
	return []call.Fact{ended}
}

// dequeueFacts reads the action on an agent's own call, which exists only to take a caller from a queue.
func (c callback) dequeueFacts() []call.Fact {
	facts := []call.Fact{{Call: c.get("CallSid"), Kind: call.NotACall}}
	if caller := c.get("DequeuedCallSid"); caller != "" && c.get("DequeueResult") == "bridged" {
		facts = append(facts,
			call.Fact{Call: caller, Role: call.Queue, Kind: call.Connected, Waited: c.seconds("DequeuedCallQueueTime")},
			c.now(call.Fact{Call: caller, Role: call.Queue, Kind: call.Ended, Lasted: c.seconds("DequeuedCallDuration")}))
	}
	return facts
}
