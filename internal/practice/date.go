package practice

import (
	"time"

	"callvault/internal/platform/refusal"
)

// Date is a day on the calendar, in no zone. The zero value means no date.
type Date struct {
	Year  int
	Month time.Month
	Day   int
}

// ParseDate reads a date written as 2026-03-02.
func ParseDate(text string) (Date, error) {
	t, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return Date{}, refusal.Invalid("%q is not a date; write it as YYYY-MM-DD", text)
	}
	return DateOf(t), nil
}

// DateOf returns the date that t has in its own zone.
func DateOf(t time.Time) Date {
	year, month, day := t.Date()
	return Date{year, month, day}
}

// IsZero reports whether d is no date.
func (d Date) IsZero() bool { return d == Date{} }

// String writes the date as 2026-03-02, and no date as nothing.
func (d Date) String() string {
	if d.IsZero() {
		return ""
	}
	return d.Start(time.UTC).Format(time.DateOnly)
}

// AddDays moves along the calendar.
func (d Date) AddDays(n int) Date {
	// A year's report takes this step a great many times, and mostly within a month.
	if day := d.Day + n; day >= 1 && day <= 28 && !d.IsZero() {
		return Date{d.Year, d.Month, day}
	}
	return DateOf(time.Date(d.Year, d.Month, d.Day+n, 0, 0, 0, 0, time.UTC))
}

// After reports whether d is later than other.
func (d Date) After(other Date) bool { return d.number() > other.number() }

// Weekday returns the day of the week.
func (d Date) Weekday() time.Weekday { return d.Start(time.UTC).Weekday() }

// Start returns the first instant of the day in a zone.
func (d Date) Start(zone *time.Location) time.Time { return d.at(0, zone) }

// Whole returns all of the day in a zone.
func (d Date) Whole(zone *time.Location) Period {
	return Period{d.Start(zone), d.AddDays(1).Start(zone)}
}

// at returns the instant at which the wall clock first reads that many minutes
// past midnight, or jumps over that reading.
func (d Date) at(minutes int, zone *time.Location) time.Time {
	t := time.Date(d.Year, d.Month, d.Day, 0, minutes, 0, 0, zone)
	start, end := t.ZoneBounds()
	const farS = 2 * 24 * 60 * 60 // from any change of the clocks
	if (start.IsZero() || t.Unix()-start.Unix() > farS) && (end.IsZero() || end.Unix()-t.Unix() > farS) {
		return t
	}
	wanted := time.Date(d.Year, d.Month, d.Day, 0, minutes, 0, 0, time.UTC)
	_, offset := t.Zone()
	switch shown := t.Add(time.Duration(offset) * time.Second); {
	case shown.Before(wanted):
		return end
	case shown.After(wanted):
		return start
	}
	// In a repeated hour time.Date may have picked the second pass.
	_, before := start.Add(-time.Second).In(zone).Zone()
	if first := wanted.Add(-time.Duration(before) * time.Second); !start.IsZero() && first.Before(start) {
		return first.In(zone)
	}
	return t
}
