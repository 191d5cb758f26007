package ringcentral

import (
	"slices"
	"strconv"
	"time"
)

// The two halves of a RingOut have old-style session ids that are a few steps apart.
const (
	sessionStep  = 1000
	sessionSteps = 4
)

// ringOuts has when each outgoing half of a RingOut began, in order.
type ringOuts map[ringOut][]time.Time

type ringOut struct {
	session int64
	number  string // that was called
}

func ringOutsAmong(pages ...[]item) ringOuts {
	found := ringOuts{}
	for _, page := range pages {
		for _, i := range page {
			if session, err := strconv.ParseInt(string(i.Legacy), 10, 64); err == nil && i.isRingOut() && !i.inbound() {
				key := ringOut{session, i.To.number()}
				found[key] = append(found[key], i.Start)
			}
		}
	}
	for _, starts := range found {
		slices.SortFunc(starts, time.Time.Compare)
	}
	return found
}

// mirroredBy reports whether r is the call with which one of them rang its own user, less than a minute apart.
func (o ringOuts) mirroredBy(r logRecord) bool {
	session, err := strconv.ParseInt(string(r.Legacy), 10, 64)
	number := r.From.number()
	if err != nil || !r.inbound() || number == "" {
		return false
	}
	for step := int64(-sessionSteps); step <= sessionSteps; step++ {
		starts := o[ringOut{session + step*sessionStep, number}]
		first, _ := slices.BinarySearchFunc(starts, r.Start.Add(time.Nanosecond-time.Minute), time.Time.Compare)
		if step != 0 && first < len(starts) && starts[first].Sub(r.Start) < time.Minute {
			return true
		}
	}
	return false
}
