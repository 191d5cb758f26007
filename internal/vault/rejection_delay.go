package vault

import (
	"net/http"
	"time"

	"golang.org/x/time/rate"

	"callvault/internal/platform/wake"
)

const (
	// rejectionsPerSecond is how many are answered at once.
	rejectionsPerSecond = 100

	// The others wait a step for each that is waiting, which holds a flood to 1,000 a second.
	rejectionStep       = time.Millisecond
	rejectionDelayLeast = 100 * time.Millisecond
	rejectionDelayMost  = time.Second

	// Each that waits keeps a connection from real webhooks, so they get only a part of the server's.
	rejectionShare = 4
	// A proxy may have only a few hundred, and we cannot see how many.
	proxiedRejections = 100
)

// rejectionDelays answers rejected deliveries late when there are many. A flood that waits for its
// answers then slows down, and leaves the CPU to real webhooks. Only a delivery that has already been
// rejected and has given up its slot waits, and one that finds no place to wait is answered at once.
type rejectionDelays struct {
	prompt          *rate.Limiter
	direct, proxied chan struct{}
}

func newRejectionDelays(connections int) *rejectionDelays {
	return &rejectionDelays{
		prompt:  rate.NewLimiter(rejectionsPerSecond, rejectionsPerSecond),
		direct:  make(chan struct{}, connections/rejectionShare),
		proxied: make(chan struct{}, min(connections/rejectionShare, proxiedRejections)),
	}
}

// wait returns when a rejection may be answered, or its sender has gone.
func (d *rejectionDelays) wait(r *http.Request) {
	if d.prompt.Allow() {
		return
	}
	delay, leave := d.join(r.Header)
	defer leave()
	wake.Pause(r.Context(), delay)
}

// join returns the delay of one more rejection, which must leave when that is over.
func (d *rejectionDelays) join(header http.Header) (delay time.Duration, leave func()) {
	waiting := d.direct
	if header.Get("X-Forwarded-For") != "" || header.Get("Forwarded") != "" {
		waiting = d.proxied
	}
	select {
	case waiting <- struct{}{}:
		return min(max(time.Duration(len(waiting))*rejectionStep, rejectionDelayLeast), rejectionDelayMost), func() { <-waiting }
	default:
		return 0, func() {}
	}
}
