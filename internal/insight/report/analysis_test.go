package report_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
)

func TestAnAnalysisCountsAsTheBoardDoes(t *testing.T) {
	l := newLedger(t, "mon-fri 08:15-18:00", "2026-06-01 12:00")
	random, waits := rand.New(rand.NewPCG(1, 2)), []int{-1, 0, 4, 5, 59, 60, 61, 119, 120, 299, 300}
	for _, outcome := range append([]call.Outcome{""}, call.Outcomes...) {
		for _, wait := range waits {
			l.calls(1+random.IntN(9), utc("2026-01-01 00:00").Add(time.Duration(random.Int64N(int64(120*24*time.Hour)))), "", outcome, wait)
		}
	}
	l.exec(`UPDATE calls SET expires_at = started_at WHERE outcome = '' AND wait_s < 60`)
	in := l.days("2026-01-01", "2026-05-31")
	want, err := l.Figures(t.Context(), in)
	a := l.analyse(report.Query{Range: in, NamedBy: &practice.Directory{}})
	halves := l.analyse(report.Query{Range: in, Open: new(true)}).Figures
	halves.Merge(&l.analyse(report.Query{Range: in, Open: new(false)}).Figures)
	for name, got := range map[string]report.Figures{
		"total": a.Figures, "days": a.Over(report.Dates{From: in.From, To: in.To}).Figures, "queues": a.Queues[0].Figures, "open and closed": halves,
	} {
		if err != nil || got != want {
			t.Errorf("%s: got %+v, want %+v, %v", name, got, want, err)
		}
	}
}

func TestPercentilesAndCallers(t *testing.T) {
	l := newLedger(t, "mon-fri 08:00-18:00", "2026-02-10 12:00")
	open, closed := utc("2026-02-02 09:00"), utc("2026-02-02 07:59")
	for wait := 1; wait <= 10; wait++ {
		l.calls(1, open, "+12025550141", call.Answered, wait*10)
	}
	l.calls(1, open, "", call.Answered, -1)
	l.calls(2, closed, "+12025550141", call.Missed, 0)
	l.calls(3, closed, "+12025550142", call.Abandoned, 900)
	l.calls(1, utc("2026-02-03 09:00"), "+12025550142", call.Answered, 1)

	in := l.days("2026-02-02", "2026-02-02")
	a := l.analyse(report.Query{Range: in})
	if got := fmt.Sprint(*a.MedianWaitS, *a.P90WaitS, a.Slowest, a.Callers, a.Unreached, a.UnreachedCalls, a.Withheld); got != "50 90 2 2 1 3 1" {
		t.Errorf("all hours gave %s", got)
	}
	// Someone who rang too early and was answered later did get through.
	a = l.analyse(report.Query{Range: in, Open: new(false)})
	if got := fmt.Sprint(a.MedianWaitS, a.Inbound(), a.Callers, a.Unreached, a.Withheld); got != "<nil> 5 2 1 0" {
		t.Errorf("out of hours gave %s", got)
	}
}

func TestClockChangeDays(t *testing.T) {
	l := newLedger(t, "sun 00:00-03:00", "2026-11-01 12:00")
	l.listen("2026-01-01 00:00")
	for _, c := range []struct {
		day                     string
		calls, open, atHalfPast int64
	}{{"2026-03-29", 46, 4, 0}, {"2026-10-25", 50, 8, 2}} {
		// One call every real half hour, from well before the day until well after.
		for i := range 60 {
			l.calls(1, utc(c.day+" 00:10").Add(time.Duration(i-6)*30*time.Minute), "", call.Answered, 1)
		}
		in := l.days(c.day, c.day)
		a := l.analyse(report.Query{Range: in})
		sunday := a.Week(0.8)[time.Sunday]
		open := l.analyse(report.Query{Range: in, Open: new(true)})
		if a.Inbound() != c.calls || a.Days[in.From].Inbound() != c.calls || open.Inbound() != c.open || sunday[3].Inbound() != c.atHalfPast {
			t.Errorf("%s: %d calls, %d in opening hours and %d at 01:30, want %+v", c.day, a.Inbound(), open.Inbound(), sunday[3].Inbound(), c)
		}
		// A half hour that came twice is no busier, and one that never came is not quiet.
		for i, slot := range sunday {
			if (slot.Typical == nil) != (slot.Inbound() == 0) || slot.Typical != nil && *slot.Typical != 1 {
				t.Errorf("%s: half hour %d has %d calls, and typically %v", c.day, i, slot.Inbound(), slot.Typical)
			}
		}
	}
}

