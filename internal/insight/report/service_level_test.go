package report_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
)

// wantLevel checks the quick figures, the analysis and the lists against the calls for and against the service level.
func (l *ledger) wantLevel(in report.Range, met, missed int64) report.Figures {
	l.t.Helper()
	f, err := l.Figures(l.t.Context(), in)
	if a := l.analyse(report.Query{Range: in}); err != nil || a.Figures != f || f.InTarget() != met || f.OutOfTarget() != missed {
		l.t.Errorf("%v to %v: want %d met and %d missed, got %+v and in the analysis %+v, %v", in.From, in.To, met, missed, f, a.Figures, err)
	}
	for inTarget, want := range map[bool]int64{true: met, false: missed} {
		filter := report.Filter{Range: in, InTarget: &inTarget}
		counted, errCount := l.Count(l.t.Context(), filter)
		page, errPage := l.Calls(l.t.Context(), filter, report.Cursor{}, 100)
		if errCount != nil || errPage != nil || counted.Total() != want || int64(len(page.Calls)) != want {
			l.t.Errorf("in target %v: %d counted and %d listed, want %d (%v, %v)", inTarget, counted.Total(), len(page.Calls), want, errCount, errPage)
		}
	}
	return f
}

func TestCallsWithNoKnownWaitDoNotFlatterTheServiceLevel(t *testing.T) {
	l := newLedger(t, "always", "2026-03-03 12:00")
	at, in := utc("2026-03-02 09:00"), l.days("2026-03-02", "2026-03-02")
	l.calls(9, at, "", call.Answered, 20)
	l.calls(2, at, "", call.Abandoned, 4)
	for _, outcome := range []call.Outcome{call.Abandoned, call.Missed, call.Voicemail} {
		l.calls(3, at, "", outcome, -1)
	}
	l.calls(1, at, "", call.Unknown, -1)
	l.calls(1, at, "", call.Answered, -1) // exactly a tenth
	if f := l.wantLevel(in, 9, 9); f.ServiceLevel() == nil || *f.ServiceLevel() != 0.5 || f.ServiceLevelNote() != "" {
		t.Errorf("with a tenth unknown: %+v, %q", f, f.ServiceLevelNote())
	}
	l.calls(1, at, "", call.Answered, -1)
	if f := l.wantLevel(in, 9, 9); f.ServiceLevel() != nil || !strings.Contains(f.ServiceLevelNote(), "2 of 11") {
		t.Errorf("with over a tenth unknown: %+v, %q", f, f.ServiceLevelNote())
	}
}

func TestEachCallIsJudgedByTheTargetAndHoursOfItsOwnDay(t *testing.T) {
	l := newLedger(t, "mon-sun 08:00-18:00", "2026-06-10 12:00")
	l.listen("2026-01-01 00:00")
	// London's 10 June begins at 23:00 UTC.
	for _, at := range []time.Time{utc("2026-06-09 08:00"), utc("2026-06-09 23:00").Add(-time.Second), utc("2026-06-09 23:00"), utc("2026-06-10 08:00")} {
		l.calls(10, at, "", call.Answered, 30)
		l.calls(1, at, "", call.Abandoned, 7)
	}
	staff := func() int {
		return *l.analyse(report.Query{Range: l.days("2026-06-09", "2026-06-09")}).Week(0.8)[time.Tuesday][18].Staff
	}
	before := staff()
	hours, err := practice.ParseHours("mon-sun 10:00-18:00")
	if err == nil {
		err = l.site.Amend(practice.Amendment{Hours: &hours, TargetS: new(int32(10)), ShortS: new(int32(10))}, utc("2026-06-10 12:00"))
	}
	if err != nil {
		t.Fatal(err)
	}

	l.wantLevel(l.days("2026-06-09", "2026-06-09"), 20, 2)
	l.wantLevel(l.days("2026-06-10", "2026-06-10"), 0, 20)
	l.wantLevel(report.Range{Sites: []practice.Site{l.site}, TodayOnly: true}, 0, 20)
	both := l.days("2026-06-01", "2026-06-30")
	l.wantLevel(both, 20, 22)
	other := l.site
	other.ID = 2
	l.wantLevel(report.Range{Sites: []practice.Site{other, l.site}}, 20, 22)

	listed, err := l.Count(t.Context(), report.Filter{Range: both, Open: new(true)})
	if got := fmt.Sprint(l.analyse(report.Query{Range: both, Open: new(true)}).Inbound(), listed.Total(), err); got != "11 11 <nil>" {
		t.Errorf("in opening hours: %s, want only the first morning's 11", got)
	}
	if after := staff(); after != before {
		t.Errorf("yesterday needed %d people, and now %d", before, after)
	}
}
