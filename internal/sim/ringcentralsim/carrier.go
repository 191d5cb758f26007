package ringcentralsim

import (
	"net/http"
	"slices"
	"sync"
	"time"

	"callvault/internal/sim"
)

// Carrier is a whole simulated RingCentral. It implements sim.Carrier.
type Carrier struct {
	opt    Options
	outbox *sim.Outbox
	routes *http.ServeMux

	delivering sync.Mutex // one Deliver at a time, so that outcomes are counted in order

	mu            sync.Mutex
	calls         []*sim.Call // by start
	unsent        []*sim.Call // by start: those not yet in the outbox
	byID          map[string]*sim.Call
	longest       time.Duration
	directory     map[extension]sim.Office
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
		byID: map[string]*sim.Call{}, directory: map[extension]sim.Office{}, groups: newGroups(),
	}
	c.routes = c.newRoutes()
	for _, site := range o.Sites {
		c.listSite(site)
	}
	if o.URL != "" {
		byHand := c.subscribe(o.URL, o.Token, []string{accountPath + "~/telephony/sessions"}, c.opt.LongestGrant)
		byHand.created = time.Time{}
	}
	return c
}

// Place implements sim.Carrier.
func (c *Carrier) Place(calls ...sim.Call) {
	c.mu.Lock()
	defer c.mu.Unlock()
	placed := make([]*sim.Call, len(calls))
	for i, script := range calls {
		placed[i], c.byID[script.ID] = &script, &script
		c.longest = max(c.longest, script.End().Sub(script.Start))
		c.listParties(&script)
	}
	c.calls, c.unsent = addByStart(c.calls, placed), addByStart(c.unsent, placed)
}

func addByStart(sorted, more []*sim.Call) []*sim.Call {
	byStart := func(a, b *sim.Call) int { return a.Start.Compare(b.Start) }
	checked := max(len(sorted)-1, 0)
	sorted = append(sorted, more...)
	if !slices.IsSortedFunc(sorted[checked:], byStart) {
		slices.SortStableFunc(sorted, byStart)
	}
	return sorted
}

// begunBetween returns the calls that began from one time up to and including another.
func (c *Carrier) begunBetween(from, to time.Time) []*sim.Call {
	startOf := func(script *sim.Call) time.Time { return script.Start }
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
