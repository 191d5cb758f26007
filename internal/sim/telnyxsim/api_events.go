package telnyxsim

import (
	"net/http"
	"slices"
	"strings"
	"time"
)

type eventRow struct {
	RecordType     string `json:"record_type"`
	Type           string `json:"type"`
	Name           string `json:"name"`
	CallLegID      string `json:"call_leg_id,omitempty"`
	CallSessionID  string `json:"call_session_id,omitempty"`
	EventTimestamp string `json:"event_timestamp,omitempty"`
	Metadata       struct {
		Event data `json:"event"`
	} `json:"metadata,omitzero"`

	// The other shape, which has no event id.
	LegID                string `json:"leg_id,omitempty"`
	ApplicationSessionID string `json:"application_session_id,omitempty"`
	OccurredAt           string `json:"occurred_at,omitempty"`
	Payload              struct {
		Payload payload `json:"payload"`
	} `json:"payload,omitzero"`
}

// callEvents knows no filter[call_session_id], and like Telnyx does not say so.
func (c *Carrier) callEvents(w http.ResponseWriter, r *http.Request, now time.Time) {
	q := r.URL.Query()
	occurred, ok := spanOf(q, "occurred_at")
	if !ok || occurred.from != allTime.from && occurred.to != allTime.to {
		refuse(w, http.StatusBadRequest)
		return
	}
	session, legID, name := q.Get("filter[application_session_id]"), q.Get("filter[leg_id]"), q.Get("filter[name]")
	if strings.HasPrefix(session, "v3:") {
		refuse(w, http.StatusUnprocessableEntity) // A control id is not a session's UUID.
		return
	}
	if c.options.IgnoreSessionFilter {
		session = ""
	}

	var calls []*playedCall
	switch {
	case c.options.Trunk, !matches(q.Get("filter[type]"), "webhook"):
	case c.bySession[session] != nil:
		calls = append(calls, c.bySession[session])
	case legID != "":
		calls = c.calls
	case session == "":
		calls = c.during(now.Add(-24*time.Hour), now)
	}
	var found []*event
	for _, s := range calls {
		for i := range s.events {
			e := &s.events[i]
			if !e.at.Add(c.options.EventLag).After(now) && occurred.holds(e.at) &&
				matches(session, e.leg.session) && matches(legID, e.leg.id) && matches(name, e.kind) {
				found = append(found, e)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b *event) int { return a.at.Compare(b.at) })
	replyPage(w, q, largestPage, found, c.eventRow)
}

func (c *Carrier) eventRow(e *event) eventRow {
	row := eventRow{RecordType: "call_event", Type: "webhook", Name: e.kind}
	if c.options.EventsInPayload {
		row.LegID, row.ApplicationSessionID, row.OccurredAt = e.leg.id, e.leg.session, microseconds(e.at)
		row.Payload.Payload = e.payload()
	} else {
		row.CallLegID, row.CallSessionID, row.EventTimestamp = e.leg.id, e.leg.session, microseconds(e.at)
		row.Metadata.Event = e.data()
	}
	return row
}
