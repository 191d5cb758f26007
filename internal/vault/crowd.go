package vault

import (
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

// The most requests that may be in flight, which bounds the memory that bodies
// can take to about 100 MiB. Large ones have places of their own, so that a few
// slow strangers cannot shut out ordinary webhooks.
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
	small, large atomic.Int32
	rejections   *rate.Limiter
	examined     *rate.Limiter
	// verifying lets one large body at a time have a core.
	verifying chan struct{}
}

func newCrowd() *crowd {
	return &crowd{
		rejections: rate.NewLimiter(rejectionsPerSecond, rejectionsPerSecond),
		examined:   rate.NewLimiter(examinedPerSecond, examinedAtOnce),
		verifying:  make(chan struct{}, 1),
	}
}

// enter takes a place for a body of that stated length, which is -1 if unknown.
// It returns the count to lower on leaving, or nil if there is no room.
func (c *crowd) enter(length int64) *atomic.Int32 {
	taken, places := &c.small, int32(SmallPlaces)
	if length < 0 || length > SmallBody {
		taken, places = &c.large, LargePlaces
	}
	if taken.Add(1) > places {
		taken.Add(-1)
		return nil
	}
	return taken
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
