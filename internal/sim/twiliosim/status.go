package twiliosim

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/internal/sim"
)

// leg is one of Twilio's Call resources, and the status callbacks it has sent.
type leg struct {
	sid, parent   string
	direction     string
	from, to      string
	forwardedFrom string
	hooks         []sim.Webhook
}

// hangUp is the only callback that a number sends about an inbound call. It says
// "completed" whatever became of the caller, because the greeting answered.
func (a Account) hangUp(c *sim.Call) sim.Webhook {
	l := leg{sid: c.ID, direction: "inbound", from: callerID(c), to: c.Line, forwardedFrom: a.forwardedFrom}
	l.report(c.End(), "completed", c.End().Sub(c.Start))
	return l.hooks[0]
}

// dial rings every phone at once, each subscribed to all four events.
func (a Account) dial(c *sim.Call) []sim.Webhook {
	var hooks []sim.Webhook
	for i, phone := range c.Phones {
		l := leg{sid: sid("CA", c.ID, phone), parent: c.ID, direction: "outbound-dial", from: callerID(c), to: phone}
		l.ring(c)
		if c.Outcome == call.Answered && i == 0 {
			l.converse(c)
		} else {
			l.report(c.WaitEnd(), a.unanswered(c), 0)
		}
		hooks = append(hooks, l.hooks...)
	}
	return hooks
}

// unanswered is the final status of a phone that rang for c and was not picked up.
func (a Account) unanswered(c *sim.Call) string {
	if a.CutOffIsCanceled && (c.Outcome == call.Answered || c.Outcome == call.Abandoned) {
		return "canceled"
	}
	return "no-answer"
}

// outbound is a call placed through the REST API, subscribed to all four events, or on a plain account to the last.
func (a Account) outbound(c *sim.Call) []sim.Webhook {
	l := leg{sid: c.ID, direction: "outbound-api", from: c.Line, to: c.Patient}
	if !a.Plain {
		l.ring(c)
	}
	switch {
	case c.Outcome != call.Answered:
		l.report(c.WaitEnd(), "no-answer", 0)
	case a.Plain:
		l.report(c.TalkEnd(), "completed", c.Talk)
	default:
		l.converse(c)
	}
	return l.hooks
}

func (l *leg) ring(c *sim.Call) {
	l.report(c.WaitStart(), "initiated", 0)
	l.report(c.WaitStart().Add(min(time.Second, c.Wait)), "ringing", 0)
}

func (l *leg) converse(c *sim.Call) {
	l.report(c.WaitEnd(), "in-progress", 0)
	l.report(c.TalkEnd(), "completed", c.Talk)
}

// report adds a status callback, named like "child ringing" or "call completed".
func (l *leg) report(at time.Time, status string, lasted time.Duration) {
	sequence := len(l.hooks)
	name := "call " + status
	if l.parent != "" {
		name = "child " + status
	}
	l.hooks = append(l.hooks, sim.Webhook{At: at, Name: name, Body: func() []byte {
		var f form
		addParty(&f, "Called", l.to)
		f.add("CallbackSource", "call-progress-events")
		f.add("Direction", l.direction)
		f.add("Timestamp", rfc2822(at))
		addParty(&f, "Caller", l.from)
		f.add("SequenceNumber", strconv.Itoa(sequence))
		f.add("CallSid", l.sid)
		if l.parent != "" {
			f.add("ParentCallSid", l.parent)
		}
		if l.forwardedFrom != "" {
			f.add("ForwardedFrom", l.forwardedFrom)
		}
		addParty(&f, "To", l.to)
		f.add("ApiVersion", "2010-04-01")
		f.add("CallStatus", status)
		if slices.Contains([]string{"completed", "no-answer", "canceled"}, status) {
			f.add("CallDuration", seconds(lasted))
			f.add("Duration", strconv.Itoa(int((lasted+59*time.Second)/time.Minute))) // billed minutes
		}
		if status == "no-answer" {
			f.add("SipResponseCode", "487")
		}
		addParty(&f, "From", l.from)
		f.add("AccountSid", accountSID)
		return f
	}})
}

// addParty adds a number with its place. Twilio sends the fields it cannot fill as empty.
func addParty(f *form, role, number string) {
	country := ""
	if strings.HasPrefix(number, "+1") {
		country = "US"
	}
	f.add(role, number)
	f.add(role+"City", "")
	f.add(role+"State", "")
	f.add(role+"Zip", "")
	f.add(role+"Country", country)
}

func callerID(c *sim.Call) string { return cmp.Or(c.Patient, "Anonymous") }
