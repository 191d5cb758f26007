package report_test

import (
	"fmt"
	"slices"
	"testing"

	"callvault/internal/call"
	"callvault/internal/ingest/ingestdb"
	"callvault/internal/insight/report"
)

func (l *ledger) wantCoverage(in report.Range, standings, incidents string) {
	l.t.Helper()
	c, err := l.Coverage(l.t.Context(), in)
	if err != nil {
		l.t.Fatal(err)
	}
	var days, effects []string
	for _, day := range c.Sites[0].Days {
		days = append(days, fmt.Sprint(day.Date.Day, ":", day.Standing))
	}
	for _, i := range c.Incidents {
		effects = append(effects, fmt.Sprint(i.Code, ":", i.Effect))
	}
	if got := fmt.Sprint(days); got != standings {
		l.t.Errorf("days are\n%s, want\n%s", got, standings)
	}
	if got := fmt.Sprint(effects); got != incidents {
		l.t.Errorf("incidents are %s, want %s", got, incidents)
	}
}

func TestDaysBeforeAnythingListenedAreImportedOrUnknown(t *testing.T) {
	l := newLedger(t, "mon-fri 08:00-18:00", "2026-02-06 12:00")
	l.listen("2026-02-04 14:00")
	l.exec(`INSERT INTO sources (name, provider, created_at) VALUES ('import', 'import', '2026-01-01Z'); INSERT INTO feeds (site_id, source_id) VALUES (1, 2)`)
	l.wantCoverage(l.days("2026-02-05", "2026-02-09"), "[5:no_data 6:no_data]", "[]")

	l.callsAt("2026-02-02 08:30", "2026-02-02 17:30")
	l.calls(1, utc("2026-02-04 15:00"), "", call.Answered, 1)
	in := l.days("2026-02-01", "2026-02-09")
	l.wantCoverage(in, "[1:no_data 2:imported 3:no_data 4:gap 5:provisional 6:provisional]", "[]")

	l.callsAt("2026-02-04 08:30", "2026-02-04 13:30") // The first morning is imported too.
	l.wantCoverage(report.Range{Sites: in.Sites}, "[2:imported 3:no_data 4:provisional 5:provisional 6:provisional]", "[]")
}

func (l *ledger) callsAt(times ...string) {
	for _, at := range times {
		l.calls(1, utc(at), "", call.Answered, 1)
	}
}

func TestAFileVouchesOnlyForTheTimeThatItSpans(t *testing.T) {
	l := newLedger(t, "mon-fri 08:00-18:00", "2026-03-01 12:00")
	l.site.Slug = "north"
	// One call on a weekday, and one on a closed Sunday.
	l.callsAt("2026-02-06 12:00", "2026-02-08 12:00")
	l.wantCoverage(l.days("2026-02-06", "2026-02-08"), "[6:gap 7:no_data 8:gap]", "[]")

	// A file from Monday's opening to Wednesday's lunch, with a quiet Tuesday.
	l.callsAt("2026-02-09 08:10", "2026-02-09 11:00", "2026-02-10 12:00", "2026-02-11 09:30", "2026-02-11 13:00")
	const file = `INSERT INTO imports (started_at, started_by, file_name, after_event_id, last_event_id, summary)
		VALUES (now(), '', '', 0, 0, jsonb_build_object('added_by_site', jsonb_build_array(jsonb_build_object('site', $1::text, 'from', $2::text, 'to', $3::text))))`
	l.exec(file, "south", "2026-02-01", "2026-02-28")
	l.exec(file, "north", "2026-02-09", "2026-02-11")
	l.wantCoverage(l.days("2026-02-09", "2026-02-11"), "[9:imported 10:imported 11:gap]", "[]")

	l.callsAt("2026-02-11 15:00", "2026-02-12 10:00")
	l.exec(file, "north", "2026-02-11", "2026-02-12")
	l.wantCoverage(l.days("2026-02-11", "2026-02-12"), "[11:imported 12:gap]", "[]")
}

