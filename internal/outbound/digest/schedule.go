package digest

import (
	"fmt"
	"time"

	"callvault/internal/insight/report"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
)

// Period is how much one e-mail covers. The values are stored.
type Period string

// A week runs from Monday, as the report's "Last week" does.
const (
	Week  Period = "week"
	Month Period = "month"
)

// Periods lists them all. A person may have both.
var Periods = []Period{Week, Month}

// ParsePeriod refuses any other word.
func ParsePeriod(text string) (Period, error) {
	if p := Period(text); p == Week || p == Month {
		return p, nil
	}
	return "", refusal.Invalid("the period must be week or month")
}

// Adjective is "Weekly" or "Monthly".
func (p Period) Adjective() string {
	if p == Week {
		return "Weekly"
	}
	return "Monthly"
}

// Days is how many days can be chosen: those that every such period has.
func (p Period) Days() int {
	if p == Week {
		return 7
	}
	return 28
}

func (p Period) around(day practice.Date) report.Dates {
	if p == Month {
		return report.MonthOf(day)
	}
	monday := day.AddDays(-int(day.Weekday()+6) % 7)
	return report.Dates{From: monday, To: monday.AddDays(6)}
}

func (p Period) before(d report.Dates) report.Dates { return p.around(d.From.AddDays(-1)) }

// lastEnded is the latest period that is over at every site.
func (p Period) lastEnded(r Reader, now time.Time) report.Dates {
	d := p.around(practice.DateOf(now.In(r.Zone())))
	for r.endOf(d).After(now) {
		d = p.before(d)
	}
	return d
}

// Schedule is when a person wants one period's e-mail.
type Schedule struct {
	Period Period
	// Day counts from 1 in the period that follows, and Hour is on the clock of the reader's first site.
	Day, Hour int

	since time.Time
}

// settling lets a call that began just before midnight end, and be counted.
const settling = time.Hour

func (s Schedule) check() error {
	if _, err := ParsePeriod(string(s.Period)); err != nil {
		return err
	}
	if s.Day < 1 || s.Day > s.Period.Days() || s.Hour < 0 || s.Hour > 23 {
		return refusal.Invalid("choose a day and a time from the lists")
	}
	return nil
}

// DayName is such as "Monday" or "the 2nd".
func (s Schedule) DayName() string {
	switch {
	case s.Period == Week:
		return time.Weekday(s.Day % 7).String()
	case s.Day/10 == 1 || s.Day%10 == 0 || s.Day%10 > 3:
		return fmt.Sprintf("the %dth", s.Day)
	}
	return fmt.Sprintf("the %d%s", s.Day, []string{"st", "nd", "rd"}[s.Day%10-1])
}

// String is such as "Weekly, on Monday at 07:00".
func (s Schedule) String() string {
	return fmt.Sprintf("%s, on %s at %02d:00", s.Period.Adjective(), s.DayName(), s.Hour)
}

// dueAt is the chosen time, or later if the days have not by then ended at all of the reader's sites.
func (s Schedule) dueAt(r Reader, d report.Dates) time.Time {
	day := d.To.AddDays(s.Day)
	chosen := time.Date(day.Year, day.Month, day.Day, s.Hour, 0, 0, 0, r.Zone())
	if earliest := r.endOf(d).Add(settling); earliest.After(chosen) {
		return earliest.In(r.Zone())
	}
	return chosen
}

// latest is the newest period whose time has come. No older one is ever sent, so downtime leaves no pile.
// It is not wanted if its time came before the schedule was chosen.
func (s Schedule) latest(r Reader, now time.Time) (d report.Dates, wanted bool) {
	d = s.Period.lastEnded(r, now)
	for s.dueAt(r, d).After(now) {
		d = s.Period.before(d)
	}
	return d, s.dueAt(r, d).After(s.since)
}
