package worker

import (
	"sync"
	"time"
)

// claimGap is how long a stream of live events gathers between claims.
const claimGap = 20 * time.Millisecond

// claimPace spaces out the live claims of one process while events arrive in a stream. A batch costs a
// dozen statements however small it is, and writes a call once however many of its events it holds.
// Neither a lone event nor a backlog waits.
type claimPace struct {
	mu        sync.Mutex
	streaming bool
	next      time.Time
}

// take reports whether the caller may claim now, and otherwise when to ask again.
func (p *claimPace) take(now time.Time) (next time.Time, mine bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if mine = !p.streaming || !now.Before(p.next); mine {
		p.next = now.Add(claimGap)
	}
	return p.next, mine
}

// note learns from a live claim whether events are streaming: it found several, and left none behind.
func (p *claimPace) note(claimed, most int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.streaming = claimed > 1 && claimed < most
}
