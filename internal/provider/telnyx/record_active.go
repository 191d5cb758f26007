package telnyx

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"callvault/internal/call"
	"callvault/internal/provider"
	"callvault/internal/provider/rest"
)

var activeLimit = perMinute("active_calls", cautiousRate)

// activeCall is all that a row of active calls tells: it has no numbers and no
// direction. In place of the row's ticking duration it has the start that follows from it.
type activeCall struct {
	Session string    `json:"call_session_id"`
	Control string    `json:"call_control_id,omitempty"`
	BegunBy time.Time `json:"begun_by"`
}

// A start worked out from a duration wobbles, so it is rounded up to this.
const startStep = 5 * time.Second

// readActive adds the calls in progress, which Telnyx lists only by connection.
func (a *account) readActive(ctx context.Context, n *newestRecords) {
	for _, connection := range a.connections {
		query := url.Values{"page[limit]": {"250"}}
		for range newestPages {
			p, err := a.get(ctx, "/v2/connections/"+connection+"/active_calls", query, activeLimit)
			if rest.Status(err) == http.StatusUnprocessableEntity {
				break // Telnyx keeps no such list for this kind of connection. The other lists still serve.
			}
			n.note(err)
			for _, row := range p.Data {
				n.records = append(n.records, activeRecord(row, a.client.Now()))
			}
			if len(p.Data) == 0 || p.Meta.Cursors.After == "" {
				break
			}
			query.Set("page[after]", p.Meta.Cursors.After)
		}
	}
}

func activeRecord(row json.RawMessage, now time.Time) provider.Record {
	var active struct {
		Session  loose `json:"call_session_id"`
		Control  loose `json:"call_control_id"`
		Duration loose `json:"call_duration"`
	}
	_ = json.Unmarshal(row, &active) // Parse refuses a record that names no call.
	seconds, _ := strconv.ParseUint(string(active.Duration), 10, 20)
	began := now.Add(-time.Duration(seconds) * time.Second)
	body, _ := json.Marshal(activeCall{string(active.Session), string(active.Control), began.Add(startStep - 1).Truncate(startStep).UTC()})
	return provider.Record{Kind: kindActive, Body: body, Alias: texmlAlias(kindActive, active.Control)}
}

func activeFacts(body []byte) ([]call.Fact, error) {
	var active activeCall
	if json.Unmarshal(body, &active) != nil || active.Session == "" {
		return nil, errors.New("it is an active call with no call_session_id")
	}
	return []call.Fact{{Call: active.Session, Kind: call.Began, Role: call.Caller, At: active.BegunBy, Guessed: true, Record: kindActive}}, nil
}
