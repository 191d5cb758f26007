package twilio

import (
	"errors"
	"time"

	"callvault/internal/provider/calllog"
)

const csvCure = "use Twilio's Calls.csv with all of its columns"

var callsCSV = &calllog.Layout{
	Format: "twilio", Title: "Twilio call log", System: "Twilio", File: "Twilio's Calls.csv",
	Advice:  "Calls.csv, with all of its columns. The legs of a call are joined into one.",
	Columns: []string{"Sid", "ParentCallSid", "DateCreated", "StartTime", "EndTime", "Duration", "Status", "Direction", "From", "To", "AnsweredBy", "ForwardedFrom"},
	Aliases: map[string]string{"callsid": "Sid", "parentcall": "ParentCallSid"},
	Marks:   []string{"Sid", "Status"}, Needs: []string{"StartTime", "Duration", "Direction", "From", "To"},
	Cure: csvCure, Date: "StartTime", Result: "Status",
	Read: func(t *calllog.Table) ([]calllog.Row, int, error) {
		legs, err := calllog.Each(t, readCSVLeg)
		if err != nil {
			return nil, 0, err
		}
		return foldLegs(legs, t.Sites)
	},
}

// csvLeg is one line of Twilio's log, under the names and in the words of its API.
type csvLeg struct {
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
	csvStatus = calllog.Spelled(map[string]string{
		"queued": "queued", "initiated": "initiated", "ringing": "ringing", "inprogress": "in-progress",
		"completed": "completed", "busy": "busy", "failed": "failed", "noanswer": "no-answer", "canceled": "canceled", "cancelled": "canceled",
	}, "a status of Twilio's, such as completed or no-answer")
	csvDirection = calllog.Spelled(map[string]string{
		"inbound": "inbound", "incoming": "inbound",
		"outbounddial": "outbound-dial", "outgoingdial": "outbound-dial", "outboundapi": "outbound-api", "outgoingapi": "outbound-api",
		"trunkingoriginating": "trunking-originating", "trunkingterminating": "trunking-terminating",
	}, "a direction of Twilio's, such as inbound or outbound-dial")
)

func readCSVLeg(c *calllog.Cells) (csvLeg, error) {
	leg := csvLeg{
		Line: c.Line(), Sid: c.Text("Sid"), ParentSid: c.Text("ParentCallSid"), AnsweredBy: c.Text("AnsweredBy"),
		ForwardedFrom: c.Text("ForwardedFrom"),
		Start:         c.Time("StartTime"),
		Created:       c.Time("DateCreated"),
		End:           c.Time("EndTime"),
		Duration:      c.Seconds("Duration"),
		Status:        calllog.Cell(c, "Status", csvStatus),
		Direction:     calllog.Cell(c, "Direction", csvDirection),
		From:          c.Phone("From"),
		To:            c.Phone("To"),
	}
	switch {
	case c.Err != nil:
		return csvLeg{}, c.Err
	case leg.Sid == "" || leg.Status == "" || leg.Direction == "" || leg.Start.IsZero() && leg.Created.IsZero():
		return csvLeg{}, errors.New("a call needs its Sid, Status, Direction and StartTime: fill them in, or delete the line if it is not a call")
	case leg.Direction == "outbound-dial" && !c.Has("ParentCallSid"):
		return csvLeg{}, errors.New("this phone was rung for another call, and no ParentCallSid column says which: " + csvCure)
	}
	return leg, nil
}
