package ringcentralsim

import (
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"callvault/internal/sim"
)

// Carrier is a whole simulated RingCentral. It implements sim.Carrier.
type Carrier struct {
	opt    Options
	outbox *sim.Outbox
	routes *http.ServeMux

	lacksPresence atomic.Bool

	delivering sync.Mutex // one Deliver at a time, so that outcomes are counted in order

	mu            sync.Mutex
	calls         []*sim.Call // by start
	byID          map[string]*sim.Call
	longest       time.Duration
	directory     map[extension]sim.Office
	roster        sim.Roster
	subscriptions []*subscription
	tokens        []token // oldest first
	groups        map[string]*group
	serial        int
	breaches      int
}

var _ sim.Carrier = (*Carrier)(nil)

// NewCarrier returns a carrier with no calls.
func NewCarrier(o Options) *Carrier {
	c := &Carrier{
		opt: o.withDefaults(), outbox: sim.NewOutbox(o.Seed),
		byID: map[string]*sim.Call{}, directory: map[extension]sim.Office{}, groups: newGroups(), roster: sim.Roster{},
	}
	c.lacksPresence.Store(o.NoPresence)
	c.routes = c.newRoutes()
	for _, site := range o.Sites {
		c.listSite(site)
	}
	if o.URL != "" {
		byHand := c.subscribe(o.URL, o.Token, []string{accountPath + "~/telephony/sessions", accountPath + "~/presence"}, c.opt.LongestGrant)
		byHand.created = time.Time{}
	}
	return c
}

// Place implements sim.Carrier.
func (c *Carrier) Place(calls ...sim.Call) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, script := range calls {
		c.calls, c.byID[script.ID] = sim.InsertByTime(c.calls, &script, startOf), &script
		c.longest = max(c.longest, script.End().Sub(script.Start))
		c.listParties(&script)
		c.outbox.Add(script, c.opt.Webhooks)
	}
}

func startOf(script *sim.Call) time.Time { return script.Start }

// begunBetween returns the calls that began from one time up to and including another.
func (c *Carrier) begunBetween(from, to time.Time) []*sim.Call {
	first := sim.FirstAfter(c.calls, from.Add(-time.Nanosecond), startOf)
	return c.calls[first:max(first, sim.FirstAfter(c.calls, to, startOf))]
}

// SetFaults implements sim.Carrier.
func (c *Carrier) SetFaults(f sim.Faults) { c.outbox.SetFaults(f) }

// FirstReport implements sim.Carrier. Every session is announced as it is set up.
func (c *Carrier) FirstReport(script sim.Call) time.Time { return script.Start }

// Breaches implements sim.Carrier.
func (c *Carrier) Breaches() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.breaches
}

// next returns a number that the carrier has not used before.
func (c *Carrier) next() int {
	c.serial++
	return c.serial
}