func TestAnOutageIsNotACalmMorning(t *testing.T) {
	l := newLedger(t, "always", "2026-02-24 12:00")
	l.listen("2026-01-01 00:00")
	l.site.TargetS = 20
	l.calls(100, utc("2026-02-09 09:05"), "", call.Answered, 1) // The site's first day: the Monday before is not a quiet one.
	l.calls(100, utc("2026-02-23 09:05"), "", call.Answered, 1)
	l.calls(4, utc("2026-02-16 09:01"), "", call.Answered, 1)
	l.incident("downtime", "2026-02-16 09:02", "2026-02-16 11:00")
	atNine := func(from, to string) report.Slot {
		return l.analyse(report.Query{Range: l.days(from, to)}).Week(0.8)[time.Monday][18]
	}

	if s := atNine("2026-02-01", "2026-02-28"); s.Inbound() != 204 || *s.Typical != 100 || *s.Staff != 14 || !s.Troubled || s.Short {
		t.Errorf("the month has %v calls and %v staff: %+v", *s.Typical, *s.Staff, s)
	}
	if s := atNine("2026-02-16", "2026-02-22"); s.Typical != nil || s.Staff != nil || !s.Troubled || !s.Short {
		t.Errorf("the week of the outage claims to know its Monday: %+v", s)
	}
}

func TestThePeriodBefore(t *testing.T) {
	for _, c := range [][3]string{
		{"2026-02-01", "2026-02-28", "January 2026"},
		{"2025-10-01", "2025-12-31", "July to September 2025"},
		{"2025-01-01", "2025-12-31", "2024"},
		{"2026-01-01", "2026-12-31", "1 January to 10 March 2025"},
		{"2026-03-01", "2026-03-31", "1 to 10 February 2026"},
		{"2026-03-02", "2026-03-02", "Monday 23 February 2026"},
		{"2026-01-05", "2026-01-18", "22 December 2025 to 4 January 2026"},
	} {
		if got := (report.Dates{From: date(c[0]), To: date(c[1])}).Before(date("2026-03-10")).String(); got != c[2] {
			t.Errorf("before %s to %s is %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestAYearEarlierOnTheSecondOfJanuary(t *testing.T) {
	for _, c := range [][3]string{
		{"2027-01-01", "2027-12-31", "1 to 2 January 2026"},
		{"2026-10-01", "2026-12-31", "October to December 2025"},
		{"2025-02-01", "2025-02-28", "February 2024"},
		{"2026-12-27", "2027-01-02", "28 December 2025 to 3 January 2026"},
	} {
		if got := (report.Dates{From: date(c[0]), To: date(c[1])}).YearBefore(date("2027-01-02")).String(); got != c[2] {
			t.Errorf("a year before %s to %s is %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestAPeriodIsNotOverUntilItIsAtEverySite(t *testing.T) {
	l := newLedger(t, "always", "2027-01-01 00:30")
	west := l.site
	west.ID, west.Zone = 2, time.FixedZone("west", -8*60*60)
	in := l.days("2026-12-31", "2026-12-31")
	for _, want := range []bool{false, true} {
		c, err := l.CompareWith(t.Context(), report.Query{Range: in}, report.Dates{From: date("2026-12-24"), To: date("2026-12-24")}, date("2027-01-01"))
		if err != nil || c.Unfinished() != want {
			t.Errorf("with %d sites, unfinished is %v (%v)", len(in.Sites), c.Unfinished(), err)
		}
		in.Sites = append(in.Sites, west)
	}
}

func TestStepsCoverEveryDayOnce(t *testing.T) {
	for days, want := range map[int]string{62: "62 day", 63: "10 week", 400: "14 month"} {
		whole := report.Dates{From: date("2025-01-15"), To: date("2025-01-15").AddDays(days - 1)}
		steps, unit := whole.Steps()
		next := whole.From
		for _, step := range steps {
			if step.From != next {
				t.Errorf("%d days: a step begins on %v, not %v", days, step.From, next)
			}
			next = step.To.AddDays(1)
		}
		if got := fmt.Sprint(len(steps), " ", unit); got != want || next != whole.To.AddDays(1) {
			t.Errorf("%d days make %s ending before %v, want %s", days, got, next, want)
		}
	}
}
