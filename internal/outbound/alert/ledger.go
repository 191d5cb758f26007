package alert

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"callvault/internal/insight/trust"
	"callvault/internal/outbound/remote"
)

const (
	retryFirst   = 15 * time.Second
	retryLongest = 5 * time.Minute
	giveUpAfter  = 24 * time.Hour
	// claimFor outlasts a round of sending, so that a hand-over in mid-send repeats nothing.
	claimFor     = time.Minute
	finishedKept = 60
	waitingKept  = 300
)

// ledger is what has been told, and what is still to be sent. The JSON names are a stored format.
type ledger struct {
	Began      time.Time                `json:"began"`
	Episodes   []Episode                `json:"episodes"`
	ToldAt     map[trust.Code]time.Time `json:"told_at"` // when a start was last told
	Deliveries []Delivery               `json:"deliveries"`
	// DowntimeID is the last downtime incident that has been dealt with.
	DowntimeID     int64     `json:"downtime_id"`
	DowntimeSeenAt time.Time `json:"downtime_seen_at,omitzero"`
	MonthlyAt      time.Time `json:"monthly_at,omitzero"` // when the monthly check was last sent
	// WatchedAt is the last look at a site's work while a start or an end was being timed.
	WatchedAt time.Time `json:"watched_at,omitzero"`
}

// State is how a delivery stands.
type State string

// The states.
const (
	Waiting State = "waiting"
	Sent    State = "sent"
	Failed  State = "failed"
)

// Delivery is one notice on its way to one destination.
type Delivery struct {
	ID       string      `json:"id"`
	To       Destination `json:"to"`
	Notice   Notice      `json:"notice"`
	State    State       `json:"state"`
	Attempts int         `json:"attempts"`
	NextAt   time.Time   `json:"next_at"`
	Error    string      `json:"error"` // of the last attempt
}

func decodeLedger(body []byte, now time.Time) (*ledger, error) {
	l := &ledger{Began: now, ToldAt: map[trust.Code]time.Time{}}
	if len(body) == 0 {
		return l, nil
	}
	if err := json.Unmarshal(body, l); err != nil {
		return nil, fmt.Errorf("read the record of alerts: %w", err)
	}
	return l, nil
}

func (l *ledger) encode() []byte {
	body, _ := json.Marshal(l) // It holds nothing that cannot be encoded.
	return body
}

func newDelivery(notice Notice, to Destination) Delivery {
	return Delivery{ID: rand.Text(), To: to, Notice: notice, State: Waiting, NextAt: notice.At}
}

func (l *ledger) post(notice Notice, destinations []Destination) {
	for _, to := range destinations {
		l.Deliveries = append(l.Deliveries, newDelivery(notice, to))
	}
}

// claim returns each destination's oldest waiting delivery if it is due, so that an end never overtakes its start.
func (l *ledger) claim(now time.Time, destinations []Destination) []Delivery {
	var due []Delivery
	taken := map[Destination]bool{}
	for i := range l.Deliveries {
		switch d := &l.Deliveries[i]; {
		case d.State != Waiting:
		case !slices.Contains(destinations, d.To):
			d.finish(Failed, "the destination was removed before this was sent")
		case now.Sub(d.Notice.At) > giveUpAfter, i < len(l.Deliveries)-waitingKept:
			d.finish(Failed, cmp.Or(d.Error, "earlier notices could not be sent either"))
		case !taken[d.To]:
			if taken[d.To] = true; !now.Before(d.NextAt) {
				d.Attempts, d.NextAt = d.Attempts+1, now.Add(claimFor)
				due = append(due, *d)
			}
		}
	}
	return due
}

func (d *Delivery) finish(state State, why string) {
	d.State, d.Error, d.Notice = state, why, Notice{Kind: d.Notice.Kind, At: d.Notice.At, Title: d.Notice.Title}
}

// attempted records how an attempt went.
func (d *Delivery) attempted(err error, now time.Time) {
	if err == nil {
		d.finish(Sent, "")
		return
	}
	wait := min(retryFirst<<min(d.Attempts-1, 10), retryLongest)
	rejected, refused := errors.AsType[*remote.RejectedError](err)
	if refused {
		wait = max(wait, rejected.Wait)
	}
	d.Error, d.NextAt = err.Error(), now.Add(wait)
	if refused && rejected.Final || d.Notice.Kind == Test {
		d.finish(Failed, d.Error)
	}
}

// settle takes in attempted deliveries, and forgets the oldest finished ones.
func (l *ledger) settle(attempted []Delivery) {
	finished := 0
	for i, d := range slices.Backward(l.Deliveries) {
		if at := slices.IndexFunc(attempted, func(a Delivery) bool { return a.ID == d.ID }); at >= 0 && d.State == Waiting {
			l.Deliveries[i] = attempted[at]
		}
		if l.Deliveries[i].State != Waiting {
			if finished++; finished > finishedKept {
				l.Deliveries = slices.Delete(l.Deliveries, i, i+1)
			}
		}
	}
}
