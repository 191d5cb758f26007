package calllog

import "callvault/internal/call"

// SumStages gives a row what its stages add up to. It must have its start.
func (r *Row) SumStages(stages []call.Stage) {
	c := call.Call{StartedAt: r.StartedAt}
	c.SumStages(stages)
	r.State, r.Outcome, r.Queue, r.Agent, r.Settled, r.Recovered = c.State, c.Outcome, c.Queue, c.Agent, true, true
	r.AnsweredAt, r.EndedAt, r.WaitS, r.TalkS, r.TotalS = c.AnsweredAt, c.EndedAt, c.WaitS, c.TalkS, c.TotalS
}

// MarkOutbound words a row's outcome as that of a call which somebody at the practice placed.
func (r *Row) MarkOutbound(agent string) {
	r.Agent, r.Inferred = agent, r.Outcome == call.Answered // Whatever picked up may be a machine.
	if r.Outcome == call.Abandoned || r.Outcome == call.Menu {
		r.Outcome = call.Missed
	}
}
