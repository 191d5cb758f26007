package twiliosim

import (
	"net/http"
	"time"

	"callvault/internal/sim"
)

type recordingResource struct {
	SID        string `json:"sid"`
	AccountSID string `json:"account_sid"`
	CallSID    string `json:"call_sid"`
	Created    string `json:"date_created"`
	Start      string `json:"start_time"`
	Duration   string `json:"duration"`
	Source     string `json:"source"`
	Status     string `json:"status"`
	Channels   int    `json:"channels"`
}

func (c *Carrier) listRecordings(w http.ResponseWriter, r *http.Request) {
	at := c.recorded()
	page, e, err := c.pageOfRecordings(r, at)
	e.Recordings = sim.Render(page, func(of *sim.Call) recordingResource {
		start := rfc2822(messageStart(of))
		recording := recordingResource{
			SID: sid("RE", of.ID), AccountSID: accountSID, CallSID: of.ID, Created: start, Start: start,
			Duration: seconds(messageLength(of)), Source: "RecordVerb", Status: "completed", Channels: 1,
		}
		if at.Before(of.End().Add(processing)) {
			recording.Duration, recording.Status = "-1", "processing"
		}
		return recording
	})
	e.reply(w, err)
}

func (c *Carrier) pageOfRecordings(r *http.Request, at time.Time) ([]*sim.Call, envelope, error) {
	created, err := c.options.readSpan(r.URL.Query(), "DateCreated")
	if err != nil {
		return nil, envelope{}, err
	}
	callSID := r.URL.Query().Get("CallSid")

	c.mu.Lock()
	defer c.mu.Unlock()
	begun := c.index.messages[:sim.FirstAfter(c.index.messages, at, messageStart)]
	return listing[*sim.Call]{
		items:     begun[sim.FirstAfter(begun, created.from.Add(-time.Nanosecond), messageStart):],
		backwards: !c.options.OldestFirst,
		id:        func(of *sim.Call) string { return sid("RE", of.ID) },
		match: func(of *sim.Call) bool {
			return created.holds(messageStart(of)) && (callSID == "" || callSID == of.ID) && c.options.Mailbox.Keeps(*of, at)
		},
	}.page(c.options, r)
}
