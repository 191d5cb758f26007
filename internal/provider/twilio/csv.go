package twilio

import (
	"cmp"
	"errors"
	"time"

	"callvault/internal/call"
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
	Read: readCSV,
}

// csvLeg is one line of Twilio's log, as its API would have listed it.
type csvLeg struct {
	legRow
	line int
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
	stamp := func(column string) string {
		if t := c.Time(column); !t.IsZero() {
			return t.UTC().Format(time.RFC1123Z)
		}
		return ""
	}
	leg := csvLeg{line: c.Line(), legRow: legRow{
		SID: c.Text("Sid"), Parent: c.Text("ParentCallSid"), AnsweredBy: c.Text("AnsweredBy"), Forwarded: c.Text("ForwardedFrom"),
		Start: stamp("StartTime"), Created: stamp("DateCreated"), End: stamp("EndTime"),
		Duration: quotedSeconds(*cmp.Or(c.Seconds("Duration"), call.Seconds(0))),
		Status:   calllog.Cell(c, "Status", csvStatus), Direction: calllog.Cell(c, "Direction", csvDirection),
		From: c.Phone("From"), To: c.Phone("To"),
	}}
	switch {
	case c.Err != nil:
		return csvLeg{}, c.Err
	case leg.SID == "" || leg.Status == "" || leg.Direction == "" || leg.Start == "" && leg.Created == "":
		return csvLeg{}, errors.New("a call needs its Sid, Status, Direction and StartTime: fill them in, or delete the line if it is not a call")
	case leg.Direction == "outbound-dial" && !c.Has("ParentCallSid"):
		return csvLeg{}, errors.New("this phone was rung for another call, and no ParentCallSid column says which: " + csvCure)
	}
	return leg, nil
}
