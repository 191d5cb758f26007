package asterisk

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/provider/calllog"
)

var masterCSV = &calllog.Layout{
	Format: "asterisk-cdr", Title: "Asterisk call records", System: "Asterisk Master.csv", File: "Asterisk's Master.csv",
	Advice:  "From /var/log/asterisk/cdr-csv, as it is or gzipped. Import queue_log too, for the waits of callers who queued.",
	Columns: recordColumns, Cure: "copy the file again from the phone system", Date: "start", Result: "disposition",
	IsLine: isRecord, SkipsDamage: true, Mend: mendRecord, Read: readMaster,
}

// masterReader reads one Master.csv.
type masterReader struct {
	*calllog.Table
	yield  func(calllog.Row) error
	clock  calllog.Clock
	owners localOwners
	// offset is how far the log's clock was last seen to be ahead of UTC.
	offset      time.Duration
	offsetKnown bool
	// cutLine is the last line, if it alone lacks an id.
	cutLine int
}

func readMaster(t *calllog.Table, yield func(calllog.Row) error) error {
	m := &masterReader{Table: t, yield: yield, clock: t.Clock(), owners: localOwners{}}
	if err := m.survey(); err != nil {
		return err
	}
	calls := calllog.Grouping[*record]{
		Read: m.read, Gap: longestCall, At: func(r *record) time.Time { return r.start },
		Key: m.owners.keyOf,
	}
	return calls.Each(t, m.readGroup)
}

func (m *masterReader) read(c *calllog.Cells) (*record, error) {
	if c.Line() == m.cutLine {
		return nil, calllog.ErrDamaged
	}
	return readRecord(c, m.Options)
}

// survey learns what a single record cannot show.
func (m *masterReader) survey() error {
	var hadID bool
	var cut int
	err := m.Each(func(c *calllog.Cells) error {
		r, err := m.read(c)
		if cut = 0; err != nil {
			return err
		}
		if hadID && r.id == "" {
			cut = r.line
		}
		hadID = r.id != ""
		m.owners.note(r)
		if !m.offsetKnown {
			m.learnOffset(r)
		}
		return nil
	})
	m.cutLine = cut
	return err
}

// learnOffset compares a call's first time with its id, which is in UTC. The sample
// configuration logs in UTC and FreePBX in local time, and few who export a log know which.
func (m *masterReader) learnOffset(first *record) {
	ahead := first.start.Sub(first.born)
	if offset := ahead.Round(15 * time.Minute); first.id != "" && offset.Abs() <= 14*time.Hour && (ahead-offset).Abs() <= slack {
		m.offset, m.offsetKnown = offset, true
	}
}

// startOf gives when a call began, and how far its records' times are ahead of UTC.
func (m *masterReader) startOf(first *record) (start time.Time, offset time.Duration, err error) {
	m.learnOffset(first)
	born := birthOf(first.id)
	if late := first.start.Add(-m.offset).Sub(born); m.offsetKnown && late >= -slack && late < longestCall {
		if start = first.start.Add(-m.offset); born.Before(start) && late < time.Hour {
			start = born
		}
		return start, m.offset, nil
	}
	if start, err = m.clock.Parse(first.startText); err != nil {
		return start, 0, fmt.Errorf("start %w", err)
	}
	return start, first.start.Sub(start), nil
}

// readGroup reads the records of one id. Without ids they are those of one channel's name, which a restart gives out again.
func (m *masterReader) readGroup(records []*record) error {
	const longestRetry = time.Minute // of a queue, between two rounds of ringing
	slices.SortStableFunc(records, func(a, b *record) int { return a.start.Compare(b.start) })
	own, all := splitLegs(records)
	if len(own) == 0 {
		return m.readStrayLegs(records, all)
	}
	records = own
	for len(records) > 0 {
		n, end := 1, records[0].end
		for ; n < len(records) && (records[0].id != "" || records[n].src == records[0].src && records[n].start.Sub(end) <= longestRetry); n++ {
			end = latestOf(end, records[n].end)
		}
		if err := m.readCall(records[:n], all); err != nil {
			return calllog.AtLine(records[0].line, err)
		}
		records = records[n:]
	}
	return nil
}

