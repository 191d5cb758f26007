package ringcentral

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/provider/calllog"
	"callvault/internal/provider/imported"
)

var analyticsReport = &calllog.Layout{
	Format: "ringcentral-analytics", Title: "RingCentral Analytics report", System: "RingCentral Analytics", File: "RingCentral Analytics' Calls report",
	Advice: "Performance Reports, downloaded with the Calls tab. The rows of everyone who was offered a call are joined into one.",
	Columns: []string{
		"Session Id", "From Name", "From Number", "To Name", "To Number", "Result", "Call Length", "Handle Time", "Call Start Time", "Call Direction", "Queue",
	},
	Marks: []string{"Session Id", "Call Start Time", "Call Length"}, Needs: []string{"From Number", "To Number", "Result", "Call Direction"},
	Cure: "download the report's Calls tab with all of its columns", Date: "Call Start Time", Result: "Result", Read: readAnalytics,
}

var analyticsDirection = calllog.Spelled(map[string]call.Direction{
	"inbound": call.Inbound, "outbound": call.Outbound, "internal": call.Internal,
}, "Inbound, Outbound or Internal")

// analyticsResults has the results by their letters. Any other, such as Park Off, does not say how a call ended.
var analyticsResults = map[string]call.Outcome{
	"answered": call.Answered, "connected": call.Answered, "callconnected": call.Answered,
	"voicemail": call.Voicemail, "vmmissed": call.Voicemail, "vmabandoned": call.Voicemail, "missedwithvm": call.Voicemail,
	"abandoned": call.Abandoned,
	"missed":    call.Missed, "refused": call.Missed, "notconnected": call.Missed, "noanswer": call.Missed, "busy": call.Missed, "missedwithoutvm": call.Missed,
}

// outcomeWeights is in the order in which one row's result outweighs another's.
var outcomeWeights = []call.Outcome{call.Unknown, call.Missed, call.Abandoned, call.Voicemail, call.Answered}

// offer is one row: a call as it was for one person or queue.
type offer struct {
	calllog.Row
	startText string
}

func readOffer(c *calllog.Cells) (offer, error) {
	o := offer{startText: c.Text("Call Start Time"), Row: calllog.Row{
		Line: c.Line(), ProviderCallID: c.Text("Session Id"), Queue: c.Text("Queue"), Agent: c.Text("To Name"),
		Direction: calllog.Cell(c, "Call Direction", analyticsDirection), From: c.Phone("From Number"), To: c.Phone("To Number"),
		Outcome: cmp.Or(analyticsResults[calllog.Letters(c.Text("Result"))], call.Unknown), TalkS: c.Seconds("Handle Time"), TotalS: c.Seconds("Call Length"),
	}}
	if o.Direction == call.Outbound {
		o.Agent = c.Text("From Name")
	}
	switch {
	case c.Err != nil:
		return o, c.Err
	case o.ProviderCallID == "" || o.startText == "" || o.Direction == "":
		return o, errors.New("a call needs its Session Id, Call Start Time and Call Direction: fill them in, or delete the line if it is not a call")
	case calllog.IsRounded(o.ProviderCallID):
		return o, errors.New("the Session Id was rounded by a spreadsheet and no longer tells calls apart: import the workbook as it was downloaded")
	}
	return o, nil
}

func readAnalytics(t *calllog.Table, yield func(calllog.Row) error) error {
	clock := t.Clock()
	sessions := calllog.Grouping[offer]{Read: readOffer, Key: func(o offer) string { return o.ProviderCallID }}
	return sessions.Each(t, func(offers []offer) (err error) {
		for i := range offers {
			if offers[i].StartedAt, err = clock.Parse(offers[i].startText); err != nil {
				return calllog.AtLine(offers[i].Line, fmt.Errorf("the Call Start Time %w", err))
			}
		}
		row := joinOffers(offers)
		t.CompleteCallers(&row)
		return yield(row)
	})
}

func joinOffers(offers []offer) calllog.Row {
	// A call that is forwarded or transferred has outbound rows too, but it is the patient's.
	if slices.ContainsFunc(offers, func(o offer) bool { return o.Direction == call.Inbound }) {
		for i, o := range offers {
			if o.Direction != call.Inbound {
				offers[i].From, offers[i].To, offers[i].Agent, offers[i].Direction = "", "", "", call.Inbound
				offers[i].Inferred = true // A forwarding number may be answered by its own mailbox.
			}
		}
	}
	slices.SortStableFunc(offers, func(a, b offer) int { return a.StartedAt.Compare(b.StartedAt) })
	row, decisive := offers[0].Row, offers[0].Row
	row.State, row.Settled, row.Recovered, row.TalkS = call.StateEnded, true, true, nil
	for i, o := range offers {
		if weight := slices.Index(outcomeWeights, o.Outcome) - slices.Index(outcomeWeights, decisive.Outcome); weight > 0 || weight == 0 && decisive.Inferred {
			decisive = o.Row
		}
		row.From, row.Queue = cmp.Or(row.From, o.From), cmp.Or(row.Queue, o.Queue)
		if len(row.To) <= phone.LongestExtension && len(o.To) > len(row.To) {
			row.To = o.To
		}
		if total := o.StartedAt.Sub(row.StartedAt) + call.Duration(o.TotalS); o.TotalS != nil && total >= call.Duration(row.TotalS) {
			row.TotalS = call.Seconds(int32(total / time.Second))
		}
		repeat := slices.ContainsFunc(offers[max(0, i-20):i], func(p offer) bool { return p.Agent == o.Agent && call.Duration(p.TalkS) == call.Duration(o.TalkS) })
		if o.Outcome == call.Answered && o.TalkS != nil && !repeat {
			row.TalkS = call.Seconds(int32((call.Duration(row.TalkS) + call.Duration(o.TalkS)) / time.Second))
		}
	}
	row.Outcome, row.Inferred, row.Agent, row.Queue = decisive.Outcome, decisive.Inferred, decisive.Agent, cmp.Or(decisive.Queue, row.Queue)
	switch {
	case row.Outcome == call.Unknown:
	case row.Outcome != call.Answered:
		row.TalkS, row.Inferred = call.Seconds(0), false
	case row.TotalS != nil && call.Duration(row.TalkS) > call.Duration(row.TotalS):
		row.TalkS = row.TotalS // Two people were on it at once.
	}
	if row.Direction == call.Outbound {
		row.MarkOutbound(row.Agent)
	} else if row.Outcome != call.Answered {
		row.Agent = ""
	}
	// The report's id is not the one that webhooks and the API give, unless it has that form. As a row without
	// an id, the call is matched to theirs by its caller and time, and still to itself in another report.
	if !sessionID.MatchString(row.ProviderCallID) {
		row.ProviderCallID = imported.Unnamed + row.ProviderCallID + "-" + row.StartedAt.UTC().Format("20060102")
	}
	return row
}
