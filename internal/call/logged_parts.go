package call

import (
	"cmp"
	"slices"
	"time"

	"callvault/internal/call/phone"
)

// joinParts makes one row of those that have stages, each of which may be only a part of the call:
// what one of a system's logs saw, or one file of a rotated log. The order of import does not matter.
func joinParts(first Fact, facts []Fact) Fact {
	if first.Log == nil || len(first.Log.Stages) == 0 || len(facts) == 1 {
		return first
	}
	parts := slices.DeleteFunc(slices.Clone(facts), func(f Fact) bool { return !isLogged(f) || len(f.Log.Stages) == 0 })
	// A queue knows its own stages best, but not which way the call went, nor what was dialled. The caller's first record does.
	rank := func(f Fact) int {
		return slices.Index([]bool{f.Log.Stages[0].Rough && f.Log.Settled, !f.Log.Stages[0].Rough, true}, true)
	}
	firstEnd := func(f Fact) time.Time { return f.Log.Stages[0].lastKnown() }
	slices.SortFunc(parts, func(a, b Fact) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(b.From, a.From), firstEnd(a).Compare(firstEnd(b)), compareFacts(a, b))
	})
	row, log := parts[0], *parts[0].Log
	log.Stages, row.Log, row.Seen = nil, &log, first.Seen
	for _, p := range parts {
		if p.At.Before(row.At) {
			row.At = p.At
		}
		if row.To == "" || !phone.IsNumber(row.To) && phone.IsNumber(p.To) || len(row.To) <= phone.LongestExtension && len(p.To) > phone.LongestExtension {
			row.To = p.To
		}
		row.From, row.Extension, log.Site = cmp.Or(row.From, p.From), cmp.Or(row.Extension, p.Extension), cmp.Or(log.Site, p.Log.Site)
		log.Stages, log.Settled = append(log.Stages, p.Log.Stages...), log.Settled || p.Log.Settled
	}
	c := Call{StartedAt: row.At}
	c.SumStages(log.Stages)
	row.Outcome, row.QueueName, row.Waited, row.Lasted = c.Outcome, c.Queue, c.WaitS, c.TalkS
	switch {
	case row.Direction == Inbound:
		row.Agent = c.Agent
	case row.Outcome == Abandoned, row.Outcome == Menu:
		row.Outcome = Missed
	}
	row.Inferred = row.Direction == Outbound && row.Outcome == Answered // Whatever picked up may be a machine.
	log.AnsweredAt, log.EndedAt, log.TotalS = c.AnsweredAt, c.EndedAt, c.TotalS
	return row
}
