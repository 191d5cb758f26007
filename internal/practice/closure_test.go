package practice_test

import (
	"strings"
	"testing"

	"callvault/internal/practice"
)

func TestAClosureTakesItsTimeOutOfTheOpeningHours(t *testing.T) {
	for _, c := range []struct {
		when         [4]string
		yearly       bool
		closed, open string
	}{
		{[4]string{"2026-12-25"}, false,
			"2026-12-25T00:00:00-05:00 2026-12-25T23:59:59-05:00", "2026-12-24T23:59:59-05:00 2026-12-26T00:00:00-05:00 2027-12-25T12:00:00-05:00"},
		{[4]string{"2026-03-08", "12:00", "", "14:00"}, false, // the day that the clocks change
			"2026-03-08T12:00:00-04:00 2026-03-08T13:59:00-04:00", "2026-03-08T11:59:00-04:00 2026-03-08T14:00:00-04:00"},
		{[4]string{"2026-12-31", "13:00", "2027-01-02", "09:00"}, true,
			"2026-12-31T13:00:00-05:00 2029-01-01T12:00:00-05:00 2029-01-02T08:59:00-05:00",
			"2026-01-01T12:00:00-05:00 2028-12-31T12:59:00-05:00 2029-01-02T09:00:00-05:00 2029-07-01T12:00:00-04:00"},
		{[4]string{"2028-02-29"}, true, "2032-02-29T12:00:00-05:00", "2029-02-28T12:00:00-05:00 2029-03-01T12:00:00-05:00"},
	} {
		closure, err := practice.ParseClosure(c.when[0], c.when[1], c.when[2], c.when[3])
		if err != nil {
			t.Fatal(err)
		}
		closure.Yearly = c.yearly
		s := site(t, "America/New_York", "always")
		s.Closures = []practice.Closure{closure}
		for want, times := range map[bool]string{false: c.closed, true: c.open} {
			for at := range strings.FieldsSeq(times) {
				if got := s.OpenAt(instant(t, at)); got != want {
					t.Errorf("closed %s: open at %s = %v", closure.When(), at, got)
				}
			}
		}
	}
}

func TestHoursSurviveTheForm(t *testing.T) {
	for typed, want := range map[string]string{
		"always":                               "always",
		"never":                                "never",
		"mon-fri 08:00-18:30, sat 09:00-12:00": "Mon-Fri 08:00-18:30, Sat 09:00-12:00",
		"mon, wed 8:00-12:30 13:30-18:00":      "Mon 08:00-12:30 13:30-18:00, Wed 08:00-12:30 13:30-18:00",
		"sun 22:00-06:00":                      "Sun 22:00-06:00",
		"mon-fri 09:00-05:00+1":                "Mon-Fri 09:00-05:00+1",
		"sat 00:00-24:00 22:00-06:00":          "Sat 00:00-06:00+1",
	} {
		days := site(t, "UTC", typed).Hours.Days()
		got, err := practice.HoursOfDays(days)
		if err != nil || !strings.EqualFold(got.String(), want) || got.Days() != days {
			t.Errorf("%q came back as %q, %v", typed, got, err)
		}
	}
}
