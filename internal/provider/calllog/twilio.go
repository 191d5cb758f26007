package calllog

import (
	"errors"
	"time"
)

// Leg is one line of Twilio's log, under the names and in the words of its API.
type Leg struct {
	Line int

	Sid, ParentSid      string
	Created, Start, End time.Time
	Duration            *int32
	Status, Direction   string
	From, To            string
	AnsweredBy          string
	ForwardedFrom       string
}

// The console shows labels where the API has codes.
var (
	twilioStatus = spelled(map[string]string{
		"queued": "queued", "initiated": "initiated", "ringing": "ringing", "inprogress": "in-progress",
		"completed": "completed", "busy": "busy", "failed": "failed", "noanswer": "no-answer", "canceled": "canceled", "cancelled": "canceled",
	}, "a status of Twilio's, such as completed or no-answer")
	twilioDirection = spelled(map[string]string{
		"inbound": "inbound", "incoming": "inbound",
		"outbounddial": "outbound-dial", "outgoingdial": "outbound-dial", "outboundapi": "outbound-api", "outgoingapi": "outbound-api",
		"trunkingoriginating": "trunking-originating", "trunkingterminating": "trunking-terminating",
	}, "a direction of Twilio's, such as inbound or outbound-dial")
)

func (t *table) twilioLeg(rec record, opts Options) (Leg, error) {
	c := &cells{table: t, record: rec}
	leg := Leg{
		Line: rec.line, Sid: c.text("Sid"), ParentSid: c.text("ParentCallSid"), AnsweredBy: c.text("AnsweredBy"),
		ForwardedFrom: c.text("ForwardedFrom"),
		Start:         cell(c, "StartTime", opts.parseTime),
		Created:       cell(c, "DateCreated", opts.parseTime),
		End:           cell(c, "EndTime", opts.parseTime),
		Duration:      cell(c, "Duration", t.seconds),
		Status:        cell(c, "Status", twilioStatus),
		Direction:     cell(c, "Direction", twilioDirection),
		From:          cell(c, "From", opts.parsePhone),
		To:            cell(c, "To", opts.parsePhone),
	}
	_, namesParents := t.columns["ParentCallSid"]
	switch {
	case c.err != nil:
		return Leg{}, c.err
	case leg.Sid == "" || leg.Status == "" || leg.Direction == "" || leg.Start.IsZero() && leg.Created.IsZero():
		return Leg{}, errors.New("a call needs its Sid, Status, Direction and StartTime: fill them in, or delete the line if it is not a call")
	case leg.Direction == "outbound-dial" && !namesParents:
		return Leg{}, errors.New("this phone was rung for another call, and no ParentCallSid column says which: " + t.cure)
	}
	return leg, nil
}