// notCallApps take no call of their own: they send faxes, fetch messages, or pick up a call that has its own records.
var notCallApps = []string{"receivefax", "sendfax", "voicemailmain", "parkedcall", "pickup", "pickupchan", "chanspy", "appdial", "appqueue"}

func (m *masterReader) readCall(records []*record, all legs) error {
	first, lines := records[0], len(records)
	records = slices.DeleteFunc(slices.Clone(records), func(r *record) bool { return r.channel != first.channel && r.peer != first.channel })
	stages := all.stagesOf(records, first.start, 0)
	if slices.Contains(notCallApps, first.app) || records[len(records)-1].app == "receivefax" || phone.IsFeatureCode(first.dst) {
		m.NotCalls += lines
		return nil
	}
	row := calllog.Row{Line: first.line, ProviderCallID: first.id}
	var err error
	if row.From, err = m.ParsePhone(first.src); err != nil {
		return fmt.Errorf("src %w", err)
	}
	if row.To, err = m.ParsePhone(first.dst); err != nil {
		return fmt.Errorf("dst %w", err)
	}
	switch row.Direction = m.directionOf(first, row); {
	case row.Direction == call.Outbound:
		stages, row.Extension = outboundStages(records), endpointOf(first.channel)
	case row.Direction == call.Internal:
		row.Extension = endpointOf(first.channel)
	case isExtension(row.To):
		row.Extension = row.To
	case !calllog.IsDialled(row.To):
		row.To = "" // A step of the dialplan, such as s.
	}
	return m.finish(row, first, stages)
}

func (m *masterReader) finish(row calllog.Row, first *record, stages []call.Stage) error {
	start, offset, err := m.startOf(first)
	if err != nil {
		return err
	}
	row.StartedAt = start
	for i := range stages {
		stages[i].Rough = true
		for _, t := range []*time.Time{&stages[i].Start, &stages[i].End} {
			if !t.IsZero() {
				*t = t.Add(-offset)
			}
		}
	}
	if setStages(&row, stages); row.Direction == call.Outbound {
		row.MarkOutbound(row.Extension)
	}
	m.CompleteCallers(&row)
	return m.yield(row)
}

// readStrayLegs reads legs whose call is in another file. They are of use only if they name it, and tell who picked up.
func (m *masterReader) readStrayLegs(records []*record, all legs) error {
	var stages []call.Stage
	for _, name := range slices.Sorted(maps.Keys(all)) {
		for _, s := range all.stagesOf(all[name], time.Time{}, 1) {
			if s.Outcome == call.Voicemail {
				s.Agent = endpointOf(name) // The caller's record takes this channel for a person.
			}
			if isPickedUp(s) {
				stages = append(stages, s)
			}
		}
	}
	first := records[0]
	if !first.linked || len(stages) == 0 {
		m.NotCalls += len(records)
		return nil
	}
	from, _ := m.ParsePhone(first.src) // The call's own record will say if it cannot be read.
	row := calllog.Row{Line: first.line, ProviderCallID: first.id, From: from, Direction: call.Inbound}
	if isExtension(from) {
		row.Direction = call.Internal
	}
	return m.finish(row, first, stages)
}

var (
	trunkContext = regexp.MustCompile(`trunk|pstn|inbound|incoming|external|from-did|public`)
	deskContext  = regexp.MustCompile(`internal|outbound|outgoing`)
)

// directionOf goes by whose channel began the call, which Asterisk does not record. A desk's is named after its
// extension, or at least gives that as its number, or gives the practice's number to a stranger.
func (m *masterReader) directionOf(first *record, row calllog.Row) call.Direction {
	endpoint, outside := endpointOf(first.channel), len(row.To) > phone.LongestExtension && calllog.IsDialled(row.To)
	ours := func(number string) bool {
		return m.Sites != nil && m.Sites.SiteOf(call.Place{Kind: call.PlaceNumber, Value: number}, first.start) != call.Unassigned
	}
	switch {
	case trunkContext.MatchString(first.context), strings.Contains(strings.ToLower(endpoint), "trunk"):
		return call.Inbound
	case endpoint == first.src, isExtension(row.From):
	case outside && !ours(row.To) && (isExtension(endpoint) || ours(row.From) || deskContext.MatchString(first.context) && !phone.IsNumber(row.From)):
	default:
		return call.Inbound
	}
	if outside {
		return call.Outbound
	}
	return call.Internal
}
