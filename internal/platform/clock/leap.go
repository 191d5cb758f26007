package clock

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"callvault/internal/platform/disk"
)

const (
	// Tolerance is far more than any synchronised clock drifts, and well inside the five minutes that signers allow.
	Tolerance = 30 * time.Second
	// LongestOff is the most that is believed of a machine that seems to have been switched off.
	// Nothing measures that time, so it cannot be told from a leap.
	LongestOff = 14 * 24 * time.Hour

	// A machine with no battery clock learns the time of day this soon after it boots.
	settingAfterBoot = 10 * time.Minute
	// Unmeasured time is believed at this many times the speed of real time, so
	// that pruning keeps up on a machine that is on only in opening hours.
	catchUp = 4

	saveEvery = time.Minute
)

// State is how far the time of day can be believed.
type State struct {
	// Leap is how far the clock has leapt from where real time would have taken it.
	// It returns to zero when the clock does, when the new time is confirmed, or when that has held for as long as the leap.
	Leap time.Duration
	// Held is for how long the clock has run evenly since it leapt.
	Held time.Duration
	// Unmeasured is time that seems to have passed, but that nothing has measured.
	Unmeasured time.Duration
}

// Margin is how far ahead the clock may be. Whatever deletes by age takes it off the time of day.
func (s State) Margin() time.Duration { return max(s.Leap, 0) + s.Unmeasured }

// record is a stored format.
type record struct {
	Wall       time.Time     `json:"wall"`
	Uptime     time.Duration `json:"uptime"`
	Boot       string        `json:"boot"`
	Leap       time.Duration `json:"leap"`
	Held       time.Duration `json:"held"`
	Unmeasured time.Duration `json:"unmeasured"`
	// SpansBoot means that Leap includes a time when the machine was off.
	SpansBoot bool `json:"spans_boot"`
}

// LeapDetector follows one machine's clock, across restarts.
type LeapDetector struct {
	source Source
	path   string

	mu          sync.Mutex
	last, saved record
}

// NewLeapDetector carries on from the last reading that was saved in a data folder.
func NewLeapDetector(source Source, dataDir string) *LeapDetector {
	d := &LeapDetector{source: source, path: filepath.Join(dataDir, "clock.json")}
	wall, uptime := source.Wall().Round(0), source.Uptime()
	stored, err := os.ReadFile(d.path)
	switch {
	case err != nil || json.Unmarshal(stored, &d.last) != nil || d.last.Wall.IsZero():
		d.last = record{}
	case source.Boot != "" && source.Boot == d.last.Boot && uptime >= d.last.Uptime:
		return d
	default:
		d.last.leap(wall.Sub(d.last.Wall), true)
	}
	d.last.Wall, d.last.Uptime, d.last.Boot = wall, uptime, source.Boot
	return d
}

// Read looks at the clock now.
func (d *LeapDetector) Read() State {
	d.mu.Lock()
	defer d.mu.Unlock()
	// Round drops Go's monotonic reading, which would hide a leap.
	wall, uptime, r := d.source.Wall().Round(0), d.source.Uptime(), &d.last
	passed := uptime - r.Uptime
	r.Held, r.Unmeasured = r.Held+passed, max(r.Unmeasured-catchUp*passed, 0)
	if by := wall.Sub(r.Wall) - passed; by.Abs() > Tolerance {
		r.leap(by, r.SpansBoot || uptime < settingAfterBoot)
	}
	if r.Held >= r.Leap.Abs() {
		r.accept()
	}
	r.Wall, r.Uptime = wall, uptime
	return State{Leap: r.Leap, Held: r.Held, Unmeasured: r.Unmeasured}
}

// Corrected returns the time that now would give if the clock had not leapt.
func (d *LeapDetector) Corrected(now func() time.Time) (time.Time, State) {
	for {
		before := d.Read()
		// Read again, in case it leapt in between.
		if t := now(); d.Read().Leap == before.Leap {
			return t.Round(0).Add(-before.Leap), before
		}
	}
}

func (r *record) leap(by time.Duration, spansBoot bool) {
	// A machine that was only switched off has held its leap for no less than before.
	if !spansBoot || r.Leap == 0 || by < 0 || by > LongestOff {
		r.Held = 0
	}
	r.Leap, r.SpansBoot = r.Leap+by, spansBoot
	if r.Leap.Abs() <= Tolerance || spansBoot && r.Leap > 0 && r.Leap <= LongestOff {
		r.accept()
	}
}

// accept ends the doubt for all but pruning, which loses nothing by being late.
func (r *record) accept() {
	if r.Leap > Tolerance {
		r.Unmeasured += r.Leap
	}
	r.Leap, r.Held, r.SpansBoot = 0, 0, false
}

// Confirm takes the clock as right, on the word of a person or of another clock, unless it has leapt again since that leap was read.
func (d *LeapDetector) Confirm(leap time.Duration) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if r := &d.last; r.Leap == leap {
		r.Leap, r.Held, r.SpansBoot, r.Unmeasured = 0, 0, false, 0
	}
}

// Save keeps the reading for the next start, if it has changed or is getting old.
func (d *LeapDetector) Save() error {
	d.Read()
	d.mu.Lock()
	r, saved := d.last, d.saved
	d.mu.Unlock()
	if !saved.Wall.IsZero() && r.Leap == saved.Leap && r.Uptime-saved.Uptime < saveEvery {
		return nil
	}
	encoded, err := json.Marshal(r)
	if err == nil {
		err = disk.Replace(d.path, encoded)
	}
	if err != nil {
		return fmt.Errorf("save the clock's reading: %w", err)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.saved = r
	return nil
}
