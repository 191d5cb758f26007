package sim

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"time"

	"callvault/internal/call"
	"callvault/internal/provider/calllog"
)

// Logged returns the script of a logged call at a site. It always takes the
// queue, because only a queue's events name the person who answered. A duration
// that the log lacks is played as zero.
func Logged(row calllog.Row, site Site) Call {
	c := Call{
		ID:      row.ProviderCallID,
		Line:    site.Line,
		Patient: row.From,
		Queue:   cmp.Or(row.Queue, site.Queue),
		Start:   row.StartedAt,
		Outcome: row.Outcome,
	}
	if c.ID == "" {
		// The line tells equal rows apart, and a second play of the file is still all repeats.
		sum := sha256.Sum256(fmt.Append(nil, row.Line, site.Line, row.StartedAt.Unix(), row.From))
		c.ID = fmt.Sprintf("CA%x", sum[:16])
	}
	if row.Direction == call.Outbound {
		c.Outbound, c.Patient, c.Queue = true, row.To, ""
	}

	total := duration(row.TotalS)
	if row.TotalS == nil && !row.EndedAt.IsZero() {
		total = row.EndedAt.Sub(row.StartedAt)
	}
	c.Wait = duration(row.WaitS)
	if row.Outcome == call.Answered {
		c.Talk, c.Agent = duration(row.TalkS), row.Agent
	}
	rest := max(0, total-c.Wait-c.Talk)
	switch {
	case c.Outbound:
	case row.Outcome == call.Answered && !row.AnsweredAt.IsZero():
		c.Menu = max(0, row.AnsweredAt.Sub(row.StartedAt)-c.Wait)
		c.After = max(0, rest-c.Menu)
	case row.Outcome == call.Voicemail || row.Outcome == call.Missed:
		c.After = rest
	default:
		c.Menu = rest
	}
	return c
}

func duration(seconds *int32) time.Duration {
	if seconds == nil {
		return 0
	}
	return time.Duration(*seconds) * time.Second
}
