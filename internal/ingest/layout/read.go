package layout

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/provider/calllog"
)

// Format marks the calls of a file that was read by a mapping.
const Format calllog.Format = "mapped"

// Title names that format for people.
const Title = "spreadsheet with its own layout"

// sameCallWithin parts the rows of one id, since phone systems use their ids again.
const sameCallWithin = 30 * time.Minute

// layoutOf tells calllog where the mapping's columns are.
func (s *Sheet) layoutOf(m Mapping, read func(*calllog.Table, func(calllog.Row) error) error) *calllog.Layout {
	used := slices.Concat(slices.Collect(maps.Values(m.Columns))...)
	slices.Sort(used)
	used = slices.Compact(used)
	l := &calllog.Layout{
		Format: Format, Title: Title, Columns: used, Marks: used, Names: namesOf, Separator: s.separator, Read: read,
		Date: m.Columns[StartedAt][0],
	}
	if m.Has(Outcome) {
		l.Result = m.Columns[Outcome][0]
	}
	if s.header == 0 {
		l.Columns, l.Names, l.IsLine = s.Names, nil, hasDate
	}
	return l
}

// rowReader reads the rows of one sheet.
type rowReader struct {
	Mapping
	table *calllog.Table
	units map[Field]time.Duration
	// ownColumns has rows taken as they stand, as in Plan.OwnColumns.
	ownColumns bool
}

// read yields a call for each row, or for each group of rows that are one call. Without ids, those
// are rows with one caller and start, if times are to the second, so that a redial could not have both.
func (m Mapping) read(found Findings, ownColumns bool, t *calllog.Table, yield func(calllog.Row) error) error {
	r := rowReader{Mapping: m, table: t, ownColumns: ownColumns, units: map[Field]time.Duration{}}
	for _, field := range []Field{Wait, Talk, Total} {
		if m.Has(field) {
			r.units[field] = unitOf(m.Columns[field][0])
		}
	}
	giveCall := func(rows []calllog.Row) error {
		// A call that one phone missed and another took was answered.
		best := slices.MinFunc(rows, func(a, b calllog.Row) int {
			return cmp.Or(cmp.Compare(slices.Index(furthest, a.Outcome), slices.Index(furthest, b.Outcome)), a.StartedAt.Compare(b.StartedAt))
		})
		for _, row := range rows {
			row.Repeat = row.Line != best.Line
			if err := yield(row); err != nil {
				return err
			}
		}
		return nil
	}
	give := func(rows []calllog.Row) error {
		if rows[0].Outcome == Skip {
			t.NotCalls++
			return nil
		}
		for i := range rows {
			t.CompleteCallers(&rows[i])
		}
		for _, c := range splitCalls(rows) {
			if err := giveCall(c.rows); err != nil {
				return err
			}
		}
		return nil
	}
	key := func(row calllog.Row) string {
		switch {
		case row.ProviderCallID != "" || !found.toTheSecond || row.Direction != call.Inbound || r.ownColumns:
		case row.From != "":
			return row.From + " " + row.StartedAt.String()
		case row.WaitS != nil && *row.WaitS > 0 && row.Outcome != call.Answered && m.Has(Agent):
			// Two withheld callers would hardly ring in one second and also give up in one.
			return fmt.Sprint(row.StartedAt, *row.WaitS, row.Queue)
		}
		return row.ProviderCallID
	}
	if m.Has(CallID) || found.toTheSecond && m.Has(From, OtherParty) {
		return calllog.Grouping[calllog.Row]{
			Read: r.row, Key: key,
			Gap: sameCallWithin, At: func(row calllog.Row) time.Time { return row.StartedAt },
		}.Each(t, give)
	}
	return t.Each(func(c *calllog.Cells) error {
		row, err := r.row(c)
		if err != nil {
			return err
		}
		return give([]calllog.Row{row})
	})
}

// furthest orders outcomes by how far the caller got.
var furthest = []call.Outcome{call.Answered, call.Voicemail, call.Abandoned, call.Missed, call.Menu, call.Unknown}

