package telnyx

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"callvault/internal/call"
	"callvault/internal/provider/calllog"
)

var cdrExport = &calllog.Layout{
	Format: "telnyx", Title: "Telnyx CDR export", System: "Telnyx", File: "Telnyx's CDR export",
	Advice: "The portal’s detail report of calls, with incomplete calls included. It cannot tell a person from a menu.",
	Columns: []string{
		"Originating Number", "Terminating number", "Full Terminating number", "Start Timestamp(UTC)", "Start Timestamp", "Answer Timestamp",
		"End Timestamp", "Call duration", "Direction", "Hangup cause", "Call UUID", "Telnyx call session id",
	},
	Marks: []string{"Originating Number", "Hangup cause"}, Needs: []string{"Direction", "Start Timestamp", "Answer Timestamp", "End Timestamp"},
	Cure: "export Telnyx's report again with all of its columns", Date: "Start Timestamp", Result: "Direction", Read: readCDRs,
}

var cdrDirection = calllog.Spelled(map[string]call.Direction{
	"inbound": call.Inbound, "incoming": call.Inbound, "outbound": call.Outbound, "outgoing": call.Outbound,
}, "inbound or outbound")

// cdrLeg is one line of the export, as the API would have listed it.
type cdrLeg struct {
	line int
	detailRow
}

func readCDRs(t *calllog.Table, yield func(calllog.Row) error) error {
	var clock calllog.Clock
	var lastLine int
	read := func(c *calllog.Cells) (cdrLeg, error) {
		if lastLine == 0 || c.Line() < lastLine { // Each reading of the file begins afresh.
			clock = t.Clock()
		}
		lastLine = c.Line()
		return readCDRLeg(c, t.Options, &clock)
	}
	sessions := calllog.Grouping[cdrLeg]{Read: read, Key: func(l cdrLeg) string { return string(l.Session) }}
	return sessions.Each(t, func(legs []cdrLeg) error {
		row, ok, err := foldCDRLegs(legs, t.Sites)
		if err != nil {
			return err
		}
		if !ok {
			t.NotCalls += len(legs)
			return nil
		}
		return yield(row)
	})
}

func readCDRLeg(c *calllog.Cells, opts calllog.Options, clock *calllog.Clock) (cdrLeg, error) {
	// Only one column is in UTC. The others are in the zone that the report was asked for.
	wall, start := calllog.Cell(c, "Start Timestamp", opts.ParseWall), calllog.Cell(c, "Start Timestamp(UTC)", opts.ParseWall)
	if start.IsZero() {
		start = calllog.Cell(c, "Start Timestamp", clock.Parse)
	}
	answer, end := calllog.Cell(c, "Answer Timestamp", opts.ParseWall), calllog.Cell(c, "End Timestamp", opts.ParseWall)
	stamp := func(t time.Time) loose {
		if t.IsZero() {
			return ""
		}
		after := t.Sub(wall)
		// The clocks changed in mid-call if it ends before it begins, or has an hour that was neither ringing nor talk.
		if rest := after - call.Duration(c.Seconds("Call duration")); after < 0 {
			after += time.Hour
		} else if rest >= time.Hour && c.Has("Call duration") {
			after -= time.Hour
		}
		return loose(start.Add(after).UTC().Format(time.RFC3339))
	}
	leg := cdrLeg{line: c.Line(), detailRow: detailRow{
		Session: loose(cmp.Or(c.Text("Telnyx call session id"), c.Text("Call UUID"))), Direction: loose(calllog.Cell(c, "Direction", cdrDirection)),
		CLI: loose(c.Phone("Originating Number")), CLD: loose(cmp.Or(c.Phone("Terminating number"), c.Phone("Full Terminating number"))),
		StartedAt: stamp(wall), AnsweredAt: stamp(answer), FinishedAt: stamp(end), Cause: loose(c.Text("Hangup cause")),
	}}
	if c.Err == nil && (wall.IsZero() || leg.Direction == "") {
		return leg, errors.New("a call needs its Start Timestamp and Direction: fill them in, or delete the line if it is not a call")
	}
	return leg, c.Err
}

// foldCDRLegs passes a session's legs through the fold as a sweep's records go, so that
// a file and the API cannot judge a call differently. It reports false if they are no call.
func foldCDRLegs(legs []cdrLeg, sites call.Mapping) (row calllog.Row, ok bool, err error) {
	// A call that is offered to several devices has a line for each. One that picked up speaks for them all.
	pickedUp := slices.ContainsFunc(legs, func(l cdrLeg) bool { return l.Direction == "inbound" && l.AnsweredAt != "" })
	var facts []call.Fact
	for _, leg := range legs {
		if pickedUp && leg.Direction == "inbound" && leg.AnsweredAt == "" {
			continue
		}
		leg.Session, leg.ID = cmp.Or(leg.Session, "unnamed"), leg.Direction+leg.CLD+leg.StartedAt+leg.FinishedAt
		more, err := leg.facts(kindTrunking)
		if err != nil {
			return row, false, err
		}
		facts = append(facts, more...)
	}
	if err := (call.Size{}).Check(facts); err != nil {
		return row, false, fmt.Errorf("%w: delete that call's lines", err)
	}
	c, ok := call.Fold(facts, sites)
	row = calllog.RowOf(c)
	row.Line, row.ProviderCallID, row.Recovered = legs[0].line, string(legs[0].Session), true
	return row, ok, nil
}
