package vault

import (
	"net/http"
	"time"

	"golang.org/x/time/rate"
)

// The most requests that may be in flight, which bounds the memory that bodies
// can take to about 100 MiB. Large ones have places of their own, since there
// can be so few of them.
const (
	SmallBody   = 16 << 10
	SmallPlaces = 2048
	LargePlaces = 32
)

// Past this many rejections a second, each is answered a little late. A flood
// that waits for its answers then slows down, and leaves the CPU to real webhooks.
const (
	rejectionsPerSecond = 100
	rejectionDelay      = 100 * time.Millisecond
)

// Examining a signature costs as much as some tens of ordinary checks, so few deliveries get it, and only small ones.
const (
	examinedPerSecond = 1
	examinedAtOnce    = 10
)

// crowd limits how much of the endpoint callers can take.
type crowd struct {
	small, large slots
	rejections   *rate.Limiter
	examined     *rate.Limiter
	// verifying lets one large body at a time have a core.
	verifying chan struct{}
}

func newCrowd() *crowd {
	return &crowd{
		small:      slots{limit: SmallPlaces},
		large:      slots{limit: LargePlaces},
		rejections: rate.NewLimiter(rejectionsPerSecond, rejectionsPerSecond),
		examined:   rate.NewLimiter(examinedPerSecond, examinedAtOnce),
		verifying:  make(chan struct{}, 1),
	}
}

// enter takes a place for a body of that stated length, which is -1 if unknown.
// It returns nil if there is no room.
func (c *crowd) enter(w http.ResponseWriter, length int64) *slot {
	if length < 0 || length > SmallBody {
		return c.large.take(w)
	}
	return c.small.take(w)
}

func (c *crowd) admit(door Door, d Delivery, now time.Time) (Admission, error) {
	if len(d.Body) > SmallBody {
		c.verifying <- struct{}{}
		defer func() { <-c.verifying }()
	}
	return door.Gate.Admit(d, door.Secrets, now)
}

func (c *crowd) mayExamine(size int, now time.Time) bool {
	return size <= SmallBody && c.examined.AllowN(now, 1)
}

func (c *crowd) delayRejection() {
	if !c.rejections.Allow() {
		time.Sleep(rejectionDelay)
	}
}
