package twiliosim

import (
	"net/http"
	"time"

	"callvault/internal/call"
	"callvault/internal/sim"
)

// eventsAfter is how long after a call its events can be read.
const eventsAfter = 15 * time.Minute

// event is one request that Twilio made to the practice's own app, and the answer.
type event struct {
	Request struct {
		Method     string            `json:"method"`
		URL        string            `json:"url"`
		Parameters map[string]string `json:"parameters"`
	} `json:"request"`
	Response struct {
		Code        int    `json:"response_code"`
		Duration    int    `json:"request_duration"`
		ContentType string `json:"content_type"`
		Body        string `json:"response_body"`
		Created     string `json:"date_created"`
	} `json:"response"`
}

func (c *Carrier) listEvents(w http.ResponseWriter, r *http.Request) {
	now := c.options.Now()
	found := c.find(r.PathValue("sid"), now)
	if found == nil {
		notFound(w, r)
		return
	}
	var events []event
	age, keptFor := now.Sub(found.ended), c.options.EventsKeptFor
	if found.direction == "inbound" && !found.of.Outbound && age >= eventsAfter && (keptFor == 0 || age < keptFor) {
		events = c.flow(found.of)
	}
	page, e, err := listing[event]{items: events, id: func(e event) string { return sid("EV", e.Request.URL) }}.page(c.options, r)
	e.Events = page
	e.reply(w, err)
}

// flow lists the requests that steered an inbound call.
func (c *Carrier) flow(of *sim.Call) []event {
	switch _, first := c.account.overflowed(of); {
	case first != nil:
		return []event{
			request(of, "voice", of.Start, "<Dial><Number/></Dial>"),
			request(of, "dialled", of.End(), "<Hangup/>", "dial_call_sid", first[1].sid, "dial_call_status", "completed", "dial_bridged", "true"),
		}
	case of.Outcome == call.Menu:
		return []event{request(of, "voice", of.Start, `<Gather numDigits="1"><Say>Press 1 for reception.</Say></Gather>`)}
	case !of.Routed(), c.account.conferences(of):
		return []event{request(of, "voice", of.Start, "<Dial><Conference>front desk</Conference></Dial>")}
	}

	verb := "<Dial><Number/></Dial>"
	if queued(of) {
		verb = "<Enqueue/>"
	}
	events := []event{request(of, "voice", of.Start, "<Say>Thank you for calling.</Say>"+verb)}
	switch {
	case c.options.NoActions:
		return events
	case queued(of):
		events = append(events, enqueueRequests(of)...)
	case len(of.Phones) > 0:
		events = append(events, c.dialResult(of))
	}
	if of.Outcome == call.Voicemail {
		events = append(events, request(of, "recorded", of.End(), "<Hangup/>",
			"digits", "hangup", "recording_sid", sid("RE", of.ID), "recording_duration", seconds(messageLength(of))))
	}
	return events
}

func enqueueRequests(of *sim.Call) []event {
	result := "leave"
	switch of.Outcome {
	case call.Answered:
		result = "bridged"
	case call.Abandoned:
		result = "hangup"
	}
	queue := queueSID(of.Queue)
	return []event{
		request(of, "wait", of.WaitStart(), `<Play loop="0">hold.mp3</Play>`, "queue_sid", queue, "queue_position", "1", "queue_time", "0"),
		request(of, "dequeued", of.TalkEnd(), afterwards(of), "queue_sid", queue, "queue_result", result, "queue_time", seconds(of.Wait)),
	}
}

func (c *Carrier) dialResult(of *sim.Call) event {
	status, bridged := c.account.unanswered(of), "false"
	fields := []string{"dial_call_sid", sid("CA", of.ID, of.Phones[0])}
	if of.Outcome == call.Answered {
		status, bridged = "completed", "true"
		fields = append(fields, "dial_call_duration", seconds(of.Talk))
	}
	if !c.options.NoDialBridged {
		fields = append(fields, "dial_bridged", bridged)
	}
	return request(of, "dialled", of.TalkEnd(), afterwards(of), append(fields, "dial_call_status", status)...)
}

func afterwards(of *sim.Call) string {
	if of.Outcome == call.Voicemail {
		return "<Say>Please leave a message.</Say><Record/>"
	}
	return "<Say>Goodbye.</Say><Hangup/>"
}

// request makes an event from the verbs of the answer and more fields, as names and values in turn.
func request(of *sim.Call, slot string, at time.Time, verbs string, fields ...string) event {
	status := "in-progress"
	switch {
	case slot == "voice":
		status = "ringing"
	case slot != "wait" && !at.Before(of.End()) && of.Outcome != call.Missed: // A missed caller holds on until the flow hangs up.
		status = "completed"
	}
	var e event
	e.Request.Method, e.Request.URL = http.MethodPost, "https://phones.example.org/"+slot
	e.Request.Parameters = map[string]string{
		"account_sid": accountSID, "call_sid": of.ID, "call_status": status, "direction": "inbound", "api_version": "2010-04-01",
		"from": callerID(of), "caller": callerID(of), "to": of.Line, "called": of.Line,
	}
	for i := 0; i < len(fields); i += 2 {
		e.Request.Parameters[fields[i]] = fields[i+1]
	}
	e.Response.Code, e.Response.Duration, e.Response.ContentType = http.StatusOK, 40, "text/xml"
	e.Response.Body, e.Response.Created = "<Response>"+verbs+"</Response>", rfc2822(at)
	return e
}
