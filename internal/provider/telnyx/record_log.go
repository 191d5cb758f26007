package telnyx

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/internal/provider"
)

// Each call's log costs a request, so a long backfill makes do with detail records.
const logReach = 7 * 24 * time.Hour

// callLog lists the events of Call Control calls, whether or not they were delivered.
var callLog = list{
	path:     "/v2/call_events",
	filter:   url.Values{"filter[type]": {"webhook"}},
	pageSize: 250,
	limit:    perMinute("call_events", cautiousRate),
	record:   loggedRecord,
}

// WantsDetail implements provider.Detailer. Most unanswered outcomes rest on an
// event that did not come: one lost recording makes a voicemail look missed.
func (a *account) WantsDetail(c call.Call, now time.Time) bool {
	if age := now.Sub(c.EndedAt); age < logLag || age > logReach || isControlID(c.ProviderCallID) {
		return false
	}
	switch {
	case c.Recovered, c.Outcome == call.Unknown, c.WaitS == nil:
		return true
	case c.Direction != call.Inbound:
		return false
	}
	return c.Outcome != call.Answered || c.Inferred
}

// isControlID tells a TeXML call's id, such as "v3:…", from a session's. The log is kept by session, and refuses any other id.
func isControlID(id string) bool { return strings.Contains(id, ":") }

// Detail implements provider.Detailer.
func (a *account) Detail(ctx context.Context, c call.Call) ([]provider.Record, error) {
	if isControlID(c.ProviderCallID) {
		return nil, nil
	}
	// Telnyx ignores a filter that it does not know and lists other calls, so each row is checked.
	ofCall := callLog
	ofCall.record = func(row json.RawMessage) (provider.Record, loose, bool) {
		r, connection, wanted := loggedRecord(row)
		label, _ := labelOf(loggedEvent(row))
		return r, connection, wanted && string(label.Payload.Session) == c.ProviderCallID
	}
	var n newestRecords
	n.note(a.read(ctx, ofCall, url.Values{"filter[application_session_id]": {c.ProviderCallID}}, newestPages, n.keep))
	return n.records, n.failed
}

func loggedRecord(row json.RawMessage) (provider.Record, loose, bool) {
	label, ofACall := labelOf(loggedEvent(row))
	return provider.Record{Kind: kindLogged, Key: string(label.ID), Body: row}, label.Payload.Connection, ofACall
}

func loggedFacts(row []byte) ([]call.Fact, error) {
	event := loggedEvent(row)
	if event == nil {
		return nil, errors.New("it is a row of the call log with no event in it")
	}
	return eventFacts(event)
}

// logged is an event with its payload left as it came.
type logged struct {
	ID         loose           `json:"id,omitempty"`
	Type       loose           `json:"event_type"`
	OccurredAt loose           `json:"occurred_at"`
	Payload    json.RawMessage `json:"payload"`
}

// loggedEvent returns a row's event in the form of a webhook's data, or nil.
// Telnyx's guide and its live API put the event in different places.
func loggedEvent(row json.RawMessage) json.RawMessage {
	var r struct {
		Type       loose  `json:"type"`
		Name       loose  `json:"name"`
		Timestamp  loose  `json:"event_timestamp"`
		OccurredAt loose  `json:"occurred_at"`
		Payload    logged `json:"payload"`
		Metadata   struct {
			Event logged `json:"event"`
		} `json:"metadata"`
	}
	_ = json.Unmarshal(row, &r) // A field of another shape is left empty, and the rest are still read.
	e := r.Metadata.Event
	if e.Payload == nil {
		e = r.Payload
	}
	at, dated := recordTime(cmp.Or(e.OccurredAt, r.OccurredAt, r.Timestamp))
	if r.Type == "command" || e.Payload == nil || !dated {
		return nil
	}
	e.Type, e.OccurredAt = cmp.Or(e.Type, r.Name), loose(at.Format(time.RFC3339Nano))
	event, _ := json.Marshal(e) // It was just decoded.
	return event
}
