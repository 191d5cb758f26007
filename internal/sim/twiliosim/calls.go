package twiliosim

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"callvault/internal/sim"
)

// pricing is how long after a call its price appears, changing a row that was final.
const pricing = 2 * time.Minute

type callResource struct {
	SID         string  `json:"sid"`
	AccountSID  string  `json:"account_sid"`
	Parent      *string `json:"parent_call_sid"`
	Created     string  `json:"date_created"`
	Updated     string  `json:"date_updated"`
	Start       string  `json:"start_time"`
	End         *string `json:"end_time"`
	Duration    *string `json:"duration"`
	Status      string  `json:"status"`
	Direction   string  `json:"direction"`
	From        string  `json:"from"`
	To          string  `json:"to"`
	AnsweredBy  *string `json:"answered_by"`
	Forwarded   *string `json:"forwarded_from"`
	QueueTime   string  `json:"queue_time"`
	Price       *string `json:"price"`
	PriceUnit   string  `json:"price_unit"`
	APIVersion  string  `json:"api_version"`
	ResourceURI string  `json:"uri"`
}

// recorded is the moment that the lists describe.
func (c *Carrier) recorded() time.Time { return c.options.Now().Add(-c.options.Lag) }

// times returns a row's start_time and end_time as they read at that moment.
func (c *Carrier) times(r *row, at time.Time) (start, end time.Time) {
	start = r.created
	if c.options.StartIsAnswer && !r.answered.IsZero() && !at.Before(r.answered) {
		start = r.answered
	}
	if !at.Before(r.ended) {
		end = r.ended
	}
	return start, end
}

func (c *Carrier) callResource(r *row, at time.Time) callResource {
	start, end := c.times(r, at)
	var ended, duration, price string
	updated := r.created
	for _, change := range []time.Time{r.answered, r.ended, r.ended.Add(pricing)} {
		if !change.IsZero() && !at.Before(change) {
			updated = change
		}
	}
	if !end.IsZero() {
		ended = rfc2822(end)
		if !r.answered.IsZero() {
			duration = seconds(end.Sub(r.answered))
		} else if !c.options.BlankForNull {
			duration = "0"
		}
	}
	if updated.After(r.ended) {
		price = "-0.00850"
	}
	return callResource{
		SID: r.sid, AccountSID: accountSID, Parent: c.optional(r.parent),
		Created: rfc2822(r.created), Updated: rfc2822(updated), Start: rfc2822(start), End: c.optional(ended),
		Duration: c.optional(duration), Status: r.status(at), Direction: r.direction, From: r.from, To: r.to,
		AnsweredBy: c.optional(""), Forwarded: c.optional(r.forwardedFrom), QueueTime: "0", Price: c.optional(price), PriceUnit: "USD",
		APIVersion: "2010-04-01", ResourceURI: accountPath + "/Calls/" + r.sid + ".json",
	}
}

func (c *Carrier) listCalls(w http.ResponseWriter, r *http.Request) {
	at := c.recorded()
	page, e, err := c.pageOfCalls(r, at)
	e.Calls = sim.Render(page, func(r *row) callResource { return c.callResource(r, at) })
	e.reply(w, err)
}

func (c *Carrier) pageOfCalls(r *http.Request, at time.Time) ([]*row, envelope, error) {
	query := r.URL.Query()
	starts, errStart := c.options.readSpan(query, "StartTime")
	ends, errEnd := c.options.readSpan(query, "EndTime")
	if err := errors.Join(errStart, errEnd); err != nil {
		return nil, envelope{}, err
	}
	status, parent, from, to := query.Get("Status"), query.Get("ParentCallSid"), query.Get("From"), query.Get("To")
	earliest := slices.MaxFunc([]time.Time{starts.from, ends.from}, time.Time.Compare)
	if status == "queued" || status == "ringing" || status == "in-progress" {
		earliest = at
	}
	latest := at
	if !starts.before.IsZero() && starts.before.Before(at) {
		latest = starts.before
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	rows := c.index.around(earliest, latest)
	if parent != "" {
		rows = c.index.children[parent]
	}
	return listing[*row]{
		items: rows, backwards: !c.options.OldestFirst, id: func(r *row) string { return r.sid },
		match: func(r *row) bool {
			start, end := c.times(r, at)
			hidden := r.created.After(at) || c.options.HideLive && status == "" && end.IsZero()
			return !hidden && starts.holds(start) && ends.holds(end) &&
				(status == "" || status == r.status(at)) && (from == "" || from == r.from) && (to == "" || to == r.to)
		},
	}.page(c.options, r)
}

// find returns the row with that SID if it existed by then.
func (c *Carrier) find(id string, at time.Time) *row {
	c.mu.Lock()
	defer c.mu.Unlock()
	if r := c.index.bySID[id]; r != nil && !r.created.After(at) {
		return r
	}
	return nil
}

func (c *Carrier) fetchCall(w http.ResponseWriter, r *http.Request) {
	at := c.recorded()
	id, isJSON := strings.CutSuffix(r.PathValue("file"), ".json")
	if found := c.find(id, at); found != nil && isJSON {
		sim.Reply(w, http.StatusOK, c.callResource(found, at))
		return
	}
	notFound(w, r)
}
