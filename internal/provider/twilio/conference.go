package twilio

import (
	"fmt"

	"callvault/internal/call"
)

var participantEvents = map[string]call.Kind{
	"participant-join": call.Entered, "participant-leave": call.Left, "participant-hold": call.Held, "participant-unhold": call.Connected,
}

// leavingCauses has no entry for a callback without a reason, as Twilio's were before October 2023.
var leavingCauses = map[string]call.Cause{
	"participant_hung_up":         call.HungUp,
	"participant_updated_via_api": call.RangOut, "conference_ended_via_api": call.RangOut, "moderator_ended_conference": call.RangOut,
}

// conferenceFacts reads a conference's status callback. It names a leg by its SID
// alone, and does not say whether that is the caller's or a desk's.
func (c callback) conferenceFacts() ([]call.Fact, error) {
	kind, known := participantEvents[c.get("StatusCallbackEvent")]
	if !known || c.get("CallSid") == "" {
		return nil, nil
	}
	f, err := c.stamped(call.Fact{Call: c.get("CallSid"), Leg: c.get("CallSid"), Kind: kind, Conference: c.get("ConferenceSid")})
	if err != nil {
		return nil, err
	}
	switch {
	case c.get("Coaching") == "true", endings[c.get("ParticipantCallStatus")] != "", c.get("ReasonParticipantLeft") == "participant_add_failed":
		f.Kind = call.Unheard
	case kind == call.Left:
		f.Cause = leavingCauses[c.get("ReasonParticipantLeft")]
	case kind == call.Entered && c.get("Hold") == "true":
		held := f
		held.Kind = call.Held
		return []call.Fact{f, held}, nil
	case kind == call.Entered && c.get("StartConferenceOnEnter") == "false":
		f.Entry = call.Waits
	case kind == call.Entered && c.get("StartConferenceOnEnter") == "true" && c.get("Muted") != "true":
		f.Entry = call.Starts
	}
	return []call.Fact{f}, nil
}

// stamped dates a fact by the callback's Timestamp, if it has one.
func (c callback) stamped(f call.Fact) (call.Fact, error) {
	stamp := c.get("Timestamp")
	if stamp == "" {
		return c.now(f), nil
	}
	at, err := parseTime(stamp)
	if err != nil {
		return f, fmt.Errorf("its Timestamp %w", err)
	}
	f.At = at
	return f, nil
}
