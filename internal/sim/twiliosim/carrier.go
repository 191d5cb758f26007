package twiliosim

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"callvault/internal/sim"
)

// senders is how many webhooks are in flight at once. Twilio promises no order.
const senders = 8

// Carrier is a simulated Twilio account. It implements sim.Carrier.
type Carrier struct {
	options Options
	account Account
	sender  *sender
	outbox  *sim.Outbox
	routes  *http.ServeMux

	serving, requests, breaches atomic.Int64

	mu    sync.Mutex
	index callIndex
	// Every change of a worker, and those that changed their activity.
	roster, activities sim.Roster
}

var _ sim.Carrier = (*Carrier)(nil)

// NewCarrier returns an account with no calls.
func NewCarrier(o Options) *Carrier {
	o.Concurrency, o.MaxPageSize = cmp.Or(o.Concurrency, 10), cmp.Or(o.MaxPageSize, 1000)
	address, fragment, _ := strings.Cut(o.URL, "#")
	c := &Carrier{
		options: o,
		account: Account{URL: address, Token: o.Token, CutOffIsCanceled: o.CutOffIsCanceled, Plain: o.Plain, Shapes: o.Shapes, Workforce: o.Workforce},
		outbox:  sim.NewOutbox(o.Seed),
		index:   newCallIndex(),
		roster:  sim.Roster{}, activities: sim.Roster{},
	}
	c.sender = newSender(c.account, readOverrides(fragment))
	c.route()
	return c
}

// Place implements sim.Carrier.
func (c *Carrier) Place(calls ...sim.Call) {
	c.mu.Lock()
	defer c.mu.Unlock()
	calls = slices.Clone(calls)
	slices.SortStableFunc(calls, func(a, b sim.Call) int { return a.Start.Compare(b.Start) })
	for i := range calls {
		c.index.add(c.account, &calls[i])
		c.outbox.Add(calls[i], c.account.Webhooks)
	}
}

// SetFaults implements sim.Carrier.
func (c *Carrier) SetFaults(f sim.Faults) { c.outbox.SetFaults(f) }

// FirstReport implements sim.Carrier.
func (c *Carrier) FirstReport(of sim.Call) time.Time { return c.account.Webhooks(of)[0].At }

// Breaches implements sim.Carrier. Twilio limits how many requests run at once, not their rate.
func (c *Carrier) Breaches() int { return int(c.breaches.Load()) }

// Requests counts the requests made to the API.
func (c *Carrier) Requests() int { return int(c.requests.Load()) }

// Deliver implements sim.Carrier. Twilio's retries follow at once, and nothing is ever sent later.
func (c *Carrier) Deliver(ctx context.Context) {
	sim.SendEach(c.outbox.Due(c.options.Now()), senders, func(p sim.Outgoing) {
		if !p.Lost {
			c.sender.deliver(ctx, p.Webhook)
		}
	})
}
