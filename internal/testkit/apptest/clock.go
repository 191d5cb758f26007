package apptest

import (
	"context"
	"sync"
	"time"

	"callvault/internal/app"
)

// Clock is a clock that a test moves. It stands still otherwise.
type Clock struct {
	mu       sync.Mutex
	now      time.Time
	sleepers map[chan struct{}]time.Time
}

// NewClock returns a clock that reads start.
func NewClock(start time.Time) *Clock {
	return &Clock{now: start.UTC(), sleepers: map[chan struct{}]time.Time{}}
}

// Use is a tweak that makes an app read this clock. Its leaps are not idleness, so the idle lock goes off.
func (c *Clock) Use(config *app.Config) {
	config.Now, config.Sleep, config.IdleLock = c.Now, c.Sleep, 0
}

// Now reads the clock.
func (c *Clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.now
}

// Set moves the clock to t, and wakes those whose time has come.
func (c *Clock) Set(t time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.now = t.UTC()
	for sleeper, until := range c.sleepers {
		if !until.After(t) {
			close(sleeper)
			delete(c.sleepers, sleeper)
		}
	}
}

// Advance moves the clock on.
func (c *Clock) Advance(d time.Duration) { c.Set(c.Now().Add(d)) }

// Sleep returns when the clock has moved on by d, or reports false when ctx ends.
func (c *Clock) Sleep(ctx context.Context, d time.Duration) bool {
	woken := make(chan struct{})
	c.mu.Lock()
	c.sleepers[woken] = c.now.Add(d)
	c.mu.Unlock()
	select {
	case <-woken:
		return true
	case <-ctx.Done():
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.sleepers, woken)
		return false
	}
}

// Sleepers is how many goroutines wait for the clock to move.
func (c *Clock) Sleepers() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.sleepers)
}
