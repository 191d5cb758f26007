package clock_test

import (
	"testing"
	"time"

	"callvault/internal/platform/clock"
)

const day = 24 * time.Hour

type machine struct {
	t      *testing.T
	dir    string
	wall   time.Time
	uptime time.Duration
	boot   string
	watch  *clock.LeapDetector
}

func (m *machine) start() {
	m.watch = clock.NewLeapDetector(clock.Source{Wall: func() time.Time { return m.wall }, Uptime: func() time.Duration { return m.uptime }, Boot: m.boot}, m.dir)
}

func (m *machine) stop() {
	if err := m.watch.Save(); err != nil {
		m.t.Fatal(err)
	}
}

func (m *machine) pass(d time.Duration) { m.wall, m.uptime = m.wall.Add(d), m.uptime+d }

func (m *machine) leap(d time.Duration) {
	m.wall = m.wall.Add(d)
	m.watch.Read()
}

// reboot leaves the clock that much further on.
func (m *machine) reboot(d time.Duration) {
	m.stop()
	m.wall, m.uptime, m.boot = m.wall.Add(d), time.Minute, m.boot+"+"
	m.start()
}

func TestWhatIsTakenForALeap(t *testing.T) {
	for name, c := range map[string]struct {
		happen       func(*machine)
		leap, margin time.Duration
	}{
		"time passing":           {func(m *machine) { m.pass(400 * day) }, 0, 0},
		"a small correction":     {func(m *machine) { m.leap(clock.Tolerance) }, 0, 0},
		"forward":                {func(m *machine) { m.leap(day) }, day, day},
		"back":                   {func(m *machine) { m.leap(-day) }, -day, 0},
		"forward and back":       {func(m *machine) { m.leap(day); m.pass(time.Hour); m.leap(-day) }, 0, 0},
		"one that has held":      {func(m *machine) { m.leap(time.Hour); m.pass(time.Hour) }, 0, time.Hour},
		"confirmed":              {func(m *machine) { m.leap(day); m.watch.Confirm(day) }, 0, 0},
		"another was confirmed":  {func(m *machine) { m.leap(day); m.leap(day); m.watch.Confirm(day) }, 2 * day, 2 * day},
		"stopped for a month":    {func(m *machine) { m.stop(); m.pass(30 * day); m.start() }, 0, 0},
		"while stopped":          {func(m *machine) { m.stop(); m.wall = m.wall.Add(day); m.start() }, day, day},
		"kept by a restart":      {func(m *machine) { m.leap(day); m.stop(); m.start() }, day, day},
		"off for a weekend":      {func(m *machine) { m.reboot(2 * day) }, 0, 2 * day},
		"a weekend, a day later": {func(m *machine) { m.reboot(2 * day); m.pass(day) }, 0, 0},
		"off for a year":         {func(m *machine) { m.reboot(365 * day) }, 365 * day, 365 * day},
		"back across a reboot":   {func(m *machine) { m.reboot(-time.Hour) }, -time.Hour, 0},
		"set after booting":      {func(m *machine) { m.reboot(-3650 * day); m.leap(3652 * day) }, 0, 2 * day},
	} {
		m := &machine{t: t, dir: t.TempDir(), wall: time.Date(2026, 3, 3, 9, 0, 0, 0, time.UTC), uptime: time.Hour, boot: "first"}
		m.start()
		c.happen(m)
		if got := m.watch.Read(); got.Leap != c.leap || got.Margin() != c.margin {
			t.Errorf("%s: leap %v and margin %v, want %v and %v", name, got.Leap, got.Margin(), c.leap, c.margin)
		}
	}
}
