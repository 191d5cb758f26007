package asterisk

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/internal/platform/table"
	"callvault/internal/provider/calllog"
)

var queueColumns = []string{"time", "id", "queue", "agent", "event", "data1", "data2", "data3", "data4", "data5", "data6"}

var queueLog = &calllog.Layout{
	Format: "asterisk-queue-log", Title: "Asterisk queue log", System: "Asterisk queue_log", File: "Asterisk's queue_log",
	Advice:  "From /var/log/asterisk, with its rotated files in any order. It has exact waits, but only calls that joined a queue.",
	Columns: queueColumns, Cure: "copy the file again from the phone system", Date: "time", Result: "event",
	Separator: '|', IsLine: isQueueLine, SkipsDamage: true, Mend: splitQueueLine, Read: readQueueLog,
}

var (
	// A match begins ten digits before a bar, whatever digits a cut line left in front of them.
	queueLineStart = regexp.MustCompile(`[12]\d{9}\|[^|]+\|[^|]*\|[^|]*\|[A-Z_]{3,}\|`)
	eventName      = regexp.MustCompile(`^[A-Z_]+$`)
)

func isQueueLine(cells []string) bool {
	if len(cells) == 1 {
		cells = strings.Split(cells[0], "|")
	}
	return len(cells) >= 5 && !unixTime(table.Clean(cells[0])).IsZero() && eventName.MatchString(table.Clean(cells[4]))
}

func unixTime(text string) time.Time {
	seconds, err := strconv.ParseInt(text, 10, 64)
	if err != nil || len(text) < 9 || len(text) > 10 || seconds <= 0 {
		return time.Time{}
	}
	return time.Unix(seconds, 0).UTC()
}

// cutValue stands for the last value of a line that another ran into, which may have lost its end.
const cutValue = "?"

// splitQueueLine splits at every bar, since Asterisk quotes nothing here, and parts lines that ran together.
func splitQueueLine(row table.Row) (lines [][]string) {
	text := row.Text
	if len(row.Cells) == 1 {
		text = row.Cells[0] // A spreadsheet puts the whole line in one cell.
	}
	if text == "" || text[0] == '"' {
		return nil
	}
	for {
		// A line's own time is ten digits, so the search for another begins inside it.
		next := queueLineStart.FindStringIndex(text[min(1, len(text)):])
		if next == nil {
			return append(lines, strings.Split(text, "|"))
		}
		cells := strings.Split(text[:next[0]+1], "|")
		cells[len(cells)-1] = cutValue
		lines, text = append(lines, cells), text[next[0]+1:]
	}
}

// eventRule says what an event does to its call. Places count the values after the event's name, from 1.
type eventRule struct {
	ends       call.Outcome // a wait, or with Answered a conversation
	wait, talk int          // the places of those lengths
	last       int          // a line that lacks this value was cut short
}

var eventRules = map[string]eventRule{
	"DID":              {},
	"ENTERQUEUE":       {},
	"RINGNOANSWER":     {},
	"RINGCANCELED":     {},
	"AGENTDUMP":        {},
	"CONNECT":          {ends: call.Unknown, wait: 1, last: 1},
	"COMPLETEAGENT":    {ends: call.Answered, wait: 1, talk: 2, last: 3},
	"COMPLETECALLER":   {ends: call.Answered, wait: 1, talk: 2, last: 3},
	"TRANSFER":         {ends: call.Answered, wait: 3, talk: 4, last: 2},
	"BLINDTRANSFER":    {ends: call.Answered, wait: 3, talk: 4, last: 5},
	"ATTENDEDTRANSFER": {ends: call.Answered, wait: 3, talk: 4, last: 5},
	"ABANDON":          {ends: call.Abandoned, wait: 3, last: 3},
	"EXITWITHTIMEOUT":  {ends: call.Missed, wait: 3, last: 1},
	"EXITEMPTY":        {ends: call.Missed, wait: 3, last: 3},
	"EXITWITHKEY":      {ends: call.Missed, wait: 4, last: 2},
	"WITHDRAW":         {ends: call.Missed, wait: 3, last: 3},
	"SYSCOMPAT":        {ends: call.Missed},
}

// queueEvent is one line. One that is about no call, such as a pause or a restart, has no id.
type queueEvent struct {
	line                   int
	at                     time.Time
	id, queue, agent, name string
	number                 string // the caller's, or for DID the one dialled
	wait, talk             time.Duration
}

// noLength is a wait or a talk that the line does not give.
const noLength = -1

