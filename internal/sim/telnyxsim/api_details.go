package telnyxsim

import (
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

const detailPage = 50

var detailFields = []string{"record_type", "started_at", "answered_at", "finished_at", "telnyx_session_id", "connection_id"}

type detailRow struct {
	RecordType      string          `json:"record_type"`
	ID              string          `json:"id"`
	TelnyxSessionID string          `json:"telnyx_session_id"`
	TelnyxLegID     string          `json:"telnyx_leg_id,omitempty"`
	CallControlID   string          `json:"call_control_id,omitempty"`
	ConnectionID    string          `json:"connection_id"`
	Direction       string          `json:"direction"`
	LegDirection    string          `json:"leg_direction"`
	CLI             string          `json:"cli"`
	CLD             string          `json:"cld"`
	StartedAt       string          `json:"started_at"`
	AnsweredAt      json.RawMessage `json:"answered_at,omitempty"`
	FinishedAt      string          `json:"finished_at"`
	CallSec         int             `json:"call_sec"`
	BilledSec       int             `json:"billed_sec"`
	Attempted       json.RawMessage `json:"attempted"`
	Connected       json.RawMessage `json:"connected"`
	Completed       json.RawMessage `json:"completed"`
	HangupCause     string          `json:"hangup_cause"`
	Cost            string          `json:"cost"`
}

func (c *Carrier) detailRecords(w http.ResponseWriter, r *http.Request, now time.Time) {
	q := r.URL.Query()
	kind := q.Get("filter[record_type]")
	started, okStarted := spanOf(q, "started_at")
	answered, okAnswered := spanOf(q, "answered_at")
	finished, okFinished := spanOf(q, "finished_at")
	wrongField := hasWrongField(q)
	if kind == "" || !okStarted || !okAnswered || !okFinished || wrongField && !c.options.WrongFieldIsEmpty {
		refuse(w, http.StatusBadRequest)
		return
	}

	lag, listed := c.options.DetailLag, kind == "sip-trunking"
	if kind == "call-control" {
		lag, listed = 2*lag, !c.options.Trunk
	}
	var legs []*leg
	if listed && !wrongField {
		session, connection := q.Get("filter[telnyx_session_id]"), q.Get("filter[connection_id]")
		from := slices.MaxFunc([]time.Time{started.from, answered.from, finished.from}, time.Time.Compare)
		to := slices.MinFunc([]time.Time{started.to, answered.to, finished.to, now}, time.Time.Compare)
		for _, s := range c.during(from, to) {
			for _, l := range c.billed(s) {
				if !l.ended.Add(lag).After(now) && matches(session, l.session) && matches(connection, s.connection()) &&
					started.holds(l.began.Truncate(time.Second)) && answered.holds(l.answered.Truncate(time.Second)) &&
					finished.holds(l.ended.Truncate(time.Second)) {
					legs = append(legs, l)
				}
			}
		}
	}
	slices.SortStableFunc(legs, func(a, b *leg) int { return a.began.Compare(b.began) })
	slices.Reverse(legs)
	replyPage(w, q, detailPage, legs, func(l *leg) detailRow { return c.detailRow(l, kind) })
}

func hasWrongField(q url.Values) bool {
	for name := range q {
		if filter, ok := strings.CutPrefix(name, "filter["); ok {
			if field, _, _ := strings.Cut(filter, "]"); !slices.Contains(detailFields, field) {
				return true
			}
		}
	}
	return false
}

// billed returns the legs that have rows.
func (c *Carrier) billed(s *playedCall) []*leg {
	if !c.options.EmptyRows || s.Outbound {
		return s.legs
	}
	empty := *s.legs[0]
	empty.id, empty.answered, empty.cause = "0"+empty.id[:len(empty.id)-1], time.Time{}, "normal_clearing"
	// What is known of such rows is only that they have no seconds, so some end at once and some with the call.
	if s.Start.Unix()%2 == 0 {
		empty.ended = empty.began
	}
	return append(slices.Clip(s.legs), &empty)
}

func (c *Carrier) detailRow(l *leg, kind string) detailRow {
	connected := !l.answered.IsZero()
	row := detailRow{
		RecordType: kind, ID: l.id, TelnyxSessionID: l.session, CallControlID: l.controlID(), ConnectionID: l.call.connection(),
		Direction: "outbound", LegDirection: "inbound", CLI: l.from, CLD: l.to,
		StartedAt: wholeSeconds(l.began), FinishedAt: wholeSeconds(l.ended),
		Attempted: c.flag(true), Connected: c.flag(connected), Completed: c.flag(connected),
		HangupCause: strings.ToUpper(l.cause), Cost: "0.0",
	}
	if l.incoming {
		row.Direction, row.LegDirection = row.LegDirection, row.Direction
	}
	if l.cause == "timeout" {
		row.HangupCause = "NO_ANSWER"
	}
	if c.options.OtherLegIDs {
		row.ID = uuid(l.id, "billed")
	}
	if kind == "call-control" {
		row.ID, row.TelnyxLegID, row.CallControlID = uuid(l.id, kind), row.ID, ""
	}
	switch {
	case connected:
		row.AnsweredAt, row.CallSec = json.RawMessage(strconv.Quote(wholeSeconds(l.answered))), seconds(l.ended.Sub(l.answered))
		row.BilledSec, row.Cost = (row.CallSec+59)/60*60, "0.0035"
	case !c.options.LooseRows:
		row.AnsweredAt = json.RawMessage("null")
	}
	return row
}

func (c *Carrier) flag(set bool) json.RawMessage {
	switch {
	case c.options.LooseRows:
		return json.RawMessage(strconv.FormatBool(set))
	case set:
		return json.RawMessage("1")
	}
	return json.RawMessage("0")
}
