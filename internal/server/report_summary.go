package server

import (
	"strconv"
	"strings"

	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/web/templates"
)

func statOf(key, label string, value templates.Value) templates.Stat {
	return templates.Stat{Key: key, Label: label, Value: value}
}

func asFloat(seconds *int32) *float64 {
	if seconds == nil {
		return nil
	}
	return new(float64(*seconds))
}

func (p reportPeriod) headlines() []stat {
	all := p.all()
	var slowest templates.Value
	if p.P90WaitS != nil {
		slowest = all.opens(spellSeconds(p.P90WaitS), p.Slowest, "answered after this long or longer",
			"outcome", string(call.Answered), "wait_min", strconv.Itoa(int(*p.P90WaitS)))
	}
	level := statOf("service_level", "Service level", all.serviceLevel())
	level.Note = p.ServiceLevelHint()
	return []stat{
		{Stat: statOf("inbound", "Inbound calls", all.inbound()), count: new(p.Inbound())},
		{Stat: level, rate: p.ServiceLevel(), way: higherBetter},
		{Stat: statOf("abandon_rate", "Abandon rate", all.abandonRate()), rate: p.AbandonRate(), way: lowerBetter},
		{Stat: statOf("mean_wait", "Mean wait", all.wait(spellSeconds(p.MeanWaitS()))), seconds: p.MeanWaitS()},
		{Stat: statOf("median_wait", "Median wait", all.wait(spellSeconds(p.MedianWaitS))), seconds: asFloat(p.MedianWaitS)},
		{Stat: statOf("p90_wait", "90th percentile wait", slowest), seconds: asFloat(p.P90WaitS)},
	}
}

func (p reportPeriod) callerStats() []stat {
	callers := statOf("callers", "Different callers", p.query.opensCallers(templates.Count(p.Callers), p.Callers, "in all"))
	if p.Withheld > 0 {
		callers.Note = "Besides " + countOf(p.Withheld, "call", "calls") + " with no number"
	}
	unreached := statOf("unreached", "Never got through",
		p.query.opensCallers(templates.Percent(p.UnreachedShare()), p.Unreached, "who never got through", "unreached", "1"))
	unreached.Note = countOf(p.Unreached, "caller", "callers") + ", who made " + countOf(p.UnreachedCalls, "call", "calls")
	return []stat{{Stat: callers, count: &p.Callers}, {Stat: unreached, rate: p.UnreachedShare(), way: lowerBetter}}
}

func outcomeBadge(outcome call.Outcome) templates.Badge {
	if outcome == report.InProgress {
		return inProgressBadge
	}
	return outcomeBadges[outcome]
}

// shareValue is a count's share of a whole, with a bar. It opens the same calls as the count.
func shareValue(count templates.Value, part, whole int64, tone templates.Tone) templates.Value {
	share := shareOf(part, whole)
	if count.Text = templates.Percent(share); share != nil {
		count.Bar = templates.Bar{Share: *share, Tone: tone}
	}
	return count
}

// shareRow is a count, its share of a whole, and the same count in the period before.
func (c comparison) shareRow(name string, tone templates.Tone, part, whole int64, count func(reportPeriod) templates.Value) templates.ReportRow {
	now := count(c.reportPeriod)
	row := templates.ReportRow{Name: name, Values: []templates.Value{now, shareValue(now, part, whole, tone), {}}}
	if c.before.known() {
		row.Values[2] = count(c.before)
	}
	return row
}

func (c comparison) outcomes() templates.ReportTable {
	t := templates.ReportTable{
		ID: "outcomes", Title: "Outcomes", Heads: []string{"Outcome", "Calls", "Share", "Before"},
		Total: new(c.shareRow("Inbound", "", c.Inbound(), c.Inbound(), func(p reportPeriod) templates.Value { return p.all().inbound() })),
	}
	for _, outcome := range filterOutcomes {
		if badge := outcomeBadge(outcome); outcome != report.InProgress || c.InProgress+c.before.InProgress > 0 {
			t.Rows = append(t.Rows, c.shareRow(badge.Text, badge.Tone, c.Count(outcome), c.Inbound(),
				func(p reportPeriod) templates.Value { return p.all().outcome(outcome) }))
		}
	}
	return t
}

func (p reportPeriod) bandsOf(outcome call.Outcome) [4]int64 {
	if outcome == call.Answered {
		return p.AnsweredBands
	}
	return p.AbandonedBands
}

func (c comparison) bands() templates.ReportTable {
	t := templates.ReportTable{
		ID: "bands", Title: "How long callers waited", Hint: "Shares of each outcome", Heads: []string{"Wait", "Calls", "Share", "Before"},
	}
	for _, outcome := range []call.Outcome{call.Answered, call.Abandoned} {
		badge, bands := outcomeBadges[outcome], c.bandsOf(outcome)
		for band, n := range bands {
			least, longest := report.BandLimits(band)
			filter := []string{"outcome", string(outcome), "wait_min", strconv.Itoa(int(least))}
			if longest != nil {
				filter = append(filter, "wait_max", strconv.Itoa(int(*longest)))
			}
			name, whole := badge.Text+", "+strings.ToLower(report.BandNames[band]), bands[0]+bands[1]+bands[2]+bands[3]
			t.Rows = append(t.Rows, c.shareRow(name, badge.Tone, n, whole, func(p reportPeriod) templates.Value {
				n := p.bandsOf(outcome)[band]
				return p.all().opens(templates.Count(n), n, "in this band", filter...)
			}))
		}
	}
	return t
}
