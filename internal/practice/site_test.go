package practice_test

import (
	"strings"
	"testing"
	"time"

	"callvault/internal/practice"
)

func site(t *testing.T, zone, hours string) practice.Site {
	t.Helper()
	z, err := practice.ParseZone(zone)
	if err != nil {
		t.Fatal(err)
	}
	h, err := practice.ParseHours(hours)
	if err != nil {
		t.Fatal(err)
	}
	return practice.Site{Zone: z, Hours: h}
}

func instant(t *testing.T, text string) time.Time {
	t.Helper()
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		t.Fatal(err)
	}
	return at
}

func TestOpenAtFollowsTheSitesOwnClock(t *testing.T) {
	cases := []struct {
		hours, at string // 2 March 2026 is a Monday
		open      bool
	}{
		{"mon-fri 08:00-18:30, sat 09:00-12:00", "2026-03-02T08:00:00-05:00", true},
		{"mon-fri 08:00-18:30, sat 09:00-12:00", "2026-03-02T12:59:59Z", false},
		{"mon-fri 08:00-18:30, sat 09:00-12:00", "2026-03-02T18:30:00-05:00", false},
		{"mon-fri 08:00-18:30, sat 09:00-12:00", "2026-03-07T11:00:00-05:00", true},
		{"mon-fri 08:00-18:30, sat 09:00-12:00", "2026-03-08T11:00:00-04:00", false},
		{"Monday - Friday 8:00 - 12:30 13:30-18:00", "2026-03-03T13:00:00-05:00", false},
		{"mon, wed 08:00-12:00", "2026-03-02T09:00:00-05:00", true},
		{"sat-mon 22:00-06:00", "2026-03-03T05:59:00-05:00", true},
		{"sat-mon 22:00-06:00", "2026-03-04T05:59:00-05:00", false},
		{"always", "2026-03-08T03:00:00-04:00", true},
		{"never", "2026-03-02T09:00:00-05:00", false},
	}
	for _, c := range cases {
		if got := site(t, "America/New_York", c.hours).OpenAt(instant(t, c.at)); got != c.open {
			t.Errorf("%q at %s: open = %v", c.hours, c.at, got)
		}
	}
}

func TestBadHoursNameTheirFault(t *testing.T) {
	for hours, want := range map[string]string{
		"":                    "times are missing",
		"mon 08:00-12:00 tue": "times are missing",
		"08:00-18:00":         "no days before it",
		"mon-fry 08:00-18:00": `"mon-fry"`,
		"mon 08:00-25:00":     `"08:00-25:00"`,
		"mon 9am-5pm":         `"9am-5pm"`,
	} {
		if _, err := practice.ParseHours(hours); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error %v, want one with %s", hours, err, want)
		}
	}
}

func TestOpeningTimeSkipsTheWeekend(t *testing.T) {
	s := site(t, "America/New_York", "mon-fri 08:00-18:00")
	at, ok := s.OpenFor(time.Hour, instant(t, "2026-03-06T17:40:00-05:00"), instant(t, "2026-03-09T12:00:00-04:00"))
	if want := instant(t, "2026-03-09T08:40:00-04:00"); !ok || !at.Equal(want) {
		t.Errorf("got %v, %v; want %v", at, ok, want)
	}
}

func TestDaysBeginRightWhenTheClocksChange(t *testing.T) {
	cases := []struct{ zone, date, start string }{
		{"America/New_York", "2026-03-09", "2026-03-09T00:00:00-04:00"},
		{"America/New_York", "2026-11-02", "2026-11-02T00:00:00-05:00"},
		{"America/Santiago", "2026-09-06", "2026-09-06T01:00:00-03:00"}, // midnight is skipped
		{"Asia/Beirut", "2026-03-29", "2026-03-29T01:00:00+03:00"},
		{"America/Havana", "2026-11-01", "2026-11-01T00:00:00-04:00"}, // midnight comes twice
		{"Atlantic/Azores", "2026-10-25", "2026-10-25T00:00:00Z"},
	}
	for _, c := range cases {
		date, err := practice.ParseDate(c.date)
		if got := date.Start(site(t, c.zone, "always").Zone); err != nil || !got.Equal(instant(t, c.start)) {
			t.Errorf("%s in %s begins %v, want %s (%v)", c.date, c.zone, got, c.start, err)
		}
	}
}
