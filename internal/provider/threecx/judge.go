package threecx

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"time"

	"callvault/internal/call"
	"callvault/internal/provider/calllog"
	"callvault/internal/provider/imported"
)

// These are the names that 3CX gives to its own services.
var (
	mailbox = regexp.MustCompile(`(?i)^(voice ?mail( box)?|vmail)\b`)
	parking = regexp.MustCompile(`^(SP\d+|\*\d+)$`)
	fax     = regexp.MustCompile(`(?i)^fax( server)?$`)
)

// extensions is what a whole report shows of its destinations, which a single line may not.
type extensions struct {
	queues, phones map[party]bool
}

func (e extensions) learn(l *line) {
	switch {
	case l.inQueue, l.status == redirected:
		e.queues[*l.to] = true
	case l.ringing > 0 && l.direction != call.Outbound: // Those are patients, and would be a long list.
		e.phones[*l.to] = true
	}
}

func readReport(t *calllog.Table, yield func(calllog.Row) error) error {
	const longestStage = 4 * time.Hour
	reader := lineReader{opts: t.Options, parties: map[string]*party{}}
	known, seen := extensions{queues: map[party]bool{}, phones: map[party]bool{}}, map[[12]byte]int32{}
	related := calllog.Grouping[*line]{
		// Every line is read once before any call is judged.
		Read: func(c *calllog.Cells) (*line, error) {
			l, err := reader.read(c)
			if err == nil {
				known.learn(l)
			}
			return l, err
		},
		Key: func(l *line) string { return l.key }, Gap: longestStage, At: func(l *line) time.Time { return l.start },
	}
	return related.Each(t, func(lines []*line) error {
		for _, c := range groupLines(lines) {
			if slices.ContainsFunc(c.lines, func(l *line) bool { return fax.MatchString(l.to.name) }) {
				t.NotCalls += len(c.lines)
				continue
			}
			row := known.rowOf(c)
			t.CompleteCallers(&row)
			// Only some reports have ids. Naming a call by its caller and start lets two reports of one week give it once.
			sum := sha256.Sum256([]byte(row.From + " " + row.StartedAt.UTC().Format(time.RFC3339)))
			key := [12]byte(sum[:])
			seen[key]++
			row.ProviderCallID = fmt.Sprintf("%s%x-%d", imported.Unnamed, key, seen[key])
			if err := yield(row); err != nil {
				return err
			}
		}
		return nil
	})
}

func (e extensions) rowOf(c *callLines) calllog.Row {
	first := c.lines[0]
	row := calllog.Row{Line: first.place, Direction: first.direction, From: first.from.number, StartedAt: first.start}
	stages := make([]call.Stage, len(c.lines))
	var ringing []call.Stage
	for i, l := range c.lines {
		stages[i], row.To = e.stageOf(c, i), cmp.Or(row.To, l.did)
		if l.to.isExtension() && stages[i].Outcome != call.Menu {
			row.Extension = cmp.Or(row.Extension, l.to.number)
		}
		if stages[i].Outcome == call.Answered && l.ringing > 0 {
			ringing = append(ringing, call.Stage{Outcome: call.Unknown, Start: l.start, End: l.pickedUp()})
		}
	}
	stages = slices.Concat(stages, ringing)
	if row.Direction != call.Inbound {
		row.To, row.Extension = cmp.Or(first.to.number, first.to.name), first.from.number
	} else if first.to.isExtension() {
		row.Extension = cmp.Or(row.Extension, first.to.number)
	}
	row.SumStages(stages)
	if row.Direction == call.Outbound {
		row.MarkOutbound(cmp.Or(first.from.name, first.from.number))
	}
	return row
}

func (e extensions) stageOf(c *callLines, i int) call.Stage {
	l := c.lines[i]
	s := call.Stage{Outcome: call.Menu, Start: l.start, End: l.end()}
	if e.queues[*l.to] {
		s.Queue = cmp.Or(l.to.name, l.to.number)
	}
	switch {
	case l.status == waiting, l.status == redirected, l.status == answered && e.queues[*l.to]:
		s.Outcome = call.Unknown
	case l.status == answered && mailbox.MatchString(l.to.name):
		s.Outcome = call.Voicemail
	case l.status == answered && e.isPerson(c, i):
		s.Outcome, s.Start, s.Agent = call.Answered, l.pickedUp(), cmp.Or(l.to.name, l.to.number)
	case l.status == answered:
	case l.direction != call.Outbound && !e.queues[*l.to] && !e.phones[*l.to] && l.ending != call.Missed:
		// The caller was gone before a greeting could pick up.
	case l.ending != "":
		s.Outcome = l.ending
	case i < len(c.lines)-1 && c.end.Sub(l.end()) > 0, c.end.Sub(l.end()) > slack, !e.queues[*l.to] && l.ringing == 0:
		s.Outcome = call.Missed // The call went on without it, or the phone never rang.
	default:
		s.Outcome = call.Abandoned
	}
	return s
}

// isPerson judges a stage that was answered. With no ringing it is a greeting, unless somebody
// took a waiting caller from a queue, from another phone or from park.
func (e extensions) isPerson(c *callLines, i int) bool {
	l := c.lines[i]
	switch {
	case l.to.number == "", parking.MatchString(l.to.number):
		return false
	case l.ringing > 0, l.direction == call.Outbound:
		return true
	}
	return slices.ContainsFunc(c.lines[:i], func(before *line) bool {
		handedOn := before.status == waiting || before.status == redirected && before.ringing > 0
		return before.end().Sub(l.start).Abs() <= slack && (handedOn || e.phones[*l.to] || parking.MatchString(before.to.number))
	})
}
