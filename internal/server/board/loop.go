package board

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// loop repeats a read: at once when asked, and by the clock in case nobody does.
// Requests that arrive during a pass share the next one.
type loop struct {
	poll time.Duration
	// After a pass the loop rests restFactor times as long as it took, within
	// these bounds. That caps its share of the CPU however fast calls change.
	restFactor       int
	restMin, restMax time.Duration

	wake chan struct{} // holds at most one request

	mu   sync.Mutex
	next chan struct{} // closed when the pass that starts next has ended
}

// kick asks for a pass.
func (l *loop) kick() {
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

// await returns after a pass that began no earlier than this call.
func (l *loop) await(ctx context.Context) error {
	l.mu.Lock()
	if l.next == nil {
		l.next = make(chan struct{})
	}
	done := l.next
	l.mu.Unlock()

	l.kick()
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("wait for the board: %w", ctx.Err())
	}
}

// run makes passes until ctx ends, leaving out those that nobody would see.
func (l *loop) run(ctx context.Context, watched func() bool, pass func(context.Context)) {
	poll := time.NewTimer(l.poll)
	defer poll.Stop()
	for {
		select {
		case <-l.wake:
		case <-poll.C:
		case <-ctx.Done():
			return
		}
		poll.Reset(l.poll)

		l.mu.Lock()
		awaited := l.next
		l.next = nil
		l.mu.Unlock()
		if awaited == nil && !watched() {
			continue
		}

		began := time.Now()
		pass(ctx)
		if awaited != nil {
			close(awaited)
		}
		if !watched() {
			continue // Only a page asked for this pass, and the next page should not wait out a rest.
		}
		select {
		case <-time.After(min(max(time.Since(began)*time.Duration(l.restFactor), l.restMin), l.restMax)):
		case <-ctx.Done():
			return
		}
	}
}
