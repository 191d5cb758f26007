package threecx

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/provider/calllog"
)

type status uint8

const (
	answered   status = iota + 1
	unanswered        // a queue's or a phone's
	waiting           // in a queue, which then passed the caller to somebody
	redirected        // by a ring group, likewise
)

var (
	parseStatus = calllog.Spelled(map[string]status{
		"answered": answered, "unanswered": unanswered, "notanswered": unanswered, "missed": unanswered, "waiting": waiting, "redirected": redirected,
	}, "a report in English, which says Answered, Unanswered, Waiting or Redirected")

	// The report writes "Desk 1 (101)".
	nameAndNumber = regexp.MustCompile(`^(.*?) ?\(([^()]+)\)$`)
	viaTrunk      = regexp.MustCompile(`^Inbound:.*?Via trunk: [^()]*\((\+?\d+)\)`)
)

// party is one end of a stage.
type party struct {
	name   string
	number string // an extension, a whole number, or nothing
}

var nobody = &party{}

func (p party) isExtension() bool {
	return len(p.number) <= phone.LongestExtension && calllog.IsDialled(p.number)
}

// line is one stage of a call.
type line struct {
	place            int
	key              string // the same for all lines that may be of one call
	callID, did      string
	from, to         *party
	direction        call.Direction
	status           status
	start            time.Time
	ringing, talking time.Duration
	inQueue          bool
	continues        bool         // the line above, as older reports show by leaving out the time
	ending           call.Outcome // of a wait, where the details tell it
}

func (l *line) pickedUp() time.Time { return l.start.Add(l.ringing) }

func (l *line) end() time.Time { return l.start.Add(l.ringing + l.talking) }

// lineReader reads a report's lines in the order of the file.
type lineReader struct {
	opts  calllog.Options
	clock calllog.Clock
	above *line
	// parties spares parsing recent spellings again, since a report repeats a few extensions.
	parties map[string]*party
}

func (r *lineReader) read(c *calllog.Cells) (*line, error) {
	if r.above == nil || c.Line() <= r.above.place { // Each reading of the file begins afresh.
		r.above, r.clock = nil, r.opts.Clock()
	}
	direction := calllog.Letters(c.Text("Direction"))
	l := &line{
		place: c.Line(), callID: c.Text("Call ID"), did: cmp.Or(calllog.Cell(c, "Did", r.parseParty), nobody).number,
		from: calllog.Cell(c, "From", r.parseParty), to: calllog.Cell(c, "To", r.parseParty),
		status: calllog.Cell(c, "Status", parseStatus), start: calllog.Cell(c, "Call Time", r.parseTime),
		ringing: call.Duration(c.Seconds("Ringing")), talking: call.Duration(c.Seconds("Talking")),
	}
	l.from, l.to = cmp.Or(l.from, nobody), cmp.Or(l.to, nobody)
	switch {
	case c.Err != nil:
		return nil, c.Err
	case l.status == 0:
		return nil, errors.New("the Status is empty: fill it in, or delete the line if it is not a call")
	case l.start.IsZero() && (r.above == nil || l.callID != ""):
		return nil, errors.New("the Call Time is empty, and no call is above it: export the report again, and do not sort it")
	case l.start.IsZero():
		l.start, l.continues, l.key = r.above.end(), true, r.above.key
	default:
		l.key = cmp.Or(l.callID, "from "+l.from.number)
	}
	// A queue plays music, so the report counts the wait as talking.
	l.inQueue = strings.HasSuffix(direction, "queue") || l.status == waiting || l.status == unanswered && l.ringing == 0 && l.talking > 0

	switch {
	case strings.HasPrefix(direction, "inbound"), l.did != "":
		l.direction = call.Inbound
	case direction == "outbound":
		l.direction = call.Outbound
	case strings.HasPrefix(direction, "internal"), l.from.isExtension() && (l.to.isExtension() || l.to.number == ""):
		l.direction = call.Internal
	case l.from.isExtension():
		l.direction = call.Outbound
	default:
		l.direction = call.Inbound
	}
	r.readDetails(l, c.Text("Details"))
	r.above = l
	return l, nil
}

// readDetails takes the number dialled and the stage's end from the steps that the Call Log lists between arrows.
func (r *lineReader) readDetails(l *line, details string) {
	if m := viaTrunk.FindStringSubmatch(details); m != nil {
		did, _ := r.parseParty(m[1]) // Digits alone cannot fail.
		l.did = cmp.Or(l.did, did.number)
	}
	last := strings.ToLower(details[max(strings.LastIndex(details, "→"), 0):])
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(last, phrase) })
	}
	switch {
	case says("ended by ", "terminated by "):
		l.ending = call.Abandoned
	case says("timed out", "no answer", "busy", "forwarded", "not allowed", "no route", "declined"):
		l.ending = call.Missed
	}
}

func (r *lineReader) parseTime(text string) (time.Time, error) {
	t, err := r.clock.Parse(text)
	return t, cmp.Or(calllog.CheckSeconds(text), err)
}

func (r *lineReader) parseParty(text string) (_ *party, err error) {
	if p := r.parties[text]; p != nil {
		return p, nil
	}
	const mostParties = 4096
	if len(r.parties) == mostParties {
		clear(r.parties)
	}
	p, text := &party{}, strings.Clone(text)
	r.parties[text] = p
	switch m := nameAndNumber.FindStringSubmatch(text); {
	case m != nil:
		p.name, text = m[1], m[2]
	case strings.Contains(text, " ") && !calllog.IsDialled(calllog.Unpunctuated(text)):
		p.name, text = text, ""
	}
	p.number, err = r.opts.ParsePhone(text)
	return p, err
}
