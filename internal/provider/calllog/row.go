package calllog

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"callvault/internal/call"
)

// Row is one logged call. A zero time, an empty string and a nil duration all
// mean that the log does not say.
type Row struct {
	Line int // where the row begins in its file, for messages

	ID             string
	Source         string
	ProviderCallID string
	Site           string
	Queue          string
	Direction      call.Direction // inbound unless the log says otherwise
	From           string         // empty when withheld
	To             string
	State          call.State   // ended unless the log says otherwise
	Outcome        call.Outcome // empty only while the call is live
	Inferred       bool
	Agent          string

	StartedAt  time.Time
	AnsweredAt time.Time
	EndedAt    time.Time

	WaitS  *int32
	TalkS  *int32
	TotalS *int32

	Settled   bool
	Recovered bool

	Blocked, Stranded, Machine bool
	// Repeat marks a row that tells again of an earlier row's call, in a log with no ids to show that.
	Repeat bool

	// Coverage says how far the call's day can be trusted. It is written and never read.
	Coverage string
	// Extension and Rang are clues to the site that only providers' logs give: an extension's number, and a staff phone's.
	Extension, Rang string
}

// RowOf is a call as a log has it, but for its id and the names of its source and site.
func RowOf(c call.Call) Row {
	return Row{
		ProviderCallID: c.ProviderCallID, Queue: c.Queue, Direction: c.Direction, From: c.From, To: c.To,
		State: c.State, Outcome: c.Outcome, Inferred: c.Inferred, Agent: c.Agent,
		StartedAt: c.StartedAt, AnsweredAt: c.AnsweredAt, EndedAt: c.EndedAt,
		WaitS: c.WaitS, TalkS: c.TalkS, TotalS: c.TotalS, Settled: c.Settled, Recovered: c.Recovered,
		Blocked: c.Blocked, Stranded: c.Stranded, Machine: c.Machine,
	}
}

// Live reports whether the call was still going on when the log was written.
func (r Row) Live() bool { return r.State != call.StateEnded }

var roundedID = regexp.MustCompile(`^\d([.,]\d+)?E\+\d+$`)

// cells reads the values of one record. The first failure sticks, so that a row
// can be read as a plain list of fields.
type cells struct {
	table  *table
	record record
	err    error
}

func (c *cells) text(column string) string { return c.table.cell(c.record, column) }

// cell parses one column; an empty cell gives the zero value.
func cell[T any](c *cells, column string, parse func(string) (T, error)) T {
	var value T
	if text := c.text(column); text != "" && c.err == nil {
		var err error
		if value, err = parse(text); err != nil {
			c.err = fmt.Errorf("%s %w", column, err)
		}
	}
	return value
}

func (t *table) row(rec record, opts Options) (Row, error) {
	c := &cells{table: t, record: rec}
	row := Row{
		Line:           rec.line,
		ID:             c.text("id"),
		Source:         c.text("source"),
		ProviderCallID: c.text("provider_call_id"),
		Site:           c.text("site"),
		Queue:          c.text("queue"),
		Agent:          c.text("agent"),
		StartedAt:      cell(c, "started_at", opts.parseTime),
		AnsweredAt:     cell(c, "answered_at", opts.parseTime),
		EndedAt:        cell(c, "ended_at", opts.parseTime),
		Direction:      cell(c, "direction", oneOf(call.Directions...)),
		State:          cell(c, "state", oneOf(call.StateMenu, call.StateWaiting, call.StateTalking, call.StateEnded)),
		Outcome:        cell(c, "outcome", oneOf(call.Outcomes...)),
		From:           cell(c, "from", opts.parsePhone),
		To:             cell(c, "to", opts.parsePhone),
		WaitS:          cell(c, "wait_s", t.seconds),
		TalkS:          cell(c, "talk_s", t.seconds),
		TotalS:         cell(c, "total_s", t.seconds),
		Inferred:       cell(c, "inferred", parseBool),
		Settled:        cell(c, "settled", parseBool),
		Recovered:      cell(c, "recovered", parseBool),
	}
	row.readMarks(c.text("marks"))
	if row.Direction == "" {
		row.Direction = call.Inbound
	}
	if row.State == "" {
		row.State = call.StateEnded
	}
	switch {
	case c.err != nil:
		return Row{}, c.err
	case roundedID.MatchString(row.ProviderCallID):
		return Row{}, errors.New("provider_call_id was rounded by a spreadsheet and no longer tells calls apart: export the log again, keeping that column as text")
	case row.StartedAt.IsZero():
		return Row{}, errors.New("started_at is empty: fill it in, or delete the line if it is not a call")
	case row.Outcome == "" && !row.Live():
		return Row{}, errors.New(`outcome is empty: write "unknown" if it is not known`)
	case !row.EndedAt.IsZero() && row.EndedAt.Before(row.StartedAt):
		return Row{}, errors.New("ended_at is before started_at: correct one of them")
	}
	return row, nil
}

func (t *table) seconds(text string) (*int32, error) { return parseSeconds(text, t.separator) }

func oneOf[T ~string](words ...T) func(string) (T, error) {
	return func(text string) (T, error) {
		if word := T(strings.ToLower(text)); slices.Contains(words, word) {
			return word, nil
		}
		return "", fmt.Errorf("%s is not known: use one of %v", Quote(text), words)
	}
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "t", "yes", "y", "1":
		return true, nil
	case "false", "f", "no", "n", "0":
		return false, nil
	}
	return false, fmt.Errorf("%s is not known: use true or false", Quote(text))
}
