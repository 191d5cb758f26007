package calllog

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
)

// repeatedTimeError is the error for a time that clocks showed twice.
type repeatedTimeError struct {
	text          string
	first, second time.Time
}

func (e *repeatedTimeError) Error() string {
	return fmt.Sprintf("%s happened twice in %s, as the clocks went back: add its UTC offset, such as %s",
		Quote(e.text), e.first.Location(), e.first.Format("-07:00"))
}

// Clock reads the local times of a log that a phone system wrote in order, oldest or newest first.
// Nobody can add an offset to such a log, so that order settles the hour that repeats in autumn.
type Clock struct {
	opts        Options
	first, last time.Time
}

// Clock takes times to be in the zone that was named, or else in the site's.
func (o Options) Clock() Clock {
	o.Zone = cmp.Or(o.Zone, o.SiteZone)
	return Clock{opts: o}
}

// Parse reads the time of the next line.
func (c *Clock) Parse(text string) (time.Time, error) {
	// Lines are written as calls end, so their starts are only roughly in order.
	const disorder = 10 * time.Minute
	t, err := c.opts.ParseTime(text)
	if twice, ok := errors.AsType[*repeatedTimeError](err); ok {
		newestFirst := c.last.Before(c.first) || c.last.Equal(c.first) && c.last.After(twice.second)
		t, err = twice.first, nil
		if newestFirst && twice.second.Sub(c.last) < disorder || !newestFirst && c.last.Sub(twice.first) > disorder {
			t = twice.second
		}
	}
	if err != nil {
		return time.Time{}, err
	}
	if c.last = t; c.first.IsZero() {
		c.first = t
	}
	return t, nil
}

var toTheMinute = regexp.MustCompile(`(?i)[ T]\d\d?:\d\d( ?[ap]m)?$`)

// CheckSeconds refuses a time that has lost its seconds, in a log whose calls cannot be read without them.
func CheckSeconds(text string) error {
	if strings.Count(text, ":") == 1 && toTheMinute.MatchString(text) {
		return fmt.Errorf("%s has no seconds, which a spreadsheet drops when it saves as CSV: import the file as the phone system wrote it, or save it as .xlsx", Quote(text))
	}
	return nil
}

// ParseWall reads a time to the second as the clock showed it, as if that were in UTC.
func (o Options) ParseWall(text string) (time.Time, error) {
	if t, err := time.Parse(time.DateTime, text); err == nil {
		return t, nil
	}
	o.Zone = time.UTC
	t, err := o.ParseTime(text)
	return t.UTC(), cmp.Or(err, CheckSeconds(text))
}