func TestARejectionIsAGapOnlyWhenItNamesASite(t *testing.T) {
	l := newLedger(t, "always", "2026-02-10 12:00")
	l.listen("2026-02-01 00:00")
	l.callsAt("2026-02-09 11:00")
	l.exec(`INSERT INTO incidents (code, site_id, source_id, started_at, ended_at, message) VALUES ('rejected', 0, 1, '2026-02-09 09:00Z', '2026-02-09 10:00Z', '')`)
	l.incident("rejected", "2026-02-10 09:00", "2026-02-10 10:00")
	l.wantCoverage(l.days("2026-02-09", "2026-02-10"), "[9:provisional 10:gap]", "[rejected:missing]")
}

func TestAGapLeavesOutASiteMadeLater(t *testing.T) {
	l := newLedger(t, "always", "2026-02-10 12:00")
	l.listen("2026-02-01 00:00")
	l.callsAt("2026-02-10 11:00")
	l.exec(`INSERT INTO incidents (code, site_id, source_id, started_at, ended_at, message) VALUES ('downtime', 0, 0, '2026-02-10 09:00Z', '2026-02-10 10:00Z', '')`)
	l.wantCoverage(l.days("2026-02-10", "2026-02-10"), "[10:gap]", "[downtime:missing]")
	l.site.CreatedAt = utc("2026-02-10 10:30")
	l.wantCoverage(l.days("2026-02-10", "2026-02-10"), "[10:provisional]", "[]")
}

func TestAMistypedYearListsNoEndlessEmptyDays(t *testing.T) {
	l := newLedger(t, "always", "2026-02-06 12:00")
	l.callsAt("1999-02-02 08:30", "1999-02-02 17:30")
	c, err := l.Coverage(t.Context(), l.days("0026-02-01", "2026-02-06"))
	if want := (report.DayStanding{Date: date("1999-02-02"), Standing: report.Imported}); err != nil || c.Sites[0].Days[0] != want {
		t.Errorf("the first day is not %v: %v", want, err)
	}
}

func TestASweepMendsOnlyWhatItRead(t *testing.T) {
	l := newLedger(t, "mon-fri 08:00-18:00", "2026-02-10 12:00")
	l.listen("2026-02-01 00:00")
	l.calls(1, utc("2026-02-01 09:00"), "", call.Answered, 1)
	l.incident("downtime", "2026-02-02 09:00", "2026-02-02 10:00")
	l.incident("backlog_age", "2026-02-03 09:00", "2026-02-03 10:00")
	l.incident("slow_replies", "2026-02-03 09:00", "2026-02-03 10:00")
	l.incident("feed_gap", "2026-02-04 09:00", "2026-02-04 10:00")
	// One silence over a closed weekend, recorded on the Friday and again on the Monday.
	l.incident("silence", "2026-02-06 16:00", "2026-02-06 18:00")
	l.incident("silence", "2026-02-06 16:00", "2026-02-09 09:30")
	in := l.days("2026-02-02", "2026-02-10")
	l.wantCoverage(in, "[2:gap 3:provisional 4:gap 5:provisional 6:gap 7:provisional 8:provisional 9:gap 10:provisional]",
		"[downtime:missing backlog_age:delayed feed_gap:missing silence:missing]")

	// Catching up passed over the 4th, which the provider had forgotten.
	l.exec(`INSERT INTO reconciliation (source_id, backfilled_to, swept_to) VALUES (1, '2026-02-03Z', '2026-02-10 11:58Z')`)
	l.sweep("scheduled", "2026-02-04 00:00", "2026-02-05 00:00", "2026-02-10 11:00", "listed nothing")
	l.sweep("scheduled", "2026-02-04 00:00", "2026-02-10 11:00", "2026-02-10 11:00", "")
	l.wantCoverage(in, "[2:gap 3:reconciled 4:gap 5:reconciled 6:reconciled 7:reconciled 8:reconciled 9:reconciled 10:provisional]",
		"[downtime:missing backlog_age:delayed feed_gap:missing silence:fetched]")

	l.sweep("manual", "2026-02-01 00:00", "2026-02-03 00:00", "2026-02-10 11:30", "")
	l.sweep("manual", "2026-02-04 00:00", "2026-02-05 00:00", "2026-02-10 11:30", "refused")
	l.wantCoverage(l.days("2026-02-02", "2026-02-04"), "[2:reconciled 3:reconciled 4:gap]", "[downtime:fetched backlog_age:delayed feed_gap:missing]")

	l.sweep("backfill", "2026-02-03 00:00", "2026-02-04 00:00", "2026-02-10 11:30", "") // It listed nothing.
	l.wantCoverage(l.days("2026-02-03", "2026-02-03"), "[3:provisional]", "[backlog_age:delayed]")

	// Pruning the list of sweeps changes no day's standing, and drops the routine and repeated ones.
	l.sweep("scheduled", "2026-02-10 10:00", "2026-02-10 11:00", "2026-02-10 11:00", "")
	l.sweep("scheduled", "2026-02-04 00:00", "2026-02-05 00:00", "2026-02-10 11:01", "listed nothing")
	if err := ingestdb.New(l.pool).SweepsPrune(t.Context(), utc("2027-01-01 00:00")); err != nil {
		t.Fatal(err)
	}
	l.wantCoverage(l.days("2026-02-02", "2026-02-04"), "[2:reconciled 3:provisional 4:gap]", "[downtime:fetched backlog_age:delayed feed_gap:missing]")
	var kept int
	if err := l.pool.QueryRow(t.Context(), "SELECT count(*) FROM sweeps").Scan(&kept); err != nil || kept != 3 {
		t.Errorf("%d sweeps are kept, want 3: %v", kept, err)
	}

	// A second source with no API leaves the site's days unchecked from when it began.
	l.exec(`INSERT INTO sources (name, provider, created_at) VALUES ('other', 'telnyx', '2026-02-08Z'); INSERT INTO feeds (site_id, source_id) VALUES (1, 2)`)
	l.wantCoverage(l.days("2026-02-07", "2026-02-09"), "[7:reconciled 8:provisional 9:gap]", "[silence:missing]")
}

