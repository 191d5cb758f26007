package call

import (
	"cmp"
	"slices"
	"time"
)

// stageSlack is how far two lines of a log, each cut to the second, may differ about one moment.
const stageSlack = 2 * time.Second

// Stage is one stretch of a call, as a phone system's log tells it. Its JSON is a stored format.
type Stage struct {
	// Outcome is what the call would be if this were its last stage. Answered is a conversation. Abandoned and
	// Missed are waits that ended so, and Unknown is a wait that led on, or whose end the log does not show.
	Outcome Outcome `json:"outcome"`
	// Start and End are zero where the log does not show them.
	Start time.Time `json:"start,omitzero"`
	End   time.Time `json:"end,omitzero"`
	Queue string    `json:"queue,omitempty"`
	Agent string    `json:"agent,omitempty"`
	// Rough marks a stage that gives way to the queue's own account of it.
	Rough bool `json:"rough,omitempty"`
}

func (s Stage) isWait() bool {
	return s.Outcome == Abandoned || s.Outcome == Missed || s.Outcome == Unknown
}

// isLike reports whether two stages could be accounts of one conversation, or of one wait.
func (s Stage) isLike(o Stage) bool {
	return s.Outcome == Answered && o.Outcome == Answered || s.isWait() && o.isWait() && s.Queue == o.Queue
}

func (s Stage) lastKnown() time.Time { return latest(s.Start, s.End) }

// SumStages gives a finished call its outcome, queue, agent, answer, end and lengths. The result does not
// depend on the order of the stages, nor on repeats. The caller sets StartedAt first.
func (c *Call) SumStages(stages []Stage) {
	stages = reconcileStages(stages)
	var waits, talks []Stage
	var answeredAt, endedAt time.Time
	var voicemail, unfinished bool
	for _, s := range stages {
		endedAt, unfinished = latest(endedAt, s.End), unfinished || s.End.IsZero()
		switch {
		case s.Outcome == Answered:
			talks = append(talks, s)
		case s.Outcome == Voicemail:
			voicemail = true
		case s.isWait():
			waits = append(waits, s)
		}
	}

	c.State, c.WaitS, c.TalkS, c.TotalS, c.Agent, c.Queue = StateEnded, nil, Seconds(0), nil, "", ""
	switch {
	case len(talks) > 0:
		answeredAt = talks[0].Start
		c.Outcome, c.Agent, c.TalkS = Answered, firstAgent(talks), timeIn(talks, time.Time{})
		// What follows the first answer is a transfer.
		waits = slices.DeleteFunc(waits, func(w Stage) bool {
			return !answeredAt.IsZero() && (w.Start.After(answeredAt) || w.Start.IsZero() && w.End.After(answeredAt.Add(stageSlack)))
		})
	case voicemail:
		c.Outcome = Voicemail
	case len(waits) > 0:
		c.Outcome = slices.MaxFunc(waits, compareEnds).Outcome
	default:
		c.Outcome = Menu
	}
	for _, s := range slices.Concat(waits, talks[:min(1, len(talks))]) {
		c.Queue = cmp.Or(s.Queue, c.Queue)
	}
	switch {
	case c.Outcome == Unknown:
		c.TalkS = nil
	case len(waits) > 0 && (c.Outcome != Answered || !answeredAt.IsZero()):
		c.WaitS = timeIn(waits, answeredAt)
	}
	if c.AnsweredAt, c.EndedAt = answeredAt, (time.Time{}); !unfinished && !endedAt.Before(c.StartedAt) {
		c.EndedAt, c.TotalS = endedAt, Seconds(int32(endedAt.Sub(c.StartedAt).Round(time.Second)/time.Second))
	}
}

// firstAgent passes over a conversation of no length, which is what a log gives a ringing phone that a colleague picked up.
func firstAgent(talks []Stage) (agent string) {
	for _, s := range talks {
		if s.Start.IsZero() || !s.Start.Equal(s.End) {
			agent = cmp.Or(agent, s.Agent)
		}
	}
	return cmp.Or(agent, talks[0].Agent)
}

// compareEnds puts last the wait that decides the outcome. Of those that end together, as when several phones
// ring, a caller who hangs up outweighs a phone that is busy.
func compareEnds(a, b Stage) int {
	weights := []Outcome{Unknown, Missed, Abandoned}
	unfinished := func(s Stage) time.Time {
		if s.End.IsZero() {
			return s.Start.Add(time.Nanosecond) // It began as the one before it ended.
		}
		return s.End
	}
	return cmp.Or(unfinished(a).Compare(unfinished(b)), cmp.Compare(slices.Index(weights, a.Outcome), slices.Index(weights, b.Outcome)))
}

