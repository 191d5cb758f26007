package ringcentral

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/provider/calllog"
)

var portalLog = &calllog.Layout{
	Format: "ringcentral", Title: "RingCentral call log", System: "RingCentral", File: "RingCentral's detailed call log",
	Advice:  "The admin portal’s call log, downloaded in the Detailed view. Its times have no zone, so name one.",
	Columns: []string{"Type", "Direction", "From", "To", "Extension", "Date", "Time", "Action", "Action Result", "Duration"},
	Aliases: map[string]string{"result": "Action Result", "length": "Duration"},
	Marks:   []string{"Action", "Action Result"}, Needs: []string{"Type", "Direction", "From", "To", "Date", "Time", "Duration"},
	Cure: "download RingCentral's call log in its Detailed view, as the Simple one does not say who called or who answered",
	Date: "Date", Result: "Action Result", Read: portalRows,
}

var (
	portalDirection = calllog.Spelled(map[string]call.Direction{
		"incoming": call.Inbound, "inbound": call.Inbound, "outgoing": call.Outbound, "outbound": call.Outbound,
	}, "Incoming or Outgoing")
	// The portal writes only North American numbers like this.
	northAmerican = regexp.MustCompile(`^\(\d{3}\) \d{3}-\d{4}$`)
	// An editor may have lengthened the dash between an extension and its owner.
	plainDashes = strings.NewReplacer(" – ", " - ", " — ", " - ")
)

// portalLine is one line of RingCentral's log: a call, or a leg of the call above it.
type portalLine struct {
	*calllog.Cells
	kind, action, result string // by their letters
	direction            call.Direction
	extension, owner     string
	seconds              *int32
	live                 bool
}

func (l portalLine) says(results ...string) bool { return slices.Contains(results, l.result) }

func (l portalLine) connected() bool { return l.says("callconnected", "accepted", "callaccepted") }

func (l portalLine) turnedAway() bool {
	return l.says("busy", "rejected", "declined", "reply", "blocked", "ipphoneoffline", "callfailed", "callfailure", "internalerror",
		"wrongnumber", "restrictednumber", "notallowed", "internationaldisabled", "internationalrestricted", "nocallingcredit")
}

func readPortalLine(c *calllog.Cells) (portalLine, error) {
	l := portalLine{
		Cells: c, kind: calllog.Letters(c.Text("Type")), action: calllog.Letters(c.Text("Action")), result: calllog.Letters(c.Text("Action Result")),
		direction: calllog.Cell(c, "Direction", portalDirection),
	}
	l.extension, l.owner, _ = strings.Cut(plainDashes.Replace(c.Text("Extension")), " - ")
	if l.live = l.says("inprogress") || calllog.Letters(c.Text("Duration")) == "inprogress"; !l.live {
		l.seconds = c.Seconds("Duration")
	}
	switch {
	case c.Err != nil:
		return l, c.Err
	case l.direction == "":
		return l, errors.New("the Direction is empty: fill it in, or delete the line if it is not a call")
	case !slices.Contains([]string{"", "voice", "fax"}, l.kind):
		return l, fmt.Errorf("the Type %s is not known: use Voice, Fax, or nothing for a leg", calllog.Quote(c.Text("Type")))
	}
	return l, nil
}

func portalRows(t *calllog.Table, yield func(calllog.Row) error) error {
	halves, err := findRingBacks(t)
	if err != nil {
		return err
	}
	notCalls, err := eachSession(t, func(s portalSession) error {
		if halves[s.Line] {
			t.NotCalls++
			return nil
		}
		t.CompleteCallers(&s.Row)
		return yield(s.Row)
	})
	t.NotCalls += notCalls
	return err
}

