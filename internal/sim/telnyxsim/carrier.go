package telnyxsim

import (
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"callvault/internal/sim"
)

// Carrier is a whole simulated Telnyx account. It implements sim.Carrier.
type Carrier struct {
	options Options
	outbox  *sim.Outbox
	client  *http.Client
	routes  *http.ServeMux

	delivering sync.Mutex // held through Deliver; guards retries
	retries    []*delivery

	mu        sync.Mutex
	rng       *rand.Rand
	calls     []*playedCall // in order of start
	bySession map[string]*playedCall
	longest   time.Duration // from any call's start to its last event
	log       []*delivery   // the listed deliveries, in order of their events' times
	logged    map[*event]bool
	endpoints map[string]*endpoint
	breaches  int
}

var _ sim.Carrier = (*Carrier)(nil)

// NewCarrier returns an account that has had no calls.
func NewCarrier(o Options) *Carrier {
	c := &Carrier{
		options: o.withDefaults(), outbox: sim.NewOutbox(o.Seed), rng: rand.New(rand.NewPCG(o.Seed, 0)),
		bySession: map[string]*playedCall{}, logged: map[*event]bool{}, endpoints: map[string]*endpoint{},
	}
	c.client = c.newClient()
	c.routes = c.newRoutes()
	return c
}

// Place adds calls to the truth. One whose id is already there is ignored.
func (c *Carrier) Place(calls ...sim.Call) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, scripted := range calls {
		if c.bySession[scripted.ID] != nil {
			continue
		}
		s := c.options.play(scripted)
		for _, l := range s.legs {
			c.bySession[l.session] = s
		}
		c.longest = max(c.longest, s.events[len(s.events)-1].at.Sub(s.Start))
		c.calls = sim.InsertByTime(c.calls, s, startOf)
		c.outbox.Add(s.Call, s.numberedHooks)
	}
}

// SetFaults replaces the faults.
func (c *Carrier) SetFaults(f sim.Faults) { c.outbox.SetFaults(f) }

// FirstReport is when call.initiated is due.
func (c *Carrier) FirstReport(scripted sim.Call) time.Time { return scripted.Start }

// Breaches counts the requests that were answered 429.
func (c *Carrier) Breaches() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.breaches
}

func startOf(s *playedCall) time.Time { return s.Start }

// during returns, in order, at least the calls in which anything happened from one time to the other.
func (c *Carrier) during(from, to time.Time) []*playedCall {
	first, end := sim.FirstAfter(c.calls, from.Add(-c.longest-time.Second), startOf), sim.FirstAfter(c.calls, to.Add(time.Second), startOf)
	return c.calls[min(first, end):end]
}
