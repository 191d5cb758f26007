package live

import (
	"context"
	"fmt"
	"sync"
	"time"

	"callvault/internal/platform/wake"
)

// Loop keeps a live page current by repeating a read: at once when Changed is raised, and by
// the clock in case it is not. Requests that arrive during a pass share the next one.
type Loop struct {
	Changed wake.Signal
	Poll    time.Duration
	// After a pass the loop rests RestFactor times as long as it took, within
	// these bounds. That caps its share of the CPU however fast calls change.
	RestFactor       int
	RestMin, RestMax time.Duration

	mu   sync.Mutex
	next chan struct{} // closed when the pass that starts next has ended
}

// Await returns after a pass that began no earlier than this call.
func (l *Loop) Await(ctx context.Context) error {
	l.mu.Lock()
	if l.next == nil {
		l.next = make(chan struct{})
	}
	done := l.next
	l.mu.Unlock()

	l.Changed.Raise()
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("wait for a fresh read: %w", ctx.Err())
	}
}

// Run makes passes until ctx ends, leaving out those that nobody would see.
func (l *Loop) Run(ctx context.Context, watched func() bool, pass func(context.Context)) {
	for began := time.Now(); l.Changed.Wait(ctx, l.Poll-time.Since(began)); {
		began = time.Now()
		l.mu.Lock()
		awaited := l.next
		l.next = nil
		l.mu.Unlock()
		if awaited == nil && !watched() {
			continue
		}

		pass(ctx)
		if awaited != nil {
			close(awaited)
		}
		// If only a page asked for this pass, the next page should not wait out a rest.
		if watched() {
			wake.Pause(ctx, min(max(time.Since(began)*time.Duration(l.RestFactor), l.RestMin), l.RestMax))
		}
	}
}
