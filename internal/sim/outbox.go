package sim

import (
	"math/rand/v2"
	"sync"
	"time"
)

// Outgoing is a webhook on its way.
type Outgoing struct {
	Webhook
	Call Call
	// Lost means that the faults swallowed it: the carrier must treat it as a
	// delivery that failed for good, without sending anything.
	Lost bool

	due time.Time
}

// Outbox schedules a carrier's webhooks and applies its faults. It is safe for concurrent use.
type Outbox struct {
	mu     sync.Mutex
	rng    *rand.Rand
	faults Faults
	future []*futureCall // by start
	// Both in order of due: those not sent yet, and those that have met their faults.
	unsent, onTheWay []Outgoing
}

// futureCall is rendered only as it begins, which keeps the lists as short as the calls in progress however many were added.
type futureCall struct {
	Call
	render func(Call) []Webhook
}

// NewOutbox returns an empty outbox. The same seed and calls meet the same faults.
func NewOutbox(seed uint64) *Outbox { return &Outbox{rng: newRand(seed, "faults")} }

// SetFaults replaces the faults.
func (o *Outbox) SetFaults(f Faults) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.faults = f
}

// Add schedules the webhooks that render gives for a call.
func (o *Outbox) Add(c Call, render func(Call) []Webhook) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.future = InsertByTime(o.future, &futureCall{c, render}, func(f *futureCall) time.Time { return f.Start })
}

func dueOf(p Outgoing) time.Time { return p.due }

// Due removes and returns, in order, the webhooks whose time has come.
func (o *Outbox) Due(now time.Time) []Outgoing {
	o.mu.Lock()
	defer o.mu.Unlock()
	var due []Outgoing
	for ; len(o.future) > 0 && !o.future[0].Start.After(now); o.future = o.future[1:] {
		begun := o.future[0]
		for _, w := range begun.render(begun.Call) {
			o.unsent = InsertByTime(o.unsent, Outgoing{Webhook: w, Call: begun.Call, due: w.At}, dueOf)
		}
		due = o.appendDue(due, begun.Start)
	}
	return o.appendDue(due, now)
}

func (o *Outbox) appendDue(due []Outgoing, now time.Time) []Outgoing {
	for len(o.unsent) > 0 && !o.unsent[0].due.After(now) {
		p := o.unsent[0]
		o.unsent = o.unsent[1:]
		p.Lost = o.rng.Float64() < o.faults.Drop || o.faults.Lost != nil && o.faults.Lost(p.Call, p.At)
		copies := 1
		if !p.Lost && o.rng.Float64() < o.faults.Repeat {
			copies = 2
		}
		for range copies {
			p.due = p.At.Add(time.Duration(o.rng.Float64() * float64(o.faults.Delay)))
			o.onTheWay = InsertByTime(o.onTheWay, p, dueOf)
		}
	}
	for len(o.onTheWay) > 0 && !o.onTheWay[0].due.After(now) {
		due, o.onTheWay = append(due, o.onTheWay[0]), o.onTheWay[1:]
	}
	return due
}