// reconcileStages makes one account of several, earliest first. A log that was rotated in mid-call has
// a stage's start in one file and its end in the next, and two logs may each tell of the same stage.
func reconcileStages(all []Stage) []Stage {
	all = slices.Clone(all)
	sortStages(all)
	all = slices.Compact(all)
	told := all
	all = withoutFalseStages(all)
	var kept []Stage
	for _, s := range all {
		if s.Rough && s.Queue != "" && slices.ContainsFunc(told, func(o Stage) bool {
			// A queue's account of the wait stands even if what it took for an answer was a mailbox.
			stands := slices.Contains(all, o) || o.Outcome == Answered && s.isWait()
			return stands && !o.Rough && o.Queue == s.Queue && o.Outcome != Unknown && !o.End.Before(s.End.Add(-stageSlack))
		}) {
			continue
		}
		if s.Outcome == Answered && s.Agent == "" {
			s.Agent = agentAt(all, s.Start)
		}
		if s.Start.IsZero() {
			if i := slices.IndexFunc(all, func(o Stage) bool { return o.isLike(s) && !o.Start.IsZero() && !o.Start.After(s.End) }); i >= 0 {
				s.Start = all[i].Start
			}
		}
		kept = append(kept, s)
	}
	sortStages(kept)
	finished := slices.DeleteFunc(slices.Clone(kept), func(s Stage) bool { return s.End.IsZero() })
	return slices.DeleteFunc(kept, func(s Stage) bool {
		return s.End.IsZero() && slices.ContainsFunc(finished, func(o Stage) bool {
			return o.isLike(s) && !o.Start.After(s.Start.Add(stageSlack)) &&
				(!o.Start.Before(s.Start.Add(-stageSlack)) || o.End.After(s.Start.Add(stageSlack)))
		})
	})
}

// agentAt is whoever had the first conversation that was not over by then, if any stage names them.
func agentAt(stages []Stage, at time.Time) string {
	var first Stage
	for _, s := range stages {
		if s.Outcome == Answered && s.Agent != "" && !s.End.Before(at) && (first.Agent == "" || s.End.Before(first.End)) {
			first = s
		}
	}
	return first.Agent
}

// withoutFalseStages drops what one log took for granted and another disproves.
func withoutFalseStages(all []Stage) []Stage {
	near := func(a, b time.Time, slack time.Duration) bool { return !a.IsZero() && a.Sub(b).Abs() <= slack }
	return slices.DeleteFunc(slices.Clone(all), func(s Stage) bool {
		return slices.ContainsFunc(all, func(o Stage) bool {
			// What picked up at an extension may turn out to have been its mailbox.
			if s.Outcome == Answered && o.Outcome == Voicemail && o.Agent != "" {
				return s.Rough && o.Agent == s.Agent && near(o.End, s.End, stageSlack) || !s.Rough && near(o.Start, s.Start, time.Second)
			}
			// A caller who was sent to a queue was turned away, unless they are seen to have joined it.
			return s.isTurnedAway() && o.Queue == s.Queue && !o.isTurnedAway() && !o.Rough && near(o.Start, s.Start, stageSlack)
		})
	})
}

func (s Stage) isTurnedAway() bool {
	return s.Outcome == Missed && !s.Rough && s.Queue != "" && s.Start.Equal(s.End)
}

func sortStages(stages []Stage) {
	rough := func(s Stage) int {
		if s.Rough {
			return 1
		}
		return 0
	}
	slices.SortFunc(stages, func(a, b Stage) int {
		return cmp.Or(a.Start.Compare(b.Start), cmp.Compare(rough(a), rough(b)), a.lastKnown().Compare(b.lastKnown()),
			cmp.Compare(a.Outcome, b.Outcome), cmp.Compare(a.Queue, b.Queue), cmp.Compare(a.Agent, b.Agent))
	})
}

// timeIn is how long any of some sorted stages lasted, up to a limit unless that is zero. It is nil if one lacks a time.
func timeIn(stages []Stage, limit time.Time) *int32 {
	var total time.Duration
	var reached time.Time
	for _, s := range stages {
		if !limit.IsZero() && (s.End.IsZero() || s.End.After(limit)) {
			s.End = limit
		}
		if s.Start.IsZero() || s.End.IsZero() {
			return nil
		}
		if s.Start.Sub(reached) > stageSlack {
			reached = s.Start
		}
		if s.End.After(reached) {
			total, reached = total+s.End.Sub(reached), s.End
		}
	}
	return Seconds(int32(total.Round(time.Second) / time.Second))
}
