package twiliosim

import (
	"strconv"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/internal/sim"
)

// Shapes are ways of running the phones in which Twilio tells one call as several.
type Shapes struct {
	// Conference makes a caller who would ring phones wait in a conference, into which the REST API dials them.
	Conference bool
	// DeskPhone is the SIP address of a registered phone, which then makes the outbound calls.
	DeskPhone string
	// Overflow gives, for a line, another of the account's numbers that it dials at once. The call goes on there.
	Overflow map[string]string
}

func (a Account) conferences(c *sim.Call) bool { return a.Conference && c.Routed() && c.Queue == "" }

// conference reports the caller's stay and each desk's own call. Only the one who answers is named by the conference.
func (a Account) conference(c *sim.Call) []sim.Webhook {
	var hooks []sim.Webhook
	report := func(at time.Time, event, callSID, reason string) {
		sequence := strconv.Itoa(len(hooks) + 1)
		hooks = append(hooks, sim.Webhook{At: at, Name: event, Body: func() []byte {
			var f form
			f.add("FriendlyName", "room "+c.ID)
			f.add("SequenceNumber", sequence)
			f.add("ConferenceSid", sid("CF", c.ID))
			f.add("StatusCallbackEvent", event)
			f.add("Timestamp", rfc2822(at))
			f.add("AccountSid", accountSID)
			if callSID != "" {
				f.add("CallSid", callSID)
				f.add("Hold", "false")
				f.add("StartConferenceOnEnter", strconv.FormatBool(callSID != c.ID))
			}
			if reason != "" {
				f.add("ReasonParticipantLeft", reason)
			}
			return f
		}})
	}
	report(c.WaitStart(), "participant-join", c.ID, "")
	switch {
	case c.Outcome == call.Answered && len(c.Phones) > 0:
		desk := sid("CA", c.ID, c.Phones[0])
		report(c.WaitEnd(), "participant-join", desk, "")
		report(c.WaitEnd(), "conference-start", "", "")
		report(c.TalkEnd(), "participant-leave", desk, "participant_hung_up")
		report(c.TalkEnd(), "participant-leave", c.ID, "moderator_ended_conference")
	case c.Outcome == call.Abandoned:
		report(c.WaitEnd(), "participant-leave", c.ID, "participant_hung_up")
	default:
		report(c.WaitEnd(), "participant-leave", c.ID, "participant_updated_via_api")
	}
	report(c.TalkEnd(), "conference-end", "", "")
	for _, desk := range rowsOf(a, c)[1:] {
		hooks = append(hooks, desk.callbacks()...)
	}
	return hooks
}

// deskRows are an outbound call from a SIP phone, whose own leg Twilio calls inbound.
func (a Account) deskRows(c *sim.Call, patient *row) []*row {
	patient.sid, patient.parent, patient.direction = sid("CA", c.ID, c.Patient), c.ID, "outbound-dial"
	_, domain, _ := strings.Cut(a.DeskPhone, "@")
	return []*row{{
		of: c, sid: c.ID, direction: "inbound", from: a.DeskPhone, to: "sip:" + c.Patient + "@" + domain,
		created: c.Start, answered: c.Start, ended: c.TalkEnd(), final: "completed",
	}, patient}
}

// overflowed returns the call as the other line sees it, and the first line's two legs. It is nil for a line that keeps its calls.
func (a Account) overflowed(c *sim.Call) (there *sim.Call, first []*row) {
	other := a.Overflow[c.Line]
	if other == "" || c.Outbound {
		return nil, nil
	}
	there = new(*c)
	there.ID, there.Line = sid("CA", c.ID, "overflow"), other
	caller := row{
		of: c, sid: c.ID, direction: "inbound", from: callerID(c), to: c.Line,
		created: c.Start, answered: c.Start, ended: c.End(), final: "completed",
	}
	dialled := caller
	dialled.sid, dialled.parent, dialled.direction, dialled.to = sid("CA", c.ID, other), c.ID, "outbound-dial", other
	return there, []*row{&caller, &dialled}
}

// behind is the account as it handles a call that came from another of its lines.
func (a Account) behind(line string) Account {
	a.Overflow, a.forwardedFrom = nil, line
	return a
}

// callbacks are a leg's status callbacks: the last alone for an inbound leg, and all four for any other.
func (r *row) callbacks() []sim.Webhook {
	l := leg{sid: r.sid, parent: r.parent, direction: r.direction, from: r.from, to: r.to}
	if r.direction != "inbound" {
		l.report(r.created, "initiated", 0)
		l.report(r.created, "ringing", 0)
		if !r.answered.IsZero() {
			l.report(r.answered, "in-progress", 0)
		}
	}
	var lasted time.Duration
	if !r.answered.IsZero() {
		lasted = r.ended.Sub(r.answered)
	}
	l.report(r.ended, r.final, lasted)
	return l.hooks
}

func callbacksOf(rows []*row) (hooks []sim.Webhook) {
	for _, r := range rows {
		hooks = append(hooks, r.callbacks()...)
	}
	return hooks
}
