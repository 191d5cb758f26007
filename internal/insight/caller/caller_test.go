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
		for _, run := range runsOf(site) {
			runs = append(runs, run.Standing)
		}
		if got := fmt.Sprint(coverageOf(report.Completeness{Sites: []report.SiteCoverage{site}}).Complete(), runs); got != want {
			t.Errorf("%q from a Friday: %s, want %s", days, got, want)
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
