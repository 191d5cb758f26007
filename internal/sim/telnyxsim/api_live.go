package telnyxsim

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"callvault/internal/sim"
)

type activeRow struct {
	RecordType    string  `json:"record_type"`
	CallControlID string  `json:"call_control_id"`
	CallLegID     string  `json:"call_leg_id"`
	CallSessionID string  `json:"call_session_id"`
	ClientState   *string `json:"client_state"`
	CallDuration  int     `json:"call_duration"`
}

type activePage struct {
	Data []activeRow `json:"data"`
	Meta struct {
		Cursors struct {
			After string `json:"after,omitempty"`
		} `json:"cursors"`
		Next string `json:"next,omitempty"`
	} `json:"meta"`
}

func (c *Carrier) activeCalls(w http.ResponseWriter, r *http.Request, now time.Time) {
	if r.PathValue("id") != cmp.Or(c.options.Connection, ConnectionID) {
		refuse(w, http.StatusNotFound)
		return
	}
	q := r.URL.Query()
	p := activePage{Data: []activeRow{}}
	for _, s := range c.during(now, now) {
		for _, l := range s.legs {
			if l.liveAt(now) && l.id > q.Get("page[after]") {
				p.Data = append(p.Data, activeRow{"call", l.controlID(), l.id, l.session, nil, seconds(now.Sub(l.began))})
			}
		}
	}
	slices.SortFunc(p.Data, func(a, b activeRow) int { return strings.Compare(a.CallLegID, b.CallLegID) })
	if limit := min(positive(q.Get("page[limit]"), usualPage), largestPage); len(p.Data) > limit {
		p.Data = p.Data[:limit]
		p.Meta.Cursors.After = p.Data[limit-1].CallLegID
		q.Set("page[after]", p.Meta.Cursors.After)
		p.Meta.Next = r.URL.Path + "?" + q.Encode()
	}
	sim.Reply(w, http.StatusOK, p)
}

type queueReply struct {
	Data struct {
		RecordType  string `json:"record_type"`
		Name        string `json:"name"`
		CurrentSize int    `json:"current_size"`
		MaxSize     int    `json:"max_size"`
	} `json:"data"`
}

type queuedRow struct {
	RecordType    string `json:"record_type"`
	CallControlID string `json:"call_control_id"`
	CallLegID     string `json:"call_leg_id"`
	CallSessionID string `json:"call_session_id"`
	ConnectionID  string `json:"connection_id"`
	From          string `json:"from"`
	To            string `json:"to"`
	EnqueuedAt    string `json:"enqueued_at"`
	QueueID       string `json:"queue_id"`
	QueuePosition int    `json:"queue_position"`
	WaitTimeSecs  int    `json:"wait_time_secs"`
	IsAlive       bool   `json:"is_alive"`
}

// queued lists a queue's callers in turn.
func (c *Carrier) queued(name string, now time.Time) []*playedCall {
	var waiting []*playedCall
	for _, s := range c.during(now, now) {
		joined := slices.ContainsFunc(s.events, func(e event) bool { return e.kind == "call.enqueued" && !e.at.After(now) })
		if joined && s.Queue == name && s.WaitEnd().After(now) {
			waiting = append(waiting, s)
		}
	}
	slices.SortStableFunc(waiting, func(a, b *playedCall) int { return a.WaitStart().Compare(b.WaitStart()) })
	return waiting
}

// Telnyx deletes an empty queue, so both of these answer 404 for one.

func (c *Carrier) queue(w http.ResponseWriter, r *http.Request, now time.Time) {
	var q queueReply
	q.Data.RecordType, q.Data.Name, q.Data.MaxSize = "queue", r.PathValue("name"), 100
	if q.Data.CurrentSize = len(c.queued(q.Data.Name, now)); q.Data.CurrentSize == 0 {
		refuse(w, http.StatusNotFound)
		return
	}
	sim.Reply(w, http.StatusOK, q)
}

func (c *Carrier) queueCalls(w http.ResponseWriter, r *http.Request, now time.Time) {
	waiting := c.queued(r.PathValue("name"), now)
	if len(waiting) == 0 {
		refuse(w, http.StatusNotFound)
		return
	}
	replyPage(w, r.URL.Query(), largestPage, waiting, func(s *playedCall) queuedRow {
		l := s.legs[0]
		return queuedRow{
			RecordType: "queue_call", CallControlID: l.controlID(), CallLegID: l.id, CallSessionID: l.session,
			ConnectionID: s.connection(), From: l.from, To: l.to, EnqueuedAt: microseconds(s.WaitStart()),
			QueueID: uuid("queue", s.Queue), QueuePosition: slices.Index(waiting, s) + 1,
			WaitTimeSecs: seconds(now.Sub(s.WaitStart())), IsAlive: true,
		}
	})
}
