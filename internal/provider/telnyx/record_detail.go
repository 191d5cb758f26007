package telnyx

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/url"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/internal/provider"
)

// detailLists hold a row for each finished leg. A leg may be in either or both.
var detailLists = []list{detailList(kindTrunking), detailList(kindControl)}

func detailList(kind string) list {
	return list{
		path:     "/v2/detail_records",
		filter:   url.Values{"filter[record_type]": {kind}},
		pageSize: 50,
		limit:    perMinute("detail_records", 30),
		record: func(body json.RawMessage) (provider.Record, loose, bool) {
			var row detailRow
			_ = json.Unmarshal(body, &row) // One that cannot be read is kept all the same, and fails in plain view.
			return provider.Record{Kind: kind, Body: body, Alias: texmlAlias(kind, row.Control)}, row.Connection, true
		},
	}
}

// detailRow has no published schema.
type detailRow struct {
	ID           loose `json:"id"`
	Session      loose `json:"telnyx_session_id"`
	Control      loose `json:"call_control_id"`
	Leg          loose `json:"telnyx_leg_id"`
	Connection   loose `json:"connection_id"`
	Direction    loose `json:"direction"`
	CLI          loose `json:"cli"`
	CLD          loose `json:"cld"`
	CallerNumber loose `json:"caller_number"`
	DestNumber   loose `json:"dest_number"`
	StartedAt    loose `json:"started_at"`
	AnsweredAt   loose `json:"answered_at"`
	FinishedAt   loose `json:"finished_at"`
	Connected    loose `json:"connected"`
	Cause        loose `json:"hangup_cause"`
}

// detailFacts reads one row. It proves that a leg began and ended, and why if
// nothing picked up. What did pick up may have been a menu.
func detailFacts(kind string, body []byte) ([]call.Fact, error) {
	var row detailRow
	if json.Unmarshal(body, &row) != nil || row.Session == "" {
		return nil, errors.New("it is a detail record with no telnyx_session_id")
	}
	return row.facts(kind)
}

func (row detailRow) facts(kind string) ([]call.Fact, error) {
	started, ok := recordTime(row.StartedAt)
	if !ok {
		return nil, errors.New("it is a detail record whose started_at is not a time")
	}
	answered, _ := recordTime(row.AnsweredAt)
	finished, settled := recordTime(row.FinishedAt)
	connected := !answered.IsZero() || row.Connected == "1" || row.Connected == "true"
	var cause call.Cause
	if !connected {
		cause = hangupCause(string(row.Cause))
	}
	// Telnyx adds rows of no length to calls that go on, so one without a cause must not end its call.
	if !connected && cause == "" && finished.Equal(started) {
		return nil, nil
	}

	leg := call.Fact{
		Call: string(row.Session), Record: kind + ":" + string(cmp.Or(row.ID, row.Leg, row.Direction+row.StartedAt)), Settled: settled,
		From: callerAddress(string(cmp.Or(row.CLI, row.CallerNumber))), To: address(string(cmp.Or(row.CLD, row.DestNumber))),
	}
	var facts []call.Fact
	add := func(kind call.Kind, at time.Time) {
		leg.Kind, leg.At = kind, at
		facts = append(facts, leg)
	}
	switch strings.ToLower(string(row.Direction)) {
	case "inbound", "incoming":
		leg.Role, leg.Direction = call.Caller, call.Inbound
		add(call.Began, started)
		if cause == call.CutOff || cause == call.RangOut {
			add(call.Ringing, started)
		}
	case "outbound", "outgoing":
		// As with webhooks, this is a phone rung for a caller if the session has one, and a call out if not.
		leg.Role, leg.Direction, leg.Leg = call.Phone, directionTo(leg.To), string(cmp.Or(row.Leg, row.ID, row.StartedAt))
		add(call.Ringing, started)
		if connected {
			add(call.Accepted, answered)
		}
	default:
		return nil, errors.New("it is a detail record that is neither inbound nor outbound")
	}
	if settled {
		leg.Cause = cause
		add(call.Ended, finished)
	}
	return facts, nil
}

// recordTime reads a time from the API, which is in UTC where it names no zone.
func recordTime(text loose) (time.Time, bool) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05"} {
		if t, err := time.Parse(layout, strings.Replace(string(text), " ", "T", 1)); err == nil {
			return t.UTC(), true
		}
	}
	return time.Time{}, false
}
