package rollup

import (
	"slices"
	"time"

	"callvault/internal/insight/insightdb"
	"callvault/internal/practice"
)

// changes is what some marks say has changed. It may take in more than they do, and never less.
type changes struct {
	marks    int
	span     practice.Period // of them all; empty if there are none
	bySite   map[int32]practice.Periods
	byCaller map[int32]practice.Period // by the callers' group
}

func changesOf(marks []insightdb.RollupMark) changes {
	c := changes{marks: len(marks), bySite: map[int32]practice.Periods{}, byCaller: map[int32]practice.Period{}}
	// In order, each joins the end of its site's periods.
	slices.SortFunc(marks, func(a, b insightdb.RollupMark) int { return a.FirstAt.Compare(b.FirstAt) })
	for _, m := range marks {
		p := practice.Period{From: m.FirstAt, To: m.LastAt.Add(time.Microsecond)}
		c.span, c.bySite[m.SiteID] = Span(c.span, p), c.bySite[m.SiteID].Plus(p)
		for _, group := range m.Callers {
			c.byCaller[group] = Span(c.byCaller[group], p)
		}
	}
	return c
}

// touch reports whether a rollup may no longer be right.
func (c changes) touch(siteID int32, period, reach practice.Period, callers []int32) bool {
	return c.bySite[siteID].Overlaps(period) ||
		slices.ContainsFunc(callers, func(group int32) bool { return !c.byCaller[group].Within(reach).Empty() })
}

// Span is the shortest period that includes both. The first may be empty.
func Span(a, b practice.Period) practice.Period {
	if a.Empty() {
		return b
	}
	return practice.Period{From: practice.Earlier(a.From, b.From), To: practice.Later(a.To, b.To)}
}
