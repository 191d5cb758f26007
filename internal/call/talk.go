package call

import (
	"slices"
	"time"
)

// talk is the time during which any person was on the call, less any hold.
func talk(people []*leg, callerHolds []hold, c *Call) *int32 {
	if len(people) == 0 {
		if c.Outcome == Unknown || c.Outcome == Answered {
			return nil
		}
		return Seconds(0)
	}
	// A queue tells when the talk began, but a phone's own leg tells it better.
	timed := slices.DeleteFunc(slices.Clone(people), func(l *leg) bool { return l.pickedUp.at.IsZero() })
	if phones := slices.DeleteFunc(slices.Clone(timed), func(l *leg) bool { return l.role == Queue }); len(phones) > 0 {
		timed = phones
	}
	if len(timed) == 0 {
		return statedTalk(people)
	}

	slices.SortFunc(timed, func(a, b *leg) int { return a.pickedUp.at.Compare(b.pickedUp.at) })
	var total time.Duration
	var counted time.Time
	offHold := newHoldClock(callerHolds)
	for _, l := range timed {
		from, to := latest(l.pickedUp.at, counted), earliest(l.ended.exact, c.EndedAt)
		total += offHold.between(from, to)
		for _, h := range l.holds {
			total -= offHold.between(latest(h.from, from), earliest(h.to, to))
		}
		counted = latest(counted, to)
	}
	return wholeSeconds(total)
}

// statedTalk is the longest conversation whose length the provider gave, or nil.
func statedTalk(people []*leg) (stated *int32) {
	for _, l := range people {
		stated = longest(stated, l.lasted)
	}
	return stated
}

// holdClock is a clock that stops while the caller's own leg is on hold, which is where the holds of an outbound call are.
type holdClock struct {
	holds  []hold          // in order
	before []time.Duration // the length of all the holds before each
}

func newHoldClock(holds []hold) holdClock {
	c := holdClock{holds, make([]time.Duration, len(holds))}
	for i := 1; i < len(holds); i++ {
		c.before[i] = c.before[i-1] + holds[i-1].to.Sub(holds[i-1].from)
	}
	return c
}

func (c holdClock) between(from, to time.Time) time.Duration {
	if !to.After(from) {
		return 0
	}
	return to.Sub(from) - (c.heldUntil(to) - c.heldUntil(from))
}

func (c holdClock) heldUntil(t time.Time) time.Duration {
	begun, _ := slices.BinarySearchFunc(c.holds, t, func(h hold, t time.Time) int { return h.from.Compare(t) })
	if begun == 0 {
		return 0
	}
	last := c.holds[begun-1]
	return c.before[begun-1] + earliest(last.to, t).Sub(last.from)
}
