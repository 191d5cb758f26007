package server

import (
	"fmt"
	"math"
	"slices"
	"time"

	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/web/templates"
)

// callSet is some inbound calls: their figures, and the address that lists them.
type callSet struct {
	*report.Figures
	list historyAddress
}

// set is those of a report's calls that a filter picks. Filters come as name and value.
func (q reportQuery) set(f *report.Figures, filter ...string) callSet {
	return callSet{f, q.calls().narrowedBy(filter)}
}

func (a historyAddress) narrowedBy(filter []string) historyAddress {
	for pair := range slices.Chunk(filter, 2) {
		a = a.with(pair[0], pair[1])
	}
	return a
}

// opens links a figure to the list, which holds n calls.
func (a historyAddress) opens(text string, n int64, which string) templates.Value {
	v := templates.Value{Text: text}
	if n > 0 {
		v.URL, v.Opens = a.page(), fmt.Sprintf("Open %s %s", countOf(n, "call", "calls"), which)
	}
	return v
}

// opens links a figure to the n calls that a further filter picks.
func (c callSet) opens(text string, n int64, which string, filter ...string) templates.Value {
	return c.list.narrowedBy(filter).opens(text, n, which)
}

func countOf[N int | int64](n N, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return templates.Count(n) + " " + many
}

func (c callSet) inbound() templates.Value {
	return c.opens(templates.Count(c.Inbound()), c.Inbound(), "in all")
}

func (c callSet) offered() templates.Value {
	list := c.list.with("outcome", string(call.Answered), string(call.Abandoned), string(call.Voicemail), string(call.Missed))
	return list.opens(templates.Count(c.Offered()), c.Offered(), "that reached a queue or a phone")
}

func (c callSet) outcome(outcome call.Outcome) templates.Value {
	return c.opens(templates.Count(c.Count(outcome)), c.Count(outcome), "with this outcome", "outcome", string(outcome))
}

// serviceLevel opens the calls that a manager would look into: those that missed, if any did.
func (c callSet) serviceLevel() templates.Value {
	if c.OutOfTarget() == 0 {
		return c.opens(templates.Percent(c.ServiceLevel()), c.Timed(), "that met the target", "service", "met")
	}
	return c.opens(templates.Percent(c.ServiceLevel()), c.OutOfTarget(), "that missed the target", "service", "missed")
}

func (c callSet) abandonRate() templates.Value {
	return c.opens(templates.Percent(c.AbandonRate()), c.Abandoned, "abandoned", "outcome", string(call.Abandoned))
}

func (c callSet) wait(text string) templates.Value {
	return c.opens(text, c.Timed(), "answered with a known wait", "outcome", string(call.Answered), "wait_min", "0")
}

func (c callSet) talk(seconds *float64) templates.Value {
	return c.opens(spellSeconds(seconds), c.Talks(), "answered with a known talk time", "outcome", string(call.Answered), "talk_min", "0")
}

var reportHeads = []string{"Inbound", "Answered", "Abandoned", "Voicemail", "Missed", "Service level", "Abandon rate", "Mean wait", "Mean talk"}

// values fills the columns of reportHeads.
func (c callSet) values() []templates.Value {
	return []templates.Value{
		c.inbound(), c.outcome(call.Answered), c.outcome(call.Abandoned), c.outcome(call.Voicemail), c.outcome(call.Missed),
		c.serviceLevel(), c.abandonRate(), c.wait(spellSeconds(c.MeanWaitS())), c.talk(c.MeanTalkS()),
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
	return change(by, countOf(int(math.Abs(by)), "point", "points"), way)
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
