package server_test

import (
	"encoding/csv"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/practice"
	"callvault/internal/sim"
	"callvault/internal/testkit/apptest"
)

func (c *clinic) importLog(t *testing.T, site, log string) {
	t.Helper()
	if r := c.admin.do(http.MethodPost, "/api/v1/imports?tz=UTC&site="+site, log); r.status >= http.StatusMultipleChoices {
		t.Fatalf("the import answered %d: %s", r.status, r.body)
	}
	c.Settle()
}

// storeAsReleased writes a site's settings past the rules, as an earlier release may have.
func (c *clinic) storeAsReleased(t *testing.T, sql string) {
	t.Helper()
	if _, err := c.Pool.Exec(t.Context(), sql+"; UPDATE settings SET revision = revision + 1"); err != nil {
		t.Fatal(err)
	}
	c.Trust.Check(t.Context())
}

// northForm is Northside's own form, sent back with some changes.
func (c *clinic) northForm(changes ...string) url.Values {
	north := c.siteNow("north")
	form := formOf("name", north.Name, "zone", north.Zone.String(), "target", "60", "short", "5")
	for i, times := range north.Hours.Days() {
		form.Set(practice.Week[i].String(), times)
	}
	maps.Copy(form, formOf(changes...))
	return form
}

type serviceLevelJSON struct {
	Level *float64 `json:"service_level"`
	Note  string   `json:"service_level_note"`
}

func (c *clinic) wantServiceLevel(t *testing.T, query string, want float64) {
	t.Helper()
	for _, detail := range []string{"", "&detail=1"} {
		if got := fetch[serviceLevelJSON](c.admin, "report?"+query+detail); got.Level == nil {
			t.Errorf("%s%s: no service level, want %v", query, detail, want)
		} else if *got.Level != want {
			t.Errorf("%s%s: the service level is %v, want %v", query, detail, *got.Level, want)
		}
	}
}

func TestAbandonedCallsWithNoWaitAreMissesOnEveryView(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	log, err := os.ReadFile("testdata/abandoned-without-wait.csv")
	if err != nil {
		t.Fatal(err)
	}
	c.importLog(t, "east", string(log))
	const monday = "site=east&from=2026-03-02&to=2026-03-02"
	c.wantServiceLevel(t, monday, 0.5)
	c.admin.wantText("/reports?"+monday, "50% answered within a minute", "2 of the unanswered calls, which the service level counts as misses")
	c.admin.wantText("/calls?"+monday, "Service level 50%")
	c.admin.wantText("/calls?service=missed&"+monday, "2 calls")
	lines, err := csv.NewReader(strings.NewReader(c.admin.get("/reports.csv?" + monday).body)).ReadAll()
	if err != nil || lines[1][slices.Index(lines[0], "service_level")] != "0.5" {
		t.Errorf("the export has %v, %v", lines, err)
	}

	c.importLog(t, "east", "started_at,outcome,wait_s\n2026-03-03 09:00:00,answered,\n2026-03-03 09:10:00,answered,9\n")
	const tuesday, reason = "site=east&from=2026-03-03&to=2026-03-03", "over a tenth of the answered calls (1 of 2)"
	if got := fetch[serviceLevelJSON](c.admin, "report?"+tuesday); got.Level != nil || !strings.Contains(got.Note, reason) {
		t.Errorf("the API gives %+v", got)
	}
	for _, path := range []string{"/reports?", "/calls?", "/reports.csv?"} {
		c.admin.wantText(path+tuesday, reason)
	}
	apptest.Eventually(t, "the board to give the reason", func() bool {
		return strings.Contains(c.admin.get("/").body, "There is no service level")
	})
}

func TestANewTargetOrNewHoursLeaveThePastAlone(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	manager := c.admin.bearing(c.AddToken("manager", auth.Manager, c.north))
	const monday, both = "site=north&from=2026-03-02&to=2026-03-02", "site=north&from=2026-03-02&to=2026-03-03"
	const changed = "Northside: 60 seconds until 2 Mar 2026; 90 seconds from 3 Mar 2026."

	// Monday's one call was answered after 80 s.
	manager.wantSaved("/settings/sites/north", c.northForm("target", "90", "Monday", "", "Tuesday", ""))
	c.wantServiceLevel(t, monday, 0)
	c.admin.wantCalls("site=north&hours=open", c.northYesterday)
	for _, path := range []string{"/reports?", "/calls?", "/reports.csv?"} {
		manager.wantText(path+both, changed)
	}
	manager.wantText("/reports?hours=open&"+both, "The opening hours changed")
	if page := manager.wantText("/reports?"+monday, "Answer within 60 seconds;"); strings.Contains(page, "90 seconds") {
		t.Error("Monday's report tells of Tuesday's target")
	}
	manager.wantText("/settings/sites/north", "Open always (until 2 Mar 2026)", "Answer within 90 s, quick hang-ups under 5 s (from 3 Mar 2026)")

	manager.wantSaved("/settings/sites/north", c.northForm("target", "90", "targets_since", "2026-03-02"))
	c.wantServiceLevel(t, monday, 1)
	c.admin.wantCalls("site=north&hours=open", c.northYesterday)

	manager.wantSaved("/settings/sites/north", c.northForm("target", "10", "targets_since", "2026-03-04"))
	c.wantServiceLevel(t, "site=north&from=2026-03-03", 0.5)
	manager.wantText("/settings/sites", "90 s; from 4 Mar 2026, 10 s")
	manager.wantText("/sites/north", "Warns when a wait passes 90 s")

	manager.wantRefusal("/settings/sites/north", c.northForm("target", "10", "short", "11"), "cannot be above the target")
	manager.wantRefusal("/settings/sites/north", c.northForm("target", "10", "short", "8", "targets_since", "0026-03-01"), "give a date from 1970")

	c.admin.wantSaved("/settings/sites/north/remove", formOf("confirm", "yes"))
	c.admin.wantSaved("/settings/add-site", c.northForm("slug", "north", "target", "15"))
	c.wantServiceLevel(t, monday, 1)
}

