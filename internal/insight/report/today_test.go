package report_test

import (
	"testing"

	"callvault/internal/call"
	"callvault/internal/practice"
)

func TestTodayTellsOfOutagesUntilTheyAreSwept(t *testing.T) {
	l := newLedger(t, "always", "2026-02-10 12:00")
	l.listen("2026-02-01 00:00")
	l.calls(1, utc("2026-02-01 09:00"), "", call.Answered, 1)
	l.incident("downtime", "2026-02-09 08:00", "2026-02-09 09:00")
	l.incident("downtime", "2026-02-10 08:00", "2026-02-10 09:00")
	l.incident("backlog_age", "2026-02-10 10:00", "2026-02-10 10:05")
	gaps := func() []practice.Period {
		days, err := l.Today(t.Context(), []practice.Site{l.site})
		if err != nil {
			t.Fatal(err)
		}
		return days[l.site.ID].Gaps
	}
	if got := gaps(); len(got) != 1 || !got[0].From.Equal(utc("2026-02-10 08:00")) || !got[0].To.Equal(utc("2026-02-10 09:00")) {
		t.Errorf("the gaps are %v, want 08:00 to 09:00 today", got)
	}
	l.sweep("manual", "2026-02-10 07:00", "2026-02-10 11:00", "2026-02-10 11:00", "")
	if got := gaps(); len(got) != 0 {
		t.Errorf("after a sweep the gaps are %v", got)
	}
}
