// Package clock notices when the machine's time of day leaps, by comparing it
// with a clock that nobody can set.
package clock

import (
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Source is a machine's two clocks.
type Source struct {
	Wall func() time.Time
	// Uptime only ever moves with real time. It measures how fresh evidence is.
	Uptime func() time.Duration
	// Boot names the run of the machine that Uptime counts. It is empty if that is not known.
	Boot string
}

// Machine returns this machine's clocks.
func Machine() Source {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // Without it, every restart counts as a reboot.
	return Source{Wall: time.Now, Uptime: uptime, Boot: strings.TrimSpace(string(boot))}
}

// uptime goes on while the machine sleeps, which Go's own monotonic clock does not.
func uptime() time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(uptimeClock, &t) // It fails only for a clock that the system lacks.
	return time.Duration(t.Nano())
}
