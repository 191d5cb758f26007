package vault

import (
	"net/http"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// The most requests that may be in flight, which bounds the memory that bodies
// can take to about 100 MiB. Large ones have slots of their own, since there
// can be so few of them.
const (
	SmallBody  = 16 << 10
	SmallSlots = 2048
	LargeSlots = 32
)

// Examining a signature costs as much as some tens of ordinary checks, so few deliveries get it, and only small ones.
const (
	examinedPerSecond = 1
	examinedAtOnce    = 10
)

// requestLimits bounds how much of the endpoint callers can take.
type requestLimits struct {
	small, large slots
	rejections   *rejectionDelays
	examined     *rate.Limiter
	// verifying lets one large body at a time have a core.
	verifying sync.Mutex
}

func newRequestLimits(connections int) *requestLimits {
	return &requestLimits{
		small:      slots{limit: SmallSlots},
		large:      slots{limit: LargeSlots},
		rejections: newRejectionDelays(connections),
		examined:   rate.NewLimiter(examinedPerSecond, examinedAtOnce),
	}
}

// takeSlot takes a slot for a body of that stated length, which is -1 if unknown.
// It returns nil if there is no room.
func (l *requestLimits) takeSlot(w http.ResponseWriter, length int64) *slot {
	if isSmall(length) {
		return l.small.take(w)
	}
	return l.large.take(w)
}

func isSmall(statedLength int64) bool { return statedLength >= 0 && statedLength <= SmallBody }

func (l *requestLimits) admit(source Source, d Delivery, now time.Time) (Admission, error) {
	if len(d.Body) > SmallBody {
		l.verifying.Lock()
		defer l.verifying.Unlock()
	}
	return source.Verifier.Admit(d, source.Secrets, now)
}

func (l *requestLimits) mayExamine(size int, now time.Time) bool {
	return size <= SmallBody && l.examined.AllowN(now, 1)
}