// readQueueEvent leaves the number as it was written.
func readQueueEvent(text func(column string) string) (queueEvent, error) {
	e := queueEvent{at: unixTime(text("time")), queue: text("queue"), agent: endpointOf(text("agent")), name: text("event")}
	rule, known := eventRules[e.name]
	if e.at.IsZero() || e.name == "" || e.name == cutValue || !known && isCutName(e.name) {
		return e, calllog.ErrDamaged
	}
	if !known {
		return e, nil
	}
	value := func(place int) string { return text("data" + strconv.Itoa(place)) }
	if e.name == "ATTENDEDTRANSFER" && value(1) == "LINK" { // It names two channels.
		rule.wait, rule.talk = rule.wait+1, rule.talk+1
	}
	if e.id = text("id"); e.id == "" || rule.last > 0 && value(rule.last) == "" {
		return e, calllog.ErrDamaged
	}
	length := func(place int) time.Duration {
		seconds, err := strconv.ParseInt(value(place), 10, 32)
		if d := time.Duration(seconds) * time.Second; err == nil && d >= 0 && d <= longestCall {
			return d
		}
		return noLength
	}
	e.wait, e.talk = length(rule.wait), length(rule.talk)
	switch {
	case e.name == "DID" && value(1) != cutValue:
		e.number = value(1)
	case e.name == "ENTERQUEUE" && value(2) != cutValue:
		e.number = value(2)
	}
	return e, checkID(e.id)
}

func isCutName(name string) bool {
	for whole := range eventRules {
		if strings.HasPrefix(whole, name) {
			return true
		}
	}
	return false
}

func readQueueLog(t *calllog.Table, yield func(calllog.Row) error) error {
	read := func(c *calllog.Cells) (queueEvent, error) {
		e, err := readQueueEvent(c.Text)
		if e.line = c.Line(); err != nil || e.number == "" {
			return e, err
		}
		if e.number, err = t.ParsePhone(e.number); err != nil {
			return e, fmt.Errorf("the number %w", err)
		}
		return e, nil
	}
	calls := calllog.Grouping[queueEvent]{
		Read: read, Key: func(e queueEvent) string { return e.id },
		Gap: longestCall, At: func(e queueEvent) time.Time { return e.at },
	}
	return calls.Each(t, func(events []queueEvent) error {
		slices.SortStableFunc(events, func(a, b queueEvent) int { return a.at.Compare(b.at) })
		row := queueRow(events)
		if len(row.Stages) == 0 {
			t.NotCalls += len(events)
			return nil
		}
		t.CompleteCallers(&row)
		return yield(row)
	})
}

// queueRow reads some of one call's events, earliest first. The row has no stages if they tell of no call.
func queueRow(events []queueEvent) calllog.Row {
	stages := queueStages(events)
	if len(stages) == 0 {
		return calllog.Row{}
	}
	row := calllog.Row{Line: events[0].line, ProviderCallID: events[0].id, Direction: call.Inbound, StartedAt: events[0].at}
	for _, s := range stages {
		if !s.Start.IsZero() && s.Start.Before(row.StartedAt) {
			row.StartedAt = s.Start
		}
	}
	// The id tells when the call really began, before any menu.
	if born := birthOf(row.ProviderCallID); born.Before(row.StartedAt) && row.StartedAt.Sub(born) < time.Hour {
		row.StartedAt = born
	}
	for _, e := range events {
		if e.name == "DID" {
			row.To = cmp.Or(row.To, e.number)
		} else {
			row.From = cmp.Or(row.From, e.number)
		}
	}
	if isExtension(row.From) && row.To == "" {
		row.Direction = call.Internal
	}
	setStages(&row, stages)
	return row
}

// queueStages needs no event to have another before it, since that may be in the previous file.
func queueStages(events []queueEvent) (stages []call.Stage) {
	// began is when the stage that an event ends began. Where the log has that moment, a length that contradicts it is wrong.
	began := func(e queueEvent, length time.Duration, kind call.Outcome) (start time.Time, wasOpen bool) {
		if length != noLength {
			start = e.at.Add(-length)
		}
		n := len(stages) - 1
		if n < 0 || !stages[n].End.IsZero() || stages[n].Outcome != kind || stages[n].Queue != e.queue {
			return start, false
		}
		if stages[n].Start.Sub(start).Abs() > slack {
			start = stages[n].Start
		}
		stages = stages[:n]
		return start, true
	}
	for i, e := range events {
		switch ends := eventRules[e.name].ends; {
		case e.name == "ENTERQUEUE":
			stages = append(stages, call.Stage{Outcome: call.Unknown, Start: e.at, Queue: e.queue})
		case e.name == "DID" && (i+1 == len(events) || events[i+1].queue != e.queue):
			// FreePBX writes this as it sends a caller to a queue. One that is full or empty then writes nothing.
			stages = append(stages, call.Stage{Outcome: call.Missed, Start: e.at, End: e.at, Queue: e.queue})
		case ends == call.Answered:
			start, wasOpen := began(e, e.talk, call.Answered)
			if !wasOpen && e.wait != noLength && !start.IsZero() {
				joined, _ := began(queueEvent{at: start, queue: e.queue}, e.wait, call.Unknown)
				stages = append(stages, call.Stage{Outcome: call.Unknown, Start: joined, End: start, Queue: e.queue})
			}
			stages = append(stages, call.Stage{Outcome: call.Answered, Start: start, End: e.at, Queue: e.queue, Agent: e.agent})
		case ends != "":
			start, _ := began(e, e.wait, call.Unknown)
			stages = append(stages, call.Stage{Outcome: ends, Start: start, End: e.at, Queue: e.queue})
			if e.name == "CONNECT" {
				stages = append(stages, call.Stage{Outcome: call.Answered, Start: e.at, Queue: e.queue, Agent: e.agent})
			}
		}
	}
	return stages
}
