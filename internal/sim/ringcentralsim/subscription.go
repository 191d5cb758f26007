package ringcentralsim

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

type subscription struct {
	id, address, token string
	filters, disabled  []string
	created, expires   time.Time
	grant              time.Duration

	failures     int // in a row
	failingSince time.Time
	blacklisted  time.Time
	reason       string
}

// Subscription is what a test can see of one.
type Subscription struct {
	ID, Address, Token string
	Expires            time.Time
	Blacklisted        bool
}

// Subscriptions lists those that have not expired or been deleted, oldest first.
func (c *Carrier) Subscriptions() []Subscription {
	c.mu.Lock()
	defer c.mu.Unlock()
	var list []Subscription
	for _, s := range c.unexpired() {
		list = append(list, Subscription{s.id, s.address, s.token, s.expires, c.barred(s, c.opt.Now())})
	}
	return list
}

// Blacklist blacklists every subscription now, as a run of timeouts would.
func (c *Carrier) Blacklist() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range c.subscriptions {
		s.blacklisted, s.reason = c.opt.Now(), timedOut
	}
}

// DropSubscriptions makes every subscription vanish.
func (c *Carrier) DropSubscriptions() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.subscriptions = nil
}

func (c *Carrier) subscribe(address, token string, filters []string, asked time.Duration) *subscription {
	now := c.opt.Now()
	s := &subscription{
		id: fmt.Sprintf("00000000-0000-4000-8000-%012d", c.next()), address: address, token: token,
		created: now, grant: min(asked, c.opt.LongestGrant),
	}
	s.expires = now.Add(s.grant)
	c.setFilters(s, filters)
	c.subscriptions = append(c.subscriptions, s)
	return s
}

func (c *Carrier) setFilters(s *subscription, filters []string) {
	s.filters, s.disabled = nil, nil
	for _, filter := range filters {
		if c.opt.ExpandFilters {
			filter = strings.Replace(filter, "~", accountID, 1)
		}
		if c.opt.NoCallControl && isTelephony(filter) || c.lacksPresence.Load() && !c.opt.PresenceHooksNeedNoScope && isPresence(filter) {
			s.disabled = append(s.disabled, filter)
		} else {
			s.filters = append(s.filters, filter)
		}
	}
}

func isTelephony(filter string) bool { return strings.HasSuffix(filter, "/telephony/sessions") }

// unexpired lists what the API shows. An expired subscription is kept out of
// sight, because webhooks from before its end may still be waiting for Deliver.
func (c *Carrier) unexpired() []*subscription {
	now := c.opt.Now()
	return slices.DeleteFunc(slices.Clone(c.subscriptions), func(s *subscription) bool { return !s.expires.After(now) })
}

func (c *Carrier) barred(s *subscription, t time.Time) bool {
	lifted := c.opt.BlacklistLifts > 0 && t.Sub(s.blacklisted) >= c.opt.BlacklistLifts
	return !s.blacklisted.IsZero() && !t.Before(s.blacklisted) && !lifted
}

// hears reports whether something that happened at t is sent to s.
func (c *Carrier) hears(s *subscription, t time.Time) bool {
	return !t.Before(s.created) && t.Before(s.expires) && !c.barred(s, t)
}

// count notes how a delivery went, and blacklists after too long without a success.
func (c *Carrier) count(s *subscription, t time.Time, failure string) {
	if failure == "" || c.barred(s, t) {
		s.failures = 0
		return
	}
	if s.failures++; s.failures == 1 {
		s.failingSince = t
	}
	if s.failures >= fewestFailures && t.Sub(s.failingSince) >= c.opt.BlacklistAfter {
		s.blacklisted, s.reason, s.failures = t, failure, 0
	}
}
