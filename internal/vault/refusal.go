package vault

import (
	"sync/atomic"
	"time"
)

// A genuine webhook that was answered 503 counts until a later one is kept. The
// least is long enough for every instance to see it and for an incident to be recorded.
const (
	refusalLeast = 4 * time.Second
	refusalMost  = 20 * time.Second
)

// refusals remembers that a genuine webhook could not be kept. The zero value is ready to use.
type refusals struct {
	last atomic.Pointer[failedWrite]
}

type failedWrite struct {
	at        time.Time
	keptSince atomic.Bool
}

// note takes the result of keeping a verified webhook.
func (r *refusals) note(err error) {
	if err != nil {
		r.last.Store(&failedWrite{at: time.Now()})
	} else if last := r.last.Load(); last != nil {
		last.keptSince.Store(true)
	}
}

func (r *refusals) recent() bool {
	last := r.last.Load()
	if last == nil {
		return false
	}
	age := time.Since(last.at)
	return age < refusalLeast || age < refusalMost && !last.keptSince.Load()
}
