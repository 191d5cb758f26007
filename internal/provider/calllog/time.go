package calllog

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	// Date, hour, minute, second, fraction, half of the day, zone.
	dateAndTime = regexp.MustCompile(`(?i)^(.+?)(?:T|,? at |,? )(\d{1,2}):([0-5]\d)(?::([0-5]\d)(?:[.,](\d+))?)? ?(?:([ap])\.?m\b\.?)? ?(.*)$`)
	compactTime = regexp.MustCompile(`^(\d{8}T\d\d)(\d\d)(\d\d)`)
	timeFirst   = regexp.MustCompile(`^(\d\d?:\d\d:\d\d [A-Z]+) (\d{4}-\d\d-\d\d)$`)
	// A workbook's date column and its time column may each hold both, and show one.
	twoCells  = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)(?: \d\d:[\d:.]+)? (?:\d{4}-\d\d-\d\d )?(\d\d?:\d\d[\d:.]*)$`)
	utcOffset = regexp.MustCompile(`(?i)^(?:Z|UTC|GMT|(?:UTC|GMT)?([+-])([01]?\d)(?::?([0-5]\d))?(?: \(?[a-z]+\)?)?)$`)

	// These lengths keep to the years in which there have been call logs.
	unixSeconds = regexp.MustCompile(`^(\d{9}|1\d{9})$`)
	unixMillis  = regexp.MustCompile(`^(9\d{11}|1\d{12})$`)
	serialDay   = regexp.MustCompile(`^[3-6]\d{4}[.,]\d+$`)
)

// serialEpoch is day zero of a spreadsheet's dates.
var serialEpoch = time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)

// ParseTime reads a date with a time of day.
func (o Options) ParseTime(text string) (time.Time, error) {
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return t, nil
	}
	if wall, err := time.Parse(time.DateTime, strings.Replace(text, "T", " ", 1)); err == nil {
		return o.inZone(text, wall, "")
	}
	number, _ := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	switch {
	case unixSeconds.MatchString(text):
		return time.Unix(int64(number), 0).UTC(), nil
	case unixMillis.MatchString(text):
		return time.UnixMilli(int64(number)).UTC(), nil
	case serialDay.MatchString(text):
		return o.inZone(text, serialEpoch.Add(time.Duration(number*24*float64(time.Hour))).Round(time.Second), "")
	}

	spaced := timeFirst.ReplaceAllString(compactTime.ReplaceAllString(text, "$1:$2:$3"), "$2 $1")
	spaced = twoCells.ReplaceAllString(spaced, "$1 $2")
	m := dateAndTime.FindStringSubmatch(spaced)
	if m == nil || atoi(m[2]) > 23 || (m[6] != "" && atoi(m[2]) > 12) {
		return time.Time{}, fmt.Errorf("%s is not a date with a time of day: write it like 2026-03-04T09:30:00-05:00", Quote(text))
	}
	day, err := o.parseDate(m[1])
	if err != nil {
		return time.Time{}, err
	}
	hour := atoi(m[2])
	switch strings.ToLower(m[6]) {
	case "a":
		hour %= 12
	case "p":
		hour = hour%12 + 12
	}
	wall := time.Date(day.Year(), day.Month(), day.Day(), hour, atoi(m[3]), atoi(m[4]), atoi((m[5] + "000000000")[:9]), time.UTC)
	return o.inZone(text, wall, m[7])
}

// offsetZone returns the zone of an offset such as UTC-05:00, or nil for any other text.
func offsetZone(text string) *time.Location {
	m := utcOffset.FindStringSubmatch(text)
	if m == nil {
		return nil
	}
	offset := atoi(m[2])*3600 + atoi(m[3])*60
	if m[1] == "-" {
		offset = -offset
	}
	return time.FixedZone("", offset)
}

// inZone returns the moment at which clocks showed wall, in the zone written
// after it or else in the one that the user named.
func (o Options) inZone(text string, wall time.Time, written string) (time.Time, error) {
	if zone := offsetZone(written); zone != nil {
		_, offset := wall.In(zone).Zone()
		return wall.Add(-time.Duration(offset) * time.Second).In(zone), nil
	}
	if o.Zone == nil {
		// An abbreviation will not do: IST is India, Ireland and Israel.
		return time.Time{}, fmt.Errorf("%s has no UTC offset: name the log's time zone with --tz, such as --tz America/New_York", Quote(text))
	}

	// Around a change of the clocks, either side's offset may apply, or both, or neither.
	var found time.Time
	for _, near := range []time.Time{wall.AddDate(0, 0, -1), wall.AddDate(0, 0, 1)} {
		name, offset := near.In(o.Zone).Zone()
		t := wall.Add(-time.Duration(offset) * time.Second).In(o.Zone)
		if _, actual := t.Zone(); actual != offset || (written != "" && !strings.EqualFold(written, name)) {
			continue
		}
		if !found.IsZero() && !found.Equal(t) {
			return time.Time{}, &repeatedTimeError{text, found, t}
		}
		found = t
	}
	if found.IsZero() {
		return time.Time{}, fmt.Errorf("%s is not a time that clocks showed in %s: correct it or check --tz", Quote(text), o.Zone)
	}
	return found, nil
}
