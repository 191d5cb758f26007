package report

import (
	"math"
	"time"
)

const (
	// HalfHours is how many half hours a wall clock shows in a day.
	HalfHours = 48
	// HalfHour is the step of the week's grid.
	HalfHour = 30 * time.Minute

	halfHourS = int64(HalfHour / time.Second)
	dayS      = HalfHours * halfHourS
)

// wallClock reads a zone's clock. It keeps the offset until that changes, since
// looking one up for each call would cost more than counting the call.
type wallClock struct {
	zone             *time.Location
	from, to, offset int64
}

// wallTime is the seconds since a wall clock read midnight on 1 January of the year 1, a Monday.
type wallTime int64

func (c *wallClock) read(unix int64) wallTime {
	if unix < c.from || unix >= c.to {
		c.lookUp(unix)
	}
	return wallTime(unix + c.offset)
}

func (c *wallClock) lookUp(unix int64) {
	t := time.Unix(unix, 0).In(c.zone)
	_, offset := t.Zone()
	from, to := t.ZoneBounds()
	if c.from, c.to, c.offset = from.Unix(), to.Unix(), int64(offset)-earliest.Unix(); to.IsZero() {
		c.to = math.MaxInt64
	}
}

func (t wallTime) day() int64            { return int64(t) / dayS }
func (t wallTime) halfHour() int64       { return int64(t) % dayS / halfHourS }
func (t wallTime) weekday() time.Weekday { return time.Weekday((t.day() + 1) % 7) }
