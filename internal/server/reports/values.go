package reports

import (
	"time"

	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/internal/server/calls"
	"callvault/internal/server/format"
	"callvault/web/templates"
)

// set is those of a report's calls that a filter picks. Filters come as name and value.
func (q reportQuery) set(f *report.Figures, filter ...string) calls.Set {
	return calls.Set{Figures: f, List: q.calls().NarrowedBy(filter)}
}

var reportHeads = []string{"Inbound", "Answered", "Abandoned", "Voicemail", "Missed", "Service level", "Abandon rate", "Mean wait", "Mean talk"}

// figureValues fills the columns of reportHeads.
func figureValues(c calls.Set) []templates.Value {
	return []templates.Value{
		c.InboundLink(), c.Outcome(call.Answered), c.Outcome(call.Abandoned), c.Outcome(call.Voicemail), c.Outcome(call.Missed),
		c.ServiceLevelLink(), c.AbandonRateLink(), c.Wait(format.Seconds(c.MeanWaitS())), c.Talk(c.MeanTalkS()),
	}
}

// better says which way a figure should move.
type better int

const (
	neitherBetter better = 0
	higherBetter  better = 1
	lowerBetter   better = -1
)

// change words a movement, whose size is written by size. A nil one is not known.
func change(by *float64, size func(float64) string, way better) templates.Badge {
	if by == nil {
		return templates.Badge{}
	}
	if *by == 0 {
		return templates.Badge{Text: "No change", Tone: templates.Plain}
	}
	badge := templates.Badge{Text: "Up " + size(*by), Tone: templates.Plain}
	if *by < 0 {
		badge.Text = "Down " + size(-*by)
	}
	if gain := *by * float64(way); gain > 0 {
		badge.Tone = templates.Good
	} else if gain < 0 {
		badge.Tone = templates.Bad
	}
	return badge
}

func asPercent(share float64) string { return templates.Percent(&share) }
func asPoints(points float64) string { return format.CountOf(int(points), "point", "points") }
func asSpan(seconds float64) string  { return templates.Span(time.Duration(seconds) * time.Second) }
