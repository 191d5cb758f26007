// Package wake tells loops that there is something new to look at, within one
// process and between instances. A wake-up is only a hint: every loop also polls.
package wake

import (
	"context"
	"time"
)

// Signal wakes one waiter. Any number of raises before it looks count as one.
type Signal chan struct{}

// NewSignal returns a signal that is not raised.
func NewSignal() Signal { return make(Signal, 1) }

// Raise never blocks. On a nil Signal it does nothing.
func (s Signal) Raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Wait returns when the signal is raised or d has passed, and reports false
// once ctx has ended. On a nil Signal it is a plain pause.
func (s Signal) Wait(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-s:
	case <-timer.C:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// FanOut raises each of the others whenever s is raised, until ctx ends.
func (s Signal) FanOut(ctx context.Context, others ...Signal) {
	for {
		select {
		case <-s:
			for _, other := range others {
				other.Raise()
			}
		case <-ctx.Done():
			return
		}
	}
}

// Pause waits for d, and reports false once ctx has ended.
func Pause(ctx context.Context, d time.Duration) bool { return Signal(nil).Wait(ctx, d) }