func TestADayStandsAlikeInEveryPeriod(t *testing.T) {
	l := newLedger(t, "mon-fri 08:00-18:00", "2026-02-10 12:00")
	l.listen("2026-02-09 00:00")
	l.callsAt("2026-02-04 12:00")
	// The provider listed nothing from before the source was added, so one imported call is all that is known.
	l.exec(`INSERT INTO reconciliation (source_id, backfilled_to, swept_to) VALUES (1, '2026-01-26Z', '2026-02-10 11:58Z')`)
	l.sweep("backfill", "2026-02-02 00:00", "2026-02-09 00:00", "2026-02-09 01:00", "")
	l.sweep("backfill", "2026-01-26 00:00", "2026-02-02 00:00", "2026-02-09 01:00", "")
	l.wantCoverage(l.days("2026-01-31", "2026-02-05"), "[31:no_data 1:no_data 2:no_data 3:no_data 4:gap 5:no_data]", "[]")
	l.wantCoverage(l.days("2026-02-04", "2026-02-05"), "[4:gap 5:no_data]", "[]")
}

func TestAnIncidentOfAllSitesIsNotedOnce(t *testing.T) {
	l := newLedger(t, "always", "2026-02-10 12:00")
	l.exec(`INSERT INTO incidents (code, site_id, source_id, started_at, message) VALUES ('database', 0, 0, '2026-02-10 11:00Z', '')`)
	l.incident("downtime", "2026-02-10 09:00", "2026-02-10 10:00")
	south := l.site
	south.ID, south.Name = 2, "Southgate"
	in := l.days("2026-02-10", "2026-02-10")
	in.Sites = append(in.Sites, south)
	c, err := l.Coverage(t.Context(), in)
	var notes []string
	for _, i := range c.Incidents {
		notes = append(notes, i.Note())
	}
	if want := []string{
		"Tue 10 Feb 2026, 09:00 to 10:00 GMT, Northside: Callvault was not running. Calls from this time may be missing.",
		"Since Tue 10 Feb 2026, 11:00 GMT, Northside, Southgate: Callvault could not store call data as usual. Calls from this time may be missing.",
	}; err != nil || !slices.Equal(notes, want) {
		t.Errorf("notes are %q, %v", notes, err)
	}
}
