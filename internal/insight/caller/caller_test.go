package caller

import (
	"fmt"
	"testing"
	"time"

	"callvault/internal/insight/report"
	"callvault/internal/practice"
)

func TestDaysWithNoRecordAreGapsUnlessAFileSpansAClosure(t *testing.T) {
	t.Parallel()
	hours, err := practice.ParseHours("mon-fri 08:00-18:00")
	if err != nil {
		t.Fatal(err)
	}
	friday := practice.Date{Year: 2026, Month: time.March, Day: 6}
	standings := map[rune]report.Standing{'i': report.Imported, '-': report.NoData, 'g': report.Gap, 'p': report.Provisional, 'r': report.Reconciled}
	for days, want := range map[string]string{
		"i--i":  "true [imported]",
		"i---i": "false [imported no_data imported]",
		"i--":   "false [imported no_data]",
		"i--p":  "false [imported no_data provisional]",
		"rrp":   "true [reconciled provisional]",
		"rgr":   "false [reconciled gap reconciled]",
		"":      "false []",
	} {
		site := report.SiteCoverage{Site: practice.Site{ID: 1, Zone: time.UTC, Hours: hours}}
		for i, letter := range days {
			site.Days = append(site.Days, report.DayStanding{Date: friday.AddDays(i), Standing: standings[letter]})
		}
		var runs []report.Standing
		for _, run := range runsOf(report.Range{}, site) {
			runs = append(runs, run.Standing)
		}
		if got := fmt.Sprint(coverageOf(report.Range{}, report.Completeness{Sites: []report.SiteCoverage{site}}, nil).Complete(), runs); got != want {
			t.Errorf("%q from a Friday: %s, want %s", days, got, want)
		}
	}
}

func TestDaysThatTheReportsDoNotListHaveNoRecord(t *testing.T) {
	t.Parallel()
	march := func(day int) (d practice.Date) {
		if day > 0 {
			d = practice.Date{Year: 2026, Month: time.March, Day: day}
		}
		return d
	}
	for name, test := range map[string]struct {
		from, to, made, closed, firstCall, listed int
		want                                      string
	}{
		"before its first call":      {to: 10, made: 5, firstCall: 20, want: "[5-10 no_data]"},
		"with no call ever":          {to: 10, made: 5, want: "[5-10 no_data]"},
		"closed part of the way":     {to: 10, made: 5, closed: 8, want: "[5-7 no_data]"},
		"closed throughout":          {to: 10, made: 5, closed: 5, want: "[]"},
		"not yet made":               {to: 10, made: 15, firstCall: 15, want: "[]"},
		"older than its imports":     {to: 10, made: 15, firstCall: 12, want: "[10-10 no_data]"},
		"listed from its first call": {to: 10, made: 5, firstCall: 10, listed: 10, want: "[10-10 imported]"},
		"listed from a later day":    {from: 2, made: 15, firstCall: 10, listed: 10, want: "[2-9 no_data 10-10 imported]"},
		"listed from the day asked":  {from: 10, made: 15, firstCall: 10, listed: 10, want: "[10-10 imported]"},
		"in the future":              {from: 25, to: 26, made: 5, firstCall: 5, want: "[]"},
	} {
		site := report.SiteCoverage{Site: practice.Site{ID: 1, Zone: time.UTC, CreatedAt: march(test.made).Start(time.UTC)}, FirstCallDay: march(test.firstCall)}
		if test.closed > 0 {
			site.Site.ClosedAt = march(test.closed).Start(time.UTC)
		}
		if test.listed > 0 {
			site.Days = []report.DayStanding{{Date: march(test.listed), Standing: report.Imported}}
		}
		var runs []string
		for _, run := range runsOf(report.Range{From: march(test.from), To: march(test.to)}, site) {
			runs = append(runs, fmt.Sprintf("%d-%d %s", run.From.Day, run.To.Day, run.Standing))
		}
		if got := fmt.Sprint(runs); got != test.want {
			t.Errorf("%s: %s, want %s", name, got, test.want)
		}
	}
}

func TestANoteWithANameOrANumberIsDoubted(t *testing.T) {
	t.Parallel()
	for note, want := range map[string]bool{
		"About ZOË’s inhaler": true, "Try her son on 020 7946 0143": true, "Mr Lee rang": true,
		"Cannot sleep, booked 14:30": false, "Wants a letter": false, "": false,
	} {
		if got := MayNameOthers(note, []string{"Zoë A Lee"}); got != want {
			t.Errorf("%q: %v, want %v", note, got, want)
		}
	}
}