func (r rowReader) row(c *calllog.Cells) (calllog.Row, error) {
	outcome, direction := r.outcomeOf(r.word(c, Outcome)), string(call.Inbound)
	if r.Has(Direction) {
		direction = r.directionOf(r.word(c, Direction))
	}
	if outcome == Skip || direction == Skip {
		return calllog.Row{Outcome: Skip}, nil
	}
	row := calllog.Row{
		Line: c.Line(), State: call.StateEnded, Outcome: call.Outcome(outcome), Direction: call.Direction(direction),
		ProviderCallID: r.text(c, CallID), Site: r.text(c, Site), Queue: r.text(c, Queue), Agent: r.text(c, Agent),
		WaitS: r.length(c, Wait), TalkS: r.length(c, Talk), TotalS: r.length(c, Total),
		StartedAt: r.time(c, StartedAt, time.Time{}),
	}
	other, own := r.number(c, OtherParty), r.number(c, OwnLine)
	if row.Direction == call.Outbound {
		other, own = own, other
	}
	row.From, row.To = cmp.Or(r.number(c, From), other), cmp.Or(r.number(c, To), own)
	if row.EndedAt = r.time(c, EndedAt, row.StartedAt); row.Outcome == call.Answered {
		row.AnsweredAt = r.time(c, AnsweredAt, row.StartedAt)
	}
	if !r.ownColumns {
		r.fillLengths(&row, r.time(c, QueuedAt, row.StartedAt))
	}
	switch {
	case c.Err != nil:
		// Any column may have been chosen, so the cell that is quoted may hold a number among other words.
		return row, errors.New(phone.Mask(c.Err.Error()))
	case row.StartedAt.IsZero():
		return row, fmt.Errorf("%s is empty: fill it in, or delete the line if it is not a call", list(r.Columns[StartedAt]))
	case calllog.IsRounded(row.ProviderCallID):
		return row, fmt.Errorf("%s was rounded by a spreadsheet and no longer tells calls apart: leave that column out, or export the log again", r.Columns[CallID][0])
	case !row.EndedAt.IsZero() && row.EndedAt.Before(row.StartedAt):
		return row, fmt.Errorf("%s is before %s: correct one of them", list(r.Columns[EndedAt]), list(r.Columns[StartedAt]))
	}
	return row, nil
}

// fillLengths works out a wait or a talk that has no column from those that do.
func (r rowReader) fillLengths(row *calllog.Row, queuedAt time.Time) {
	between := func(from, to time.Time) *int32 {
		if from.IsZero() || to.IsZero() || to.Before(from) {
			return nil
		}
		return call.Seconds(int32(to.Sub(from).Round(time.Second) / time.Second))
	}
	if row.Outcome != call.Answered {
		// What is billed as talk was a greeting or a message, and a log may name whoever's phone rang.
		row.TalkS, row.Agent = nil, ""
		if !r.Has(Wait) && row.Outcome != call.Voicemail {
			row.WaitS = between(queuedAt, row.EndedAt)
		}
		return
	}
	if !r.Has(Wait) {
		row.WaitS = between(queuedAt, row.AnsweredAt)
	}
	if r.Has(Talk) {
		return
	}
	if row.TalkS = between(row.AnsweredAt, row.EndedAt); row.TalkS == nil && row.TotalS != nil && row.WaitS != nil && *row.TotalS >= *row.WaitS {
		row.TalkS = call.Seconds(*row.TotalS - *row.WaitS)
	}
}

func (r rowReader) length(c *calllog.Cells, field Field) *int32 {
	if !r.Has(field) {
		return nil
	}
	return c.Length(r.Columns[field][0], r.units[field])
}

func (r rowReader) number(c *calllog.Cells, field Field) string {
	if !r.Has(field) {
		return ""
	}
	return calllog.Cell(c, r.Columns[field][0], func(text string) (string, error) { return r.table.ParsePhone(withoutName(text)) })
}

func (r rowReader) time(c *calllog.Cells, field Field, start time.Time) time.Time {
	text := r.timeText(c, field)
	// Logs write 0 or 0:00:00 for what never happened. A call that did end at midnight loses only that time.
	if text == "" || field != StartedAt && isNothing(text) {
		return time.Time{}
	}
	return calllog.Cell(c, r.Columns[field][0], func(string) (time.Time, error) { return readTime(r.table.Options, text, start) })
}
