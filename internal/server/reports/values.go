package reports

import (
	"math"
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

func change(by float64, size string, way better) templates.Badge {
	if by == 0 {
		return templates.Badge{Text: "No change", Tone: templates.Plain}
	}
	badge := templates.Badge{Text: "Up " + size, Tone: templates.Plain}
	if by < 0 {
		badge.Text = "Down " + size
	}
	if gain := by * float64(way); gain > 0 {
		badge.Tone = templates.Good
	} else if gain < 0 {
		badge.Tone = templates.Bad
	}
	return badge
}

func countChange(now, before int64) templates.Badge {
	if before == 0 {
		return templates.Badge{}
	}
	by := float64(now-before) / float64(before)
	return change(by, templates.Percent(new(math.Abs(by))), neitherBetter)
}

// rateChange and waitChange round first, so that the change is that between the figures as shown.
func rateChange(now, before *float64, way better) templates.Badge {
	if now == nil || before == nil {
		return templates.Badge{}
	}
	by := math.Round(*now*100) - math.Round(*before*100)
	return change(by, format.CountOf(int(math.Abs(by)), "point", "points"), way)
}

func waitChange[N int32 | float64](now, before *N) templates.Badge {
	if now == nil || before == nil {
		return templates.Badge{}
	}
	by := math.Round(float64(*now)) - math.Round(float64(*before))
	return change(by, templates.Span(time.Duration(math.Abs(by))*time.Second), lowerBetter)
}

func shareOf(part, whole int64) *float64 {
	if whole == 0 {
		return nil
	}
	return new(float64(part) / float64(whole))
}
