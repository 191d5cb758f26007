package call

import (
	"cmp"
	"slices"

	"callvault/internal/call/phone"
)

// joinParts makes one row of those that have stages, each of which may be only a part of the call:
// what one of a system's logs saw, or one file of a rotated log. The order of import does not matter.
func joinParts(first Fact, facts []Fact) Fact {
	if first.Log == nil || len(first.Log.Stages) == 0 || len(facts) == 1 {
		return first
	}
	parts := slices.DeleteFunc(slices.Clone(facts), func(f Fact) bool { return !isLogged(f) || len(f.Log.Stages) == 0 })
	// A queue knows its own stages best, but not which way the call went, nor what was dialled.
	fromQueue := func(f Fact) int {
		if f.Log.Stages[0].Rough {
			return 0
		}
		return 1
	}
	slices.SortFunc(parts, func(a, b Fact) int {
		return cmp.Or(cmp.Compare(fromQueue(a), fromQueue(b)), cmp.Compare(b.From, a.From), compareFacts(a, b))
	})
	row, log := parts[0], *parts[0].Log
	log.Stages, row.Log, row.Seen = nil, &log, first.Seen
	for _, p := range parts {
		if p.At.Before(row.At) {
			row.At = p.At
		}
		if row.To == "" || !phone.IsNumber(row.To) && phone.IsNumber(p.To) {
			row.To = p.To
		}
		row.From, row.Extension, log.Site = cmp.Or(row.From, p.From), cmp.Or(row.Extension, p.Extension), cmp.Or(log.Site, p.Log.Site)
		log.Stages = append(log.Stages, p.Log.Stages...)
	}
	c := Call{StartedAt: row.At}
	c.SumStages(log.Stages)
	row.Outcome, row.QueueName, row.Waited, row.Lasted = c.Outcome, c.Queue, c.WaitS, c.TalkS
	if row.Direction != Outbound {
		row.Agent = c.Agent
	}
	log.AnsweredAt, log.EndedAt, log.TotalS = c.AnsweredAt, c.EndedAt, c.TotalS
	return row
}
