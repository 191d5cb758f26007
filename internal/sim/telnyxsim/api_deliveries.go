package telnyxsim

import (
	"net/http"
	"slices"
	"strings"
	"time"
)

type deliveryRow struct {
	ID         string       `json:"id"`
	RecordType string       `json:"record_type"`
	Status     string       `json:"status"`
	StartedAt  string       `json:"started_at"`
	FinishedAt string       `json:"finished_at"`
	Attempts   []attemptRow `json:"attempts"`
	Webhook    data         `json:"webhook"`
}

type attemptRow struct {
	Status     string `json:"status"`
	StartedAt  string `json:"started_at"`
	FinishedAt string `json:"finished_at"`
	HTTP       struct {
		Request struct {
			URL string `json:"url"`
		} `json:"request"`
		Response struct {
			Status int `json:"status"`
		} `json:"response"`
	} `json:"http"`
}

func (c *Carrier) webhookDeliveries(w http.ResponseWriter, r *http.Request, now time.Time) {
	q := r.URL.Query()
	started, okStarted := spanOf(q, "started_at")
	finished, okFinished := spanOf(q, "finished_at")
	if !okStarted || !okFinished {
		refuse(w, http.StatusBadRequest)
		return
	}
	status, text := q.Get("filter[status][eq]"), q.Get("filter[webhook][contains]")
	kinds := strings.FieldsFunc(q.Get("filter[event_type]"), func(r rune) bool { return r == ',' })

	var found []*delivery
	end := c.loggedBy(started.to)
	for _, d := range c.log[min(c.loggedBy(started.from.Add(-1)), end):end] {
		age, l := now.Sub(d.last().at), d.event.leg
		shown := age >= c.options.DeliveryLag && (c.options.DeliveryRetention == 0 || age < c.options.DeliveryRetention)
		if shown && finished.holds(d.last().at) && matches(status, d.last().result()) &&
			(len(kinds) == 0 || slices.Contains(kinds, d.event.kind)) &&
			(matches(text, l.session) || text == l.id || text == l.call.connection()) {
			found = append(found, d)
		}
	}
	if !c.options.OldestFirst {
		slices.Reverse(found)
	}
	replyPage(w, q, largestPage, found, (*delivery).row)
}

func (a attempt) result() string {
	if a.status/100 == 2 {
		return "delivered"
	}
	return "failed"
}

func (d *delivery) row() deliveryRow {
	row := deliveryRow{
		ID: uuid(d.event.id(), "delivery"), RecordType: "webhook_delivery", Status: d.last().result(),
		StartedAt: microseconds(d.event.at), FinishedAt: microseconds(d.last().at), Webhook: d.event.data(),
	}
	for _, a := range slices.Backward(d.attempts) {
		tried := attemptRow{Status: a.result(), StartedAt: microseconds(a.at), FinishedAt: microseconds(a.at)}
		tried.HTTP.Request.URL, tried.HTTP.Response.Status = a.url, a.status
		row.Attempts = append(row.Attempts, tried)
	}
	return row
}
