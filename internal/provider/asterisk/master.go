package asterisk

import (
	"fmt"
	"maps"
	"slices"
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

func (r *record) isNoCall() bool {
	return slices.Contains(notCallApps, r.app) || r.isFeatureCode()
}

// isFeatureCode reports whether a desk dialled one. A patient who presses such keys in a menu, or is transferred to a mailbox's *101, has still called.
func (r *record) isFeatureCode() bool {
	s := start{endpoint: endpointOf(r.channel), context: r.context, from: r.src}
	return phone.IsFeatureCode(r.dst) && (isExtension(s.endpoint) || s.direction(nil) != call.Inbound)
}

func (m *masterReader) readCall(records []*record, all legs) error {
	// A phone that was picked up by a colleague has a record that begins in the same second as the caller's.
	first, lines := records[max(0, slices.IndexFunc(records, (*record).isFirst))], len(records)
	// A patient whom a desk rang, and then handed to a colleague, goes on in records of their own.
	end := slices.MaxFunc(records, func(a, b *record) int { return a.end.Compare(b.end) }).end
	records = slices.DeleteFunc(slices.Clone(records), func(r *record) bool { return r.channel != first.channel && r.peer != first.channel })
	stages := all.stagesOf(records, first.start, 0)
	if first.isNoCall() || records[len(records)-1].app == "receivefax" {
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
	row.Direction = start{endpointOf(first.channel), first.context, row.From, row.To}.direction(func(number string) bool {
		return m.Sites != nil && m.Sites.SiteOf(call.Place{Kind: call.PlaceNumber, Value: number}, first.start) != call.Unassigned
	})
	stages = placeRow(&row, append([]*record{first}, records...), stages)
	if last := &stages[len(stages)-1]; row.Direction == call.Outbound && last.Outcome == call.Answered {
		last.End = end
	}
	return m.finish(row, first, stages)
}

// placeRow notes whose extension a row is, given its direction and its records. It returns the stages to go with that direction.
func placeRow(row *calllog.Row, records []*record, stages []call.Stage) []call.Stage {
	switch {
	case row.Direction == call.Outbound:
		stages, row.Extension = outboundStages(records), endpointOf(records[0].channel)
	case row.Direction == call.Internal:
		// A transfer overwrites what the desk dialled with its own number.
		if row.Extension = endpointOf(records[0].channel); row.To == row.From && records[0].peer != "" {
			row.To = endpointOf(records[0].peer)
		}
	case isExtension(row.To):
		row.Extension = row.To
	case !calllog.IsDialled(row.To):
		row.To = "" // A step of the dialplan, such as s.
	}
	return stages
}

func (m *masterReader) finish(row calllog.Row, first *record, stages []call.Stage) error {
	start, offset, err := m.startOf(first)
	if err != nil {
		return err
	}
	row.StartedAt = start
	finishRow(&row, stages, offset)
	m.CompleteCallers(&row)
	return m.yield(row)
}

// finishRow takes stages whose times are that far ahead of UTC.
func finishRow(row *calllog.Row, stages []call.Stage, offset time.Duration) {
	for i := range stages {
		stages[i].Rough = true
		for _, t := range []*time.Time{&stages[i].Start, &stages[i].End} {
			if !t.IsZero() {
				*t = t.Add(-offset)
			}
		}
	}
	if setStages(row, stages); row.Direction != call.Inbound && row.Extension != "" {
		row.MarkOutbound(row.Extension)
		row.Inferred = row.Inferred && row.Direction == call.Outbound
	}
}

// readStrayLegs reads legs whose call is in another file. They are of use only if they name it, and tell who picked up.
func (m *masterReader) readStrayLegs(records []*record, all legs) error {
	var stages []call.Stage
	for _, name := range slices.Sorted(maps.Keys(all)) {
		for _, s := range all.stagesOf(all[name], time.Time{}, 1) {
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
