package telnyxsim

import (
	"context"
	"io"
	"net/http"
	"slices"
	"strconv"
	"time"

	"callvault/internal/sim"
)

const (
	senders      = 16
	maxRedirects = 3
)

// delivery is one event and every attempt at it.
type delivery struct {
	event    *event
	attempts []attempt
	failover bool // the primary URL has been given up on
	tries    int  // at the present URL
	next     time.Time
	done     bool
}

type attempt struct {
	url    string
	at     time.Time
	status int // 0 when nothing answered in time
}

func (d *delivery) last() attempt { return d.attempts[len(d.attempts)-1] }

func (c *Carrier) newClient() *http.Client {
	return &http.Client{
		Transport: &http.Transport{MaxIdleConnsPerHost: senders, IdleConnTimeout: 10 * time.Second},
		Timeout:   c.options.Timeout,
		CheckRedirect: func(_ *http.Request, via []*http.Request) error {
			if c.options.NoRedirects || len(via) > maxRedirects {
				return http.ErrUseLastResponse
			}
			return nil
		},
	}
}

// Deliver sends every webhook and retry that is due by the carrier's clock.
func (c *Carrier) Deliver(ctx context.Context) {
	c.delivering.Lock()
	defer c.delivering.Unlock()
	now := c.options.Now()

	// A retry that is not due yet is passed over, and so comes back to the list.
	all := c.retries
	c.retries = nil
	for _, p := range c.outbox.Due(now) {
		d := &delivery{event: c.eventOf(p), next: p.At}
		all = append(all, d)
		switch {
		case p.Lost:
			for !d.done {
				c.note(d, d.next, 0)
			}
		case c.options.URL == "":
			c.note(d, p.At, http.StatusOK)
		}
	}

	sim.SendEach(all, senders, func(d *delivery) {
		for !d.done && !d.next.After(now) && ctx.Err() == nil {
			c.note(d, now, c.send(ctx, d, now))
		}
	})
	for _, d := range all {
		if d.done {
			c.list(d)
		} else {
			c.retries = append(c.retries, d)
		}
	}
}

// numberedHooks has no bodies, since those differ by attempt. Each name leads back to its event.
func (s *playedCall) numberedHooks(sim.Call) []sim.Webhook {
	hooks := make([]sim.Webhook, len(s.events))
	for i, e := range s.events {
		hooks[i] = sim.Webhook{At: e.at, Name: strconv.Itoa(i)}
	}
	return hooks
}

func (c *Carrier) eventOf(p sim.Outgoing) *event {
	c.mu.Lock()
	defer c.mu.Unlock()
	i, _ := strconv.Atoi(p.Name)
	return &c.bySession[p.Call.ID].events[i]
}

func (c *Carrier) send(ctx context.Context, d *delivery, now time.Time) (status int) {
	count := len(d.attempts) + 1
	if c.options.RestartCount {
		count = d.tries + 1
	}
	if c.options.KeepTimestamp {
		now = d.event.at
	}
	url := c.target(d)
	req, err := c.options.request(ctx, url, d.event.body(count, url), now)
	if err != nil {
		return 0
	}
	res, err := c.client.Do(req)
	if err != nil {
		return 0
	}
	defer func() { _ = res.Body.Close() }()
	_, _ = io.Copy(io.Discard, io.LimitReader(res.Body, 1<<16)) // frees the connection
	return res.StatusCode
}

func (c *Carrier) target(d *delivery) string {
	if d.failover {
		return c.options.FailoverURL
	}
	return c.options.URL
}

// note records an attempt and decides what follows it.
func (c *Carrier) note(d *delivery, at time.Time, status int) {
	d.attempts = append(d.attempts, attempt{c.target(d), at, status})
	d.tries++
	mayPass := status == 0 || status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= 500
	switch {
	case status/100 == 2:
		d.done = true
	case mayPass && d.tries < c.options.Tries:
		d.next = at.Add(c.options.RetryDelay << (d.tries - 1))
	case !d.failover && c.options.FailoverURL != "":
		d.failover, d.tries, d.next = true, 0, at
	default:
		d.done = true
	}
}

// list enters a finished delivery in the log, once for each event.
func (c *Carrier) list(d *delivery) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.logged[d.event] {
		return
	}
	c.logged[d.event] = true
	if c.rng.Float64() >= c.options.Unlisted {
		c.log = slices.Insert(c.log, c.loggedBy(d.event.at), d)
	}
}

// loggedBy counts the listed deliveries that began at or before t.
func (c *Carrier) loggedBy(t time.Time) int {
	return sim.FirstAfter(c.log, t, func(d *delivery) time.Time { return d.event.at })
}
