package apptest

import (
	"sync/atomic"
	"time"

	"callvault/internal/app"
	"callvault/internal/platform/clock"
)

// Machine is a machine whose own clocks a test steers. They run by themselves otherwise. The zero value is ready to use.
type Machine struct {
	// Boot is read at each start. Change it in between for a reboot.
	Boot string

	skipped, leapt atomic.Int64
}

// Use is a tweak that runs an app on this machine. It follows any tweak that sets Now.
func (m *Machine) Use(c *app.Config) {
	now, uptime := c.Now, clock.Machine().Uptime
	c.Now = func() time.Time { return now().Add(time.Duration(m.leapt.Load())) }
	c.Clock = clock.Source{
		Wall: func() time.Time { return time.Now().Add(time.Duration(m.leapt.Load() + m.skipped.Load())) },
		// Long enough ago that its clock has been set.
		Uptime: func() time.Duration { return time.Hour + uptime() + time.Duration(m.skipped.Load()) },
		Boot:   "boot " + m.Boot,
	}
}

// Age moves both of the machine's clocks on by d, which makes all of its own proof that much older.
func (m *Machine) Age(d time.Duration) { m.skipped.Add(int64(d)) }

// Leap sets the time of day on by d, or back, with no time passing.
func (m *Machine) Leap(d time.Duration) { m.leapt.Add(int64(d)) }
