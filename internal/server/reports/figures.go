package reports

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/internal/server/calls"
	"callvault/internal/server/format"
	"callvault/web/templates"
	pages "callvault/web/templates/reports"
)

func asFloat(seconds *int32) *float64 {
	if seconds == nil {
		return nil
	}
	return new(float64(*seconds))
}

func (p period) slowestStat() stat {
	var slowest templates.Value
	if p.P90WaitS != nil {
		slowest = p.all().Opens(format.Seconds(p.P90WaitS), p.Slowest, "answered after this long or longer",
			"outcome", string(call.Answered), "wait_min", strconv.Itoa(int(*p.P90WaitS)))
	}
	return stat{Stat: calls.StatOf("p90_wait", "9 in 10 answers came within", slowest), seconds: asFloat(p.P90WaitS)}
}

func (p period) meanWaitStat() stat {
	return stat{Stat: calls.StatOf("mean_wait", "Average wait", p.all().Wait(format.Seconds(p.MeanWaitS()))), seconds: p.MeanWaitS()}
}

// headlines leaves out "9 in 10 within", which counts only answered calls and so would seem to contradict the service level.
func (p period) headlines() []stat {
	all := p.all()
	return []stat{
		{Stat: calls.StatOf("inbound", "Calls", all.InboundLink()), count: new(p.Inbound())},
		{Stat: calls.StatOf("answered", "Answered", all.Outcome(call.Answered)), count: new(p.Answered)},
		{Stat: calls.StatOf("abandon_rate", hungUp, all.AbandonRateLink()), rate: p.AbandonRate(), way: lowerBetter},
		p.meanWaitStat(),
	}
}

func (p period) waitStats() []stat {
	all := p.all()
	return []stat{
		p.meanWaitStat(),
		{Stat: calls.StatOf("median_wait", "Half of answers came within", all.Wait(format.Seconds(p.MedianWaitS))), seconds: asFloat(p.MedianWaitS)},
		p.slowestStat(),
		{Stat: calls.StatOf("mean_talk", "Average talk", all.Talk(p.MeanTalkS()))},
	}
}

const hungUp = "Hung up waiting"

// outcomeBadge words an outcome as the report's other figures do.
func outcomeBadge(outcome call.Outcome) templates.Badge {
	badge := format.OutcomeBadge(outcome)
	if outcome == call.Abandoned {
		badge.Text = hungUp
	}
	return badge
}

// shareValue is a count's share of a whole, with a bar. It opens the same calls as the count.
func shareValue(count templates.Value, part, whole int64, tone templates.Tone) templates.Value {
	share := report.Ratio(part, whole)
	if count.Text = templates.Percent(share); share != nil {
		count.Bar = templates.Bar{Share: *share, Tone: tone}
	}
	return count
}

// shareRow is a count, its share of a whole, and the same count in the period before.
func (c comparison) shareRow(name string, tone templates.Tone, part, whole int64, count func(period) templates.Value) pages.Row {
	now := count(c.period)
	row := pages.Row{Name: name, Values: []templates.Value{now, shareValue(now, part, whole, tone), {}}}
	if c.before.HasData() {
		row.Values[2] = count(c.before)
	}
	return row
}

// outcomes gives shares of the calls that wanted a person, as the summary does, so that both show the same rate of hanging up.
func (c comparison) outcomes() pages.Table {
	t := pages.Table{
		ID: "outcomes", Title: "How calls ended", Hint: "Shares are of calls that reached a queue or a phone", Heads: []string{"Outcome", "Calls", "Share", "Before"},
		Total: new(c.shareRow("All calls", "", 0, 0, func(p period) templates.Value { return p.all().InboundLink() })),
	}
	for _, outcome := range calls.FilterOutcomes {
		whole := c.Offered()
		if outcome == call.Menu || outcome == call.Unknown || outcome == report.InProgress {
			whole = 0
		}
		if badge := outcomeBadge(outcome); outcome != report.InProgress || c.InProgress+c.before.InProgress > 0 {
			t.Rows = append(t.Rows, c.shareRow(badge.Text, badge.Tone, c.Count(outcome), whole,
				func(p period) templates.Value { return p.all().Outcome(outcome) }))
		}
	}
	return t
}

func (p period) bandsOf(outcome call.Outcome) [4]int64 {
	if outcome == call.Answered {
		return p.AnsweredBands
	}
	return p.AbandonedBands
}

func (c comparison) bands() pages.Table {
	t := pages.Table{
		ID: "bands", Title: "How long callers waited", Hint: "The bands that NHS England reports", Heads: []string{"Wait", "Calls", "Before"},
	}
	for _, outcome := range []call.Outcome{call.Answered, call.Abandoned} {
		badge, bands := outcomeBadge(outcome), c.bandsOf(outcome)
		for band, n := range bands {
			least, longest := report.BandLimits(band)
			filter := []string{"outcome", string(outcome), "wait_min", strconv.Itoa(int(least))}
			if longest != nil {
				filter = append(filter, "wait_max", strconv.Itoa(int(*longest)))
			}
			name, whole := badge.Text+", "+strings.ToLower(report.BandNames[band]), bands[0]+bands[1]+bands[2]+bands[3]
			row := c.shareRow(name, badge.Tone, n, whole, func(p period) templates.Value {
				n := p.bandsOf(outcome)[band]
				return p.all().Opens(templates.Count(n), n, "in this band", filter...)
			})
			// A bar and no percentage: a share of answered calls under a minute would be mistaken for the service level.
			row.Values[0].Bar = row.Values[1].Bar
			row.Values = slices.Delete(row.Values, 1, 2)
			t.Rows = append(t.Rows, row)
		}
	}
	return t
}

// set is those of a report's calls that a filter picks. Filters come as name and value.
func (q query) set(f *report.Figures, filter ...string) calls.Set {
	return calls.Set{Figures: f, List: q.calls().NarrowedBy(filter)}
}

var figureHeads = []string{"Calls", "Answered", hungUp, "Voicemail", "Missed", "Answered in time", "Share who hung up", "Average wait", "Average talk"}

// figureValues fills the columns of figureHeads.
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
func asPoints(points float64) string { return templates.CountOf(int(points), "point") }
func asSpan(seconds float64) string  { return templates.Span(time.Duration(seconds) * time.Second) }
