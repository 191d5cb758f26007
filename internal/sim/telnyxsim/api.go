package telnyxsim

import (
	"fmt"
	"net/http"
	"strconv"
	"time"
)

// The endpoints of the API, as Refuse and Requests name them.
const (
	DetailRecords     = "detail_records"
	WebhookDeliveries = "webhook_deliveries"
	CallEvents        = "call_events"
	ActiveCalls       = "active_calls"
	Queues            = "queues"
	Recordings        = "recordings"
	Transcriptions    = "recording_transcriptions"
)

const detailLimit = 40

type endpoint struct {
	refusal  int
	requests int
	minute   time.Time
	inMinute int
}

// handler answers one request, with the carrier locked.
type handler func(w http.ResponseWriter, r *http.Request, now time.Time)

func (c *Carrier) newRoutes() *http.ServeMux {
	routes := http.NewServeMux()
	routes.Handle("GET /v2/detail_records", c.guard(DetailRecords, detailLimit, c.detailRecords))
	routes.Handle("GET /v2/webhook_deliveries", c.guard(WebhookDeliveries, c.options.OtherLimit, c.webhookDeliveries))
	routes.Handle("GET /v2/call_events", c.guard(CallEvents, c.options.OtherLimit, c.callEvents))
	routes.Handle("GET /v2/connections/{id}/active_calls", c.guard(ActiveCalls, c.options.OtherLimit, c.activeCalls))
	routes.Handle("GET /v2/queues/{name}", c.guard(Queues, c.options.OtherLimit, c.queue))
	routes.Handle("GET /v2/queues/{name}/calls", c.guard(Queues, c.options.OtherLimit, c.queueCalls))
	routes.Handle("GET /v2/recordings", c.guard(Recordings, c.options.OtherLimit, c.recordings))
	routes.Handle("GET /v2/recording_transcriptions", c.guard(Transcriptions, c.options.OtherLimit, c.transcriptions))
	routes.HandleFunc("GET /storage/{session}", c.storage)
	routes.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { refuse(w, http.StatusNotFound) })
	return routes
}

// ServeHTTP serves the API under /v2.
func (c *Carrier) ServeHTTP(w http.ResponseWriter, r *http.Request) { c.routes.ServeHTTP(w, r) }

// Refuse makes an endpoint answer with that status, or as usual again with 0.
func (c *Carrier) Refuse(name string, status int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.endpoint(name).refusal = status
}

// Requests counts the authorised requests to an endpoint.
func (c *Carrier) Requests(name string) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.endpoint(name).requests
}

func (c *Carrier) endpoint(name string) *endpoint {
	if c.endpoints[name] == nil {
		c.endpoints[name] = &endpoint{}
	}
	return c.endpoints[name]
}

func (c *Carrier) guard(name string, limit int, answer handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+c.options.APIKey {
			refuse(w, http.StatusUnauthorized)
			return
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		now, e := c.options.Now(), c.endpoint(name)
		if minute := now.Truncate(time.Minute); !minute.Equal(e.minute) {
			e.minute, e.inMinute = minute, 0
		}
		e.requests++
		e.inMinute++
		if limit > 0 {
			w.Header().Set("X-Ratelimit-Limit", fmt.Sprintf("%d, %d;w=60", limit, limit))
			w.Header().Set("X-Ratelimit-Remaining", strconv.Itoa(max(limit-e.inMinute, 0)))
			w.Header().Set("X-Ratelimit-Reset", strconv.Itoa(60-seconds(now.Sub(e.minute))))
		}
		switch {
		case limit > 0 && e.inMinute > limit:
			c.breaches++
			refuse(w, http.StatusTooManyRequests)
		case e.refusal != 0:
			refuse(w, e.refusal)
		default:
			answer(w, r, now)
		}
	}
}

var errorCodes = map[int]string{
	http.StatusBadRequest: "10015", http.StatusUnauthorized: "10009", http.StatusForbidden: "10010",
	http.StatusNotFound: "10005", http.StatusTooManyRequests: "10011",
}

func refuse(w http.ResponseWriter, status int) {
	code, known := errorCodes[status]
	if !known {
		code = "10007"
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, `{"errors":[{"code":%q,"title":%q}]}`, code, http.StatusText(status))
}
