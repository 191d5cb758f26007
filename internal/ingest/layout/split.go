package layout

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/provider/calllog"
)

// callRows is the rows of one call, and what they have shown of it so far.
type callRows struct {
	rows []calllog.Row
	site string
	// caller and dialled are the outside numbers of its inbound rows and its outbound ones.
	caller, dialled string
	end             time.Time
	// decided means that a row has more to say than that a phone rang, so the caller was no longer waiting.
	decided bool
}

// splitCalls parts rows that share a key into calls, since two phone systems can give out the same id.
func splitCalls(rows []calllog.Row) (calls []*callRows) {
	const mostAtOnce = 20 // A column that is no id could otherwise have every row compared with every other.
	slices.SortStableFunc(rows, func(a, b calllog.Row) int { return a.StartedAt.Compare(b.StartedAt) })
	for _, row := range rows {
		var own *callRows
		for _, c := range slices.Backward(calls[max(0, len(calls)-mostAtOnce):]) {
			if c.takes(row) {
				own = c
				break
			}
		}
		if own == nil {
			own = &callRows{}
			calls = append(calls, own)
		}
		own.add(row)
	}
	return calls
}

// outsideNumbers leaves out extensions, which stand in the caller's place once a call is passed on.
func outsideNumbers(row calllog.Row) (caller, dialled string) {
	switch {
	case row.Direction == call.Inbound && phone.IsNumber(row.From):
		return row.From, ""
	case row.Direction == call.Outbound && phone.IsNumber(row.To):
		return "", row.To
	}
	return "", ""
}

// takes reports whether a row, which began no earlier than its others, may be a part of the call.
func (c *callRows) takes(row calllog.Row) bool {
	differ := func(a, b string) bool { return a != "" && b != "" && !strings.EqualFold(a, b) }
	switch caller, dialled := outsideNumbers(row); {
	// A patient's call may be forwarded to several numbers.
	case differ(c.site, row.Site), differ(c.caller, caller), c.caller == "" && differ(c.dialled, dialled):
		return false
	case !c.decided, caller != "" && caller == c.caller, dialled != "" && dialled == c.dialled:
		return true
	}
	return call.SameCall(call.Call{StartedAt: c.rows[0].StartedAt, EndedAt: c.end}, call.Call{StartedAt: row.StartedAt}, false)
}

func (c *callRows) add(row calllog.Row) {
	caller, dialled := outsideNumbers(row)
	c.rows, c.site, c.caller, c.dialled = append(c.rows, row), cmp.Or(c.site, row.Site), cmp.Or(c.caller, caller), cmp.Or(c.dialled, dialled)
	length := max(call.Duration(row.TotalS), call.Duration(row.WaitS)+call.Duration(row.TalkS))
	c.end = slices.MaxFunc([]time.Time{c.end, row.EndedAt, row.StartedAt.Add(length)}, time.Time.Compare)
	c.decided = c.decided || row.Outcome == call.Answered || row.Outcome == call.Voicemail || row.Outcome == call.Abandoned
}
