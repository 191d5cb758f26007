package callback

import (
	"time"

	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
)

// Pause is a quick choice of how long to put a row off.
type Pause string

// The quick choices. The empty one leaves the row where it is.
const (
	NoPause        Pause = ""
	HalfHour       Pause = "30m"
	OneHour        Pause = "1h"
	TwoHours       Pause = "2h"
	FourHours      Pause = "4h"
	NextWorkingDay Pause = "next_day"
)

// Pauses lists them in the order that pages offer them.
var Pauses = []Pause{HalfHour, OneHour, TwoHours, FourHours, NextWorkingDay, NoPause}

var pauseLengths = map[Pause]time.Duration{HalfHour: 30 * time.Minute, OneHour: time.Hour, TwoHours: 2 * time.Hour, FourHours: 4 * time.Hour}

// Why a time is refused.
var (
	ErrBadTime   = refusal.Invalid("choose a time to try again that is still to come, and within %d days", PutOffMost/(24*time.Hour))
	ErrNoOpening = refusal.Invalid("the site does not open in the next %d days, so choose a time", PutOffMost/(24*time.Hour))
)

// When is the time to try again, as a person gave it.
type When struct {
	Pause Pause
	// Clock is a time on the site's clock, written as 2026-03-02T14:30. It outranks Pause.
	Clock string
}

// at is nil for a row that is not to be put off.
func (w When) at(site practice.Site, now time.Time) (*time.Time, error) {
	length, fixed := pauseLengths[w.Pause]
	switch {
	case w.Clock != "":
		t, err := time.ParseInLocation("2006-01-02T15:04", w.Clock, site.Zone)
		if err != nil || !t.After(now) || t.Sub(now) > PutOffMost {
			return nil, ErrBadTime
		}
		return &t, nil
	case fixed:
		return new(now.Add(length)), nil
	case w.Pause == NextWorkingDay:
		return nextWorkingDay(site, now)
	case w.Pause == NoPause:
		return nil, nil
	default:
		return nil, ErrBadTime
	}
}

// earliestHour keeps a site that is open all night from waking a caller.
const earliestHour = 8

func nextWorkingDay(site practice.Site, now time.Time) (*time.Time, error) {
	for open := range site.Openings(site.Day(now).AddDays(1).Start(site.Zone), now.Add(PutOffMost)) {
		day := site.Day(open.From)
		if t := practice.Later(open.From, time.Date(day.Year, day.Month, day.Day, earliestHour, 0, 0, 0, site.Zone)); t.Before(open.To) {
			return &t, nil
		}
	}
	return nil, ErrNoOpening
}
