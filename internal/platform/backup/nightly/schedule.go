package nightly

import "time"

const (
	// Hour is when a night's backup is due, by the practice's clock.
	Hour = 2
	// grace is how long after that it counts as missed.
	grace = 4 * time.Hour
	// settle keeps a backup out of the way of a start, which has a spool to drain and sweeps to make.
	settle = 5 * time.Minute
	// The wait after a failure doubles from retryFirst, since each attempt may read the whole database.
	retryFirst, retryDoublings = 15 * time.Minute, 4
	// headStart goes to the instance that took the last backup, so that the files stay in one folder.
	// After a failure it goes to the others, whose disks may be sound.
	headStart = 10 * time.Minute
)

// lastNight is the latest time at which a backup fell due, in now's zone.
func lastNight(now time.Time) time.Time {
	year, month, day := now.Date()
	if due := time.Date(year, month, day, Hour, 0, 0, 0, now.Location()); !due.After(now) {
		return due
	}
	return time.Date(year, month, day-1, Hour, 0, 0, 0, now.Location())
}

// believed is t, or zero if it comes from a clock that had leapt ahead.
func believed(t, now time.Time) time.Time {
	if t.Sub(now) > time.Hour {
		return time.Time{}
	}
	return t
}

// Missed reports whether a night has gone by without a good backup. now is in the practice's zone.
func (s Status) Missed(now time.Time) bool {
	night := lastNight(now.Add(-grace))
	return s.expected() && believed(s.ExpectedSince, now).Before(night) && believed(s.Good.TakenAt, now).Before(night)
}

// Failing reports whether the last attempt failed.
func (s Status) Failing() bool { return s.expected() && s.Failures > 0 }

func (s Status) expected() bool { return !s.Off() && !s.ExpectedSince.IsZero() }

// due reports whether this instance should take a backup now. A night that was missed stays due, so downtime only delays it.
func (s Status) due(now, startedAt time.Time, instance string) bool {
	switch {
	case !s.expected():
		return false
	case !s.AskedAt.IsZero():
		return true
	case now.Sub(startedAt).Abs() < settle:
		return false
	}
	at, first := lastNight(now), s.TriedBy == instance || s.TriedBy == ""
	if s.Failures > 0 {
		at, first = believed(s.FailedAt, now).Add(retryFirst<<min(s.Failures-1, retryDoublings)), !first
	} else if s.RunningSince.IsZero() && !believed(s.Good.TakenAt, now).Before(at) {
		return false
	}
	if !first {
		at = at.Add(headStart)
	}
	return !now.Before(at)
}
