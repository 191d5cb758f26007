package twiliosim

import (
	"net/http"
	"slices"
	"time"

	"callvault/internal/sim"
)

type queueResource struct {
	SID         string `json:"sid"`
	Name        string `json:"friendly_name"`
	CurrentSize int    `json:"current_size"`
	MaxSize     int    `json:"max_size"`
	AverageWait int    `json:"average_wait_time"`
}

type memberResource struct {
	CallSID  string `json:"call_sid"`
	QueueSID string `json:"queue_sid"`
	Enqueued string `json:"date_enqueued"`
	Position int    `json:"position"`
	WaitTime int    `json:"wait_time"`
}

func queueSID(name string) string { return sid("QU", name) }

// queuesNow returns every queue, and the members of each by its SID. They show
// the present, whatever the lag.
func (c *Carrier) queuesNow() ([]queueResource, map[string][]memberResource) {
	now := c.options.Now()
	c.mu.Lock()
	defer c.mu.Unlock()
	var waiting []*sim.Call
	for _, r := range c.index.around(now, now) {
		if queued(r.of) && !now.Before(r.of.WaitStart()) && now.Before(r.of.WaitEnd()) {
			waiting = append(waiting, r.of)
		}
	}
	slices.SortStableFunc(waiting, func(a, b *sim.Call) int { return a.WaitStart().Compare(b.WaitStart()) })

	var queues []queueResource
	members := map[string][]memberResource{}
	for _, name := range c.index.queues {
		q := queueResource{SID: queueSID(name), Name: name, MaxSize: 1000}
		for _, caller := range waiting {
			if caller.Queue != name {
				continue
			}
			waited := int(now.Sub(caller.WaitStart()) / time.Second)
			q.CurrentSize++
			q.AverageWait += waited
			members[q.SID] = append(members[q.SID], memberResource{caller.ID, q.SID, rfc2822(caller.WaitStart()), q.CurrentSize, waited})
		}
		q.AverageWait /= max(q.CurrentSize, 1)
		queues = append(queues, q)
	}
	return queues, members
}

func (c *Carrier) listQueues(w http.ResponseWriter, r *http.Request) {
	queues, _ := c.queuesNow()
	page, e, err := listing[queueResource]{items: queues, id: func(q queueResource) string { return q.SID }}.page(c.options, r)
	e.Queues = page
	e.reply(w, err)
}

func (c *Carrier) listMembers(w http.ResponseWriter, r *http.Request) {
	queues, members := c.queuesNow()
	id := r.PathValue("sid")
	if !slices.ContainsFunc(queues, func(q queueResource) bool { return q.SID == id }) {
		notFound(w, r)
		return
	}
	page, e, err := listing[memberResource]{items: members[id], id: func(m memberResource) string { return m.CallSID }}.page(c.options, r)
	e.Members = page
	e.reply(w, err)
}
