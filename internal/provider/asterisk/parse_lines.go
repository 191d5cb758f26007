package asterisk

import (
	"errors"
	"slices"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/provider/asterisk/batch"
	"callvault/internal/provider/calllog"
	"callvault/internal/provider/imported"
)

var (
	errDamagedLine = errors.New("it is damaged")
	errNoLinkedID  = errors.New("it does not name its call; set loguniqueid = yes and newcdrcolumns = yes under [csv] in cdr.conf")
)

// lineFacts reads one line of a log as a row of its own. The fold sums the stages of all of a call's rows.
func lineFacts(item batch.Item, space string) ([]call.Fact, error) {
	read := queueLineRow
	if item.Kind == batch.CDR {
		read = recordRow
	}
	row, notACall, err := read(item)
	var facts []call.Fact
	if notACall != "" {
		facts = append(facts, call.Fact{Call: notACall, Kind: call.NotACall})
	}
	if len(row.Stages) > 0 {
		stored := imported.RowOf(row)
		stored.Provider = space
		facts = append(facts, stored.Fact())
	}
	return facts, err
}

func queueLineRow(item batch.Item) (row calllog.Row, _ string, err error) {
	cells := strings.Split(item.Line, "|")
	e, err := readQueueEvent(func(column string) string {
		if i := slices.Index(queueColumns, column); i >= 0 && i < len(cells) {
			return cells[i]
		}
		return ""
	})
	if err != nil {
		return row, "", errDamagedLine
	}
	if e.id == "" {
		return row, "", nil
	}
	// Events and Master.csv know a member by their extension, and the queue by a name.
	if e.number = phone.Address(e.number); !isExtension(e.agent) {
		e.agent = ""
	}
	row = queueRow([]queueEvent{e})
	row.Settled = false // The caller may go on to another queue, a phone or a mailbox.
	return row, "", nil
}

// recordRow reads a line of Master.csv. Only those of a call's first channel close it, since they are written when that hangs up.
func recordRow(item batch.Item) (row calllog.Row, notACall string, err error) {
	r, err := parseRecord(splitRecord(item.Line), calllog.Options{})
	switch {
	case err != nil:
		return row, "", errDamagedLine
	case !r.linked || birthOf(r.id).IsZero():
		return row, "", errNoLinkedID
	}
	offset := logOffset(r, item)
	row = calllog.Row{ProviderCallID: r.id, StartedAt: birthOf(r.id), From: phone.Address(r.src), To: phone.Address(r.dst), Direction: call.Inbound}
	var stages []call.Stage
	switch {
	case r.isFirst() && r.isNoCall():
		return calllog.Row{}, r.id, nil
	case r.isFirst():
		stages = r.ownStages(&row, r.born.Add(offset))
	case r.app == "appdial", r.app == "appqueue":
		return calllog.Row{}, "", nil
	default:
		if r.app == "queue" {
			notACall = r.uniqueID // queue_log knows the caller by this channel.
		}
		stages, row.From, row.To = r.legStages(), "", ""
	}
	finishRow(&row, stages, offset)
	row.Settled = r.isFirst()
	return row, notACall, nil
}

// logOffset is how far a record's times are ahead of UTC. They are in UTC or in the relay's zone, and begin no earlier than the channel's id.
func logOffset(r *record, item batch.Item) time.Duration {
	local := item.Offset
	if zone, err := time.LoadLocation(item.Zone); err == nil && item.Zone != "" {
		_, local = r.born.In(zone).Zone() // The clocks may have changed before the line was read.
	}
	ahead := r.start.Sub(r.born) + slack
	for _, seconds := range []int{max(local, 0), min(local, 0)} {
		if offset := time.Duration(seconds) * time.Second; offset <= ahead && ahead-offset < longestCall {
			return offset
		}
	}
	const step = 15 * time.Minute // of any other zone
	return (ahead + 24*time.Hour).Truncate(step) - 24*time.Hour
}

// ownStages reads one record of the caller's own channel, without the others.
func (r *record) ownStages(row *calllog.Row, began time.Time) []call.Stage {
	s := start{endpoint: endpointOf(r.channel), context: r.context, from: row.From, to: row.To}
	// A transfer leaves a patient's record in a desk's context, with whatever the desk dialled.
	if deskContext.MatchString(s.context) && (r.start.Sub(began) > slack || !strings.Contains(r.data, r.dst)) {
		s.context = ""
	}
	if isExtension(s.endpoint) && isExtension(s.to) && r.start.Sub(began) <= slack {
		s.from = s.endpoint
	}
	row.Direction = s.direction(nil)
	stages := legs(nil).stagesOf([]*record{r}, began, 0)
	if r.reachedPeer() && strings.HasSuffix(r.peer, ";1") {
		// Only the far half of a Local channel knows what picked up, and it has records of its own.
		stages = []call.Stage{{Outcome: call.Unknown, End: r.start, Queue: r.queue()}, {Outcome: call.Menu, End: r.end}}
	}
	return placeRow(row, []*record{r}, stages)
}

// legStages reads a record of any other channel. Its phones stop ringing when the caller's do, whoever gives up, so that says nothing.
func (r *record) legStages() []call.Stage {
	if r.reachedPeer() && strings.HasSuffix(r.peer, ";1") {
		return nil
	}
	stages := legs(nil).stagesOf([]*record{r}, time.Time{}, 1)
	if r.app != "queue" && !slices.ContainsFunc(stages, isPickedUp) {
		return nil
	}
	return stages
}