// eachSession visits each call with the legs below it, and counts those that are no calls.
func eachSession(t *calllog.Table, visit func(portalSession) error) (notCalls int, err error) {
	var lines []portalLine
	met := metSessions{}
	finish := func() error {
		if len(lines) == 0 {
			return nil
		}
		head, s := lines[0], portalSession{lines: lines}
		if lines = nil; head.kind == "fax" || head.direction == call.Outbound && phone.IsFeatureCode(head.Text("To")) {
			notCalls++
			return nil
		}
		var err error
		if s.Row, err = portalCall(resummarise(head, s.lines[1:]), s.lines[1:], t.Options); err != nil {
			return calllog.AtLine(head.Line(), err)
		}
		s.Repeat = met.repeats(s)
		return visit(s)
	}
	err = t.Each(func(c *calllog.Cells) error {
		line, err := readPortalLine(c)
		switch {
		case err != nil:
		case line.kind != "":
			err = finish()
		case len(lines) == 0:
			err = errors.New("the line has no Type, so it is a leg, but no call is above it: download the log again, and do not sort it")
		}
		lines = append(lines, line)
		return err
	})
	if err == nil {
		err = finish()
	}
	return notCalls, err
}

func portalCall(head portalLine, legs []portalLine, opts calllog.Options) (calllog.Row, error) {
	c := head.Cells
	address := func(text string) (string, error) {
		if northAmerican.MatchString(text) {
			text = "+1" + text
		}
		return opts.ParsePhone(text)
	}
	row := calllog.Row{
		Line: head.Line(), Direction: head.direction, From: calllog.Cell(c, "From", address), To: calllog.Cell(c, "To", address),
		State: call.StateEnded, Extension: head.extension, TotalS: head.seconds, Settled: true, Recovered: true,
	}
	if c.Err != nil {
		return calllog.Row{}, c.Err
	}
	var err error
	if row.StartedAt, err = opts.ParseTime(c.Text("Date") + " " + c.Text("Time")); err != nil {
		return calllog.Row{}, fmt.Errorf("the Date and Time %w", err)
	}
	far := row.From
	if head.direction == call.Outbound {
		far = row.To
	}
	if len(far) <= phone.LongestExtension && calllog.IsDialled(far) {
		row.Direction = call.Internal
	}
	switch {
	case head.live:
		row.State = call.StateTalking
	case head.direction == call.Outbound:
		judgeOutgoing(&row, head)
	default:
		judgeIncoming(&row, head, legs)
	}
	if row.Outcome != call.Answered && row.Outcome != call.Unknown {
		row.TalkS = call.Seconds(0)
	}
	return row, nil
}

func judgeOutgoing(row *calllog.Row, head portalLine) {
	row.Agent, row.Outcome = cmp.Or(head.owner, head.extension), call.Unknown
	switch {
	case head.connected():
		row.Outcome, row.Inferred = call.Answered, true // Whatever picked up may be a machine.
	case head.turnedAway(), head.says("noanswer", "missed", "hangup", "stopped", "abandoned"):
		row.Outcome = call.Missed
	}
}

// judgeIncoming takes only an outgoing leg, which is a phone being rung, as proof
// of an answer. The call's own "Accepted" is also what a menu gives.
func judgeIncoming(row *calllog.Row, head portalLine, legs []portalLine) {
	// Legs are listed in no known order, so the longest conversation names who took the call.
	var taken *portalLine
	for i, l := range legs {
		if l.direction == call.Outbound && l.connected() && (taken == nil || l.seconds != nil && (taken.seconds == nil || *l.seconds > *taken.seconds)) {
			taken = &legs[i]
		}
	}
	anySays := func(results ...string) bool {
		return head.says(results...) || slices.ContainsFunc(legs, func(l portalLine) bool { return l.says(results...) })
	}
	missed := head.says("missed", "noanswer", "abandoned", "answerednotaccepted") // The log's own verdict stands.
	switch {
	case taken != nil && !missed:
		// A forwarding number may be answered by its own mailbox.
		row.Outcome, row.Inferred = call.Answered, taken.action == "findme" || taken.action == "followme"
		row.Agent, row.TalkS = cmp.Or(taken.owner, taken.extension), taken.seconds
	case anySays("voicemail", "senttovoicemail"):
		row.Outcome = call.Voicemail
	case anySays("answeredelsewhere") && !missed:
		row.Outcome, row.Inferred = call.Answered, true
	case anySays("abandoned"), head.says("hangup"):
		row.Outcome = call.Abandoned
	case missed, anySays("missed", "noanswer"), head.turnedAway():
		row.Outcome, row.Blocked = call.Missed, head.says("blocked")
	default:
		row.Outcome = call.Unknown
	}
}
