package reports

// This file sets regions and sites side by side.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"callvault/internal/insight/report"
	"callvault/internal/insight/summary"
	"callvault/internal/server/format"
	"callvault/web/templates"
	pages "callvault/web/templates/reports"
)

// leagueColumn is a column that rows can be sorted by. `sort` takes its key for least first, or the key after a minus.
type leagueColumn struct {
	key, label string
	mostFirst  bool // on the first click
	number     bool
	value      func(summary.Row) *float64 // nil sorts by name
}

const defaultOrder = "level"

var leagueColumns = []leagueColumn{
	{key: "name"},
	{"level", "Answered in time", false, true, func(r summary.Row) *float64 { return r.ServiceLevel() }},
	{label: "Goal"},
	{label: "Target", number: true},
	{"before", "Before", false, true, func(r summary.Row) *float64 { return r.Before.ServiceLevel() }},
	{"change", "Change, in points", false, true, func(r summary.Row) *float64 { return r.Change }},
	{"calls", "Calls", true, true, func(r summary.Row) *float64 { return new(float64(r.Inbound())) }},
	{"hung-up", hungUp, true, true, func(r summary.Row) *float64 { return r.AbandonRate() }},
	{"wait", "Average wait", true, true, func(r summary.Row) *float64 { return r.MeanWaitS() }},
}

func orderKeys() (keys []string) {
	for _, column := range leagueColumns {
		if column.key != "" {
			keys = append(keys, column.key, "-"+column.key)
		}
	}
	return keys
}

// sorted puts rows that lack the figure last, whichever way the rest run.
func (q query) sorted(rows []summary.Row) []summary.Row {
	key, mostFirst := strings.CutPrefix(cmp.Or(q.order, defaultOrder), "-")
	value, way := leagueColumns[slices.IndexFunc(leagueColumns, func(c leagueColumn) bool { return c.key == key })].value, 1
	if mostFirst {
		way = -1
	}
	slices.SortStableFunc(rows, func(a, b summary.Row) int {
		if value == nil {
			return way * cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name))
		}
		switch x, y := value(a), value(b); {
		case x != nil && y != nil:
			return way * cmp.Compare(*x, *y)
		case x != nil:
			return -1
		case y != nil:
			return 1
		}
		return 0
	})
	return rows
}

func (q query) leagueHeads(id, first string) (heads []pages.LeagueHead) {
	key, mostFirst := strings.CutPrefix(cmp.Or(q.order, defaultOrder), "-")
	for _, column := range leagueColumns {
		head := pages.LeagueHead{Label: cmp.Or(column.label, first), Number: column.number}
		if column.key == key {
			head.Sorted, column.mostFirst = "ascending", !mostFirst
			if mostFirst {
				head.Sorted = "descending"
			}
		}
		if next := q; column.key != "" {
			if next.order = column.key; column.mostFirst {
				next.order = "-" + column.key
			}
			head.URL = next.page() + "#report-" + id
		}
		heads = append(heads, head)
	}
	return heads
}

func (c comparison) leagues() (all []pages.League) {
	q, hint := c.query, fmt.Sprintf("The goal is %d%% of calls answered within the target.", c.query.goal)
	if c.summary.TargetsDiffer() {
		hint += " The sites have different targets, so these figures do not compare like for like."
	} else if c.summary.TargetChanged() {
		hint += " The target has changed, so the two periods do not compare like for like."
	}
	add := func(id, first string, rows []summary.Row, narrow func(query, summary.Row) query) {
		if len(rows) < 2 { // One row would only repeat the summary.
			return
		}
		l := pages.League{ID: id, Title: "By " + strings.ToLower(first), Hint: hint, Heads: q.leagueHeads(id, first)}
		for _, r := range q.sorted(rows) {
			row := leagueRow(r, narrow(q, r), narrow(c.before.query, r))
			if id == "sites" {
				row.Region = r.Region.Name
			}
			l.Rows = append(l.Rows, row)
		}
		all = append(all, l)
	}
	add("regions", "Region", c.summary.RegionRows(q.directory), query.within)
	add("sites", "Site", c.summary.SiteRows(), func(q query, r summary.Row) query { return q.at(r.Sites[0]) })
	return all
}

func leagueRow(r summary.Row, q, earlier query) pages.LeagueRow {
	row := pages.LeagueRow{
		Name: r.Name, URL: q.page(), Target: r.Target, Verdict: verdictBadge(r.Verdict), Change: pointsBadge(r.Change),
		Before: earlier.set(&r.Before).ServiceLevelLink(),
	}
	if r.Standing == report.Gap || r.Unknown() {
		row.Data = standingBadge(r.Standing)
	}
	if r.Unknown() { // Zeros would say that nobody rang.
		return row
	}
	set := q.set(&r.Figures)
	row.Level, row.Calls, row.HungUp, row.Wait = set.ServiceLevelLink(), set.InboundLink(), set.AbandonRateLink(), set.Wait(format.Seconds(r.MeanWaitS()))
	if level := r.ServiceLevel(); level != nil {
		row.Level.Bar = templates.Bar{Share: *level, Tone: row.Verdict.Tone}
	}
	return row
}
