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
	Line  int    // where the row begins in its file, for messages
	Sheet string // of a workbook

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
	// AgentName and QueueName are written and never read, since a name is no part of a call.
	AgentName, QueueName string
	// Patients is never read either: an erasure could not find them among stored rows.
	Patients []string
	// Extension and Rang are clues to the site that only providers' logs give: an extension's number, and a staff phone's.
	Extension, Rang string
	// Stages are for a row with an id that may be only a part of its call. Those of every file are summed together.
	Stages []call.Stage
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

// IsRounded reports whether an id is what a spreadsheet leaves of a long number.
func IsRounded(id string) bool { return roundedID.MatchString(id) }

func ownRow(c *Cells) (Row, error) {
	row := Row{
		Line:           c.Line(),
		ID:             c.Text("id"),
		Source:         c.Text("source"),
		ProviderCallID: c.Text("provider_call_id"),
		Site:           c.Text("site"),
		Queue:          c.Text("queue"),
		Agent:          c.Text("agent"),
		StartedAt:      ownTime(c, "started_at"),
		AnsweredAt:     ownTime(c, "answered_at"),
		EndedAt:        ownTime(c, "ended_at"),
		Direction:      Cell(c, "direction", oneOf(call.Directions...)),
		State:          Cell(c, "state", oneOf(call.StateMenu, call.StateWaiting, call.StateTalking, call.StateEnded)),
		Outcome:        Cell(c, "outcome", oneOf(call.Outcomes...)),
		From:           c.Phone("from"),
		To:             c.Phone("to"),
		WaitS:          c.Seconds("wait_s"),
		TalkS:          c.Seconds("talk_s"),
		TotalS:         c.Seconds("total_s"),
		Inferred:       Cell(c, "inferred", parseBool),
		Settled:        Cell(c, "settled", parseBool),
		Recovered:      Cell(c, "recovered", parseBool),
	}
	row.readMarks(c.Text("marks"))
	if row.Direction == "" {
		row.Direction = call.Inbound
	}
	if row.State == "" {
		row.State = call.StateEnded
	}
	switch {
	case c.Err != nil:
		return Row{}, c.Err
	case IsRounded(row.ProviderCallID):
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
