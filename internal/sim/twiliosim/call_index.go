package twiliosim

import (
	"slices"
	"time"

	"callvault/internal/call"
	"callvault/internal/sim"
)

// row is the whole life of one Call resource.
type row struct {
	of                       *sim.Call
	sid, parent              string
	direction, from, to      string
	created, answered, ended time.Time // answered is zero if it never was
	final, forwardedFrom     string
}

func (r *row) status(at time.Time) string {
	switch {
	case !at.Before(r.ended):
		return r.final
	case !r.answered.IsZero() && !at.Before(r.answered):
		return "in-progress"
	}
	return "ringing"
}

// callIndex is the truth, indexed so that a request costs what it lists and not what was placed.
type callIndex struct {
	rows     []*row // by creation
	bySID    map[string]*row
	children map[string][]*row
	messages []*sim.Call // by the start of the recording
	queues   []string    // names, in order of first use
	longest  time.Duration
}

func newCallIndex() callIndex {
	return callIndex{bySID: map[string]*row{}, children: map[string][]*row{}}
}

func (l *callIndex) add(a Account, c *sim.Call) {
	if l.bySID[c.ID] != nil {
		return
	}
	there, rows := a.overflowed(c)
	if there != nil {
		a, c = a.behind(c.Line), there
	}
	for _, r := range append(rows, rowsOf(a, c)...) {
		l.rows = sim.InsertByTime(l.rows, r, createdOf)
		l.bySID[r.sid] = r
		if r.parent != "" {
			l.children[r.parent] = append(l.children[r.parent], r)
		}
	}
	if c.Outcome == call.Voicemail && !c.Outbound {
		l.messages = sim.InsertByTime(l.messages, c, messageStart)
	}
	if a.Plain && queued(c) && !slices.Contains(l.queues, c.Queue) {
		l.queues = append(l.queues, c.Queue)
	}
	l.longest = max(l.longest, c.End().Sub(c.Start))
}

// around returns the rows that were created by to and can have lasted until from.
func (l *callIndex) around(from, to time.Time) []*row {
	first := sim.FirstAfter(l.rows, from.Add(-l.longest-time.Nanosecond), createdOf)
	return l.rows[first:max(first, sim.FirstAfter(l.rows, to, createdOf))]
}

func rowsOf(a Account, c *sim.Call) []*row {
	phone := func(r row, answers bool) *row {
		r.of, r.created, r.ended, r.final = c, c.WaitStart(), c.WaitEnd(), a.unanswered(c)
		if answers {
			r.answered, r.ended, r.final = c.WaitEnd(), c.TalkEnd(), "completed"
		}
		return &r
	}
	if c.Outbound {
		patient := phone(row{sid: c.ID, direction: "outbound-api", from: c.Line, to: c.Patient}, c.Outcome == call.Answered)
		if a.DeskPhone != "" {
			return a.deskRows(c, patient)
		}
		return []*row{patient}
	}
	// The greeting answers the caller's leg at once.
	rows := []*row{{
		of: c, sid: c.ID, direction: "inbound", from: callerID(c), to: c.Line,
		created: c.Start, answered: c.Start, ended: c.End(), final: "completed", forwardedFrom: a.forwardedFrom,
	}}
	if c.Routed() && c.Queue == "" {
		for i, to := range c.Phones {
			child := row{sid: sid("CA", c.ID, to), parent: c.ID, direction: "outbound-dial", from: callerID(c), to: to}
			if a.Conference {
				child.parent, child.direction, child.from = "", "outbound-api", c.Line
			}
			rows = append(rows, phone(child, c.Outcome == call.Answered && i == 0))
		}
	}
	return rows
}

func queued(c *sim.Call) bool { return c.Routed() && c.Queue != "" }

func createdOf(r *row) time.Time         { return r.created }
func messageStart(c *sim.Call) time.Time { return c.End().Add(-messageLength(c)) }