func TestSettingsThatAreNowRefusedStillOpenAndCanBeCorrected(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	c.storeAsReleased(t, `UPDATE sites SET name = 'Twin', zone = 'EST', hours = 'tue 9:00-5:00, thu 1:00 - 5:00', short_s = 70`)
	wednesdayNight := time.Date(2026, time.March, 4, 9, 59, 0, 0, time.UTC)
	north := c.siteNow("north")
	if days := north.Hours.Days(); !north.OpenAt(wednesdayNight) || days != [7]string{1: "09:00-05:00+1", 3: "01:00-05:00"} {
		t.Errorf("the hours read %q", days)
	}
	c.admin.wantRefusal("/settings/sites/north", c.northForm("short", "70", "Tuesday", "09:00-05:00"), "09:00-05:00+1")
	c.admin.wantSaved("/settings/sites/north", c.northForm("short", "70", "Tuesday", "09:00-17:00"))
	if north = c.siteNow("north"); north.OpenAt(wednesdayNight) || !north.OpenAt(wednesdayNight.AddDate(0, 0, -7)) {
		t.Errorf("the corrected hours are %q", north.Hours.Days())
	}
}

func TestNoStoredZoneFailsAQuery(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	c.importLog(t, "east", "started_at,outcome\n2026-02-02 18:29:59,missed\n2026-02-02 18:30:00,missed\n2026-02-03 09:00:00,missed\n")
	const unknown = "Atlantis/Poseidonia"
	if _, err := c.Pool.Exec(t.Context(), "SELECT now() AT TIME ZONE $1::text", unknown); err == nil {
		t.Fatal("PostgreSQL knows the zone, so the test shows nothing")
	}
	// The first two are old names that some PostgreSQL builds lack.
	for zone, onTheThird := range map[string]int{"Asia/Calcutta": 2, "America/Indianapolis": 1, unknown: 1} {
		c.storeAsReleased(t, "UPDATE sites SET zone = '"+zone+"' WHERE slug = 'east'")
		for _, path := range []string{"/", "/calls", "/reports", "/reports.csv", "/calls.csv", "/calls?from=2026-02-01", "/reports?month=2026-02"} {
			wantStatus(t, zone+": "+path, c.admin.get(path), http.StatusOK)
		}
		if got := fetch[struct{ Inbound int }](c.admin, "report?detail=1&from=2026-02-03&to=2026-02-03").Inbound; got != onTheThird {
			t.Errorf("%s: %d calls on the 3rd, want %d", zone, got, onTheThird)
		}
		if warned := strings.Contains(c.admin.get("/reports").body, "does not know the time zone"); warned != (zone == unknown) {
			t.Errorf("%s: the report warns of the zone: %v", zone, warned)
		}
		if err := c.Trust.Learn(t.Context(), c.Pool); err != nil {
			t.Errorf("%s: %v", zone, err)
		}
	}
}

func TestAReportNamesItsClosures(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	c.admin.wantSaved("/settings/closures", formOf("site", "_all", "first", "2024-03-02", "yearly", "1", "reason", "Founders’ Day"))
	yearly := closureRemoval.FindString(c.admin.get("/settings/sites").body)
	c.admin.wantSaved("/settings/closures", formOf("site", "south", "first", "2026-03-03", "from", "13:00", "reason", "Training"))
	const days, holiday = "from=2026-03-02&to=2026-03-03", "Mon 2 Mar 2026, all sites. Closed: Founders’ Day."
	c.admin.wantText("/reports?"+days, holiday, "Tue 3 Mar 2026 13:00-24:00, Southgate. Closed: Training.")
	c.admin.wantText("/reports.csv?"+days, "closure,Southgate,2026-03-03,2026-03-03,,Tue 3 Mar 2026 13:00-24:00. Closed: Training.")
	got := fetch[struct{ Closures []struct{ Reason string } }](c.admin, "report?detail=1&site=north&"+days).Closures
	if len(got) != 1 || got[0].Reason != "Founders’ Day" {
		t.Errorf("Northside's closures are %+v", got)
	}

	// Ending a yearly closure does not reopen the years that are over.
	c.admin.wantSaved(yearly, nil)
	c.admin.wantText("/reports?"+days, holiday)
	if north := c.siteNow("north"); north.OpenAt(clinicNoon.AddDate(-1, 0, -1)) || !north.OpenAt(clinicNoon.AddDate(1, 0, -1)) {
		t.Errorf("Northside is left with %+v", north.Closures)
	}

	c.admin.wantSaved("/settings/sites/south/remove", formOf("confirm", "yes"))
	c.admin.wantText("/reports?"+days, "Tue 3 Mar 2026 12:00-24:00, Southgate. The site had closed down.")
}

func TestAQueuesFirstSiteTakesNoPastCallsFromOthers(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	c.admin.wantSaved("/settings/numbers", formOf("site", "south", "kind", "queue", "values", "Reception"))
	later := c.northAnswered
	later.ID, later.Start = "CA"+strings.Repeat("9", 32), clinicNoon.Add(-30*time.Second)
	if err := sim.NewSteps(c.twilio, later).Until(t.Context(), clinicNoon); err != nil {
		t.Fatal(err)
	}
	c.wantPlaced(later, c.south)
	c.wantPlaced(c.northYesterday, c.north)
	c.wantPlaced(c.northWaiting, c.north)
}
