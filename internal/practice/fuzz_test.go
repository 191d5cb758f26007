package practice_test

import (
	"slices"
	"testing"
	"time"

	"callvault/internal/practice"
)

func FuzzHours(f *testing.F) {
	for _, text := range []string{"always", "never", "", "Mon – Fri 8:00-12:30 13:30-18:00; sat 09:00-12:00", "fri-mon 22:00-02:30", "sun 01:30-02:15 02:30-03:10", "tue 23:00-00:00"} {
		f.Add(text)
	}
	zone, err := practice.ParseZone("America/New_York")
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text string) {
		hours, err := practice.ParseHours(text)
		if err != nil {
			return
		}
		// The text is what is stored.
		stored, err := practice.ParseHours(hours.String())
		if err != nil {
			t.Fatalf("%q is stored as %q, which cannot be read: %v", text, hours, err)
		}
		// The clocks change in each of these weeks.
		for _, from := range []time.Time{time.Date(2026, 3, 4, 12, 0, 0, 0, zone), time.Date(2026, 10, 28, 12, 0, 0, 0, zone)} {
			to := from.AddDate(0, 0, 7)
			openings := slices.Collect(practice.Site{Zone: zone, Hours: hours}.Openings(from, to))
			if again := slices.Collect(practice.Site{Zone: zone, Hours: stored}.Openings(from, to)); !slices.Equal(openings, again) {
				t.Fatalf("%q opens %v, and once stored %v", text, openings, again)
			}
			closed := from
			for _, open := range openings {
				if open.From.Before(closed) || !open.From.Before(open.To) || open.To.After(to) {
					t.Fatalf("%q opens out of order, or twice at once: %v", text, openings)
				}
				closed = open.To
			}
		}
	})
}
