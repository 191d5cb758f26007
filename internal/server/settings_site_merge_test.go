package server_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/ingest/merger"
	"callvault/internal/practice"
	"callvault/internal/sim"
	"callvault/internal/testkit/apptest"
	"callvault/internal/vault"
)

var sightMark = regexp.MustCompile(`name="sight" value="(\w+)"`)

// merge goes through the preview, and waits until the history has moved.
func (c *clinic) merge(t *testing.T, old, into string) {
	t.Helper()
	path := "/settings/sites/" + old + "/merge"
	mark := sightMark.FindStringSubmatch(c.admin.get(path + "?into=" + into).body)
	if mark == nil {
		t.Fatal("the preview has no form")
	}
	c.admin.wantSaved(path, formOf("into", into, "sight", mark[1], "confirm", "yes"))
	apptest.Eventually(t, "the history to move", func() bool {
		c.Trust.Check(t.Context())
		return c.admin.get("/settings/sites/"+old).status == http.StatusNotFound
	})
}

func (c *clinic) replayAll(t *testing.T) {
	t.Helper()
	if _, err := (vault.Replay{}).Queue(t.Context(), c.Pool, c.clock.Now()); err != nil {
		t.Fatal(err)
	}
	c.Settle()
}

func TestAMergeMovesEverythingAndKeepsTheGroupsTotals(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	// Rows with neither an id nor a number dialled are known only by their site. North's target finds all but one of them late.
	const log = "site,started_at,outcome,wait_s\n" +
		"Northside,2026-03-02 09:00:00,answered,9\nnorth,2026-03-02 09:10:00,answered,40\nnorth,2026-03-02 09:20:00,answered,50\nnorth,2026-03-02 09:30:00,abandoned,4\n"
	c.importLog(t, "", log)
	c.admin.wantSaved("/settings/sites/north", c.northForm("target", "10", "short", "2", "targets_since", "2026-01-01"))
	northManager := stranger(t, c.App).bearing(c.AddToken("north manager", auth.Manager, c.north))
	southManager := stranger(t, c.App).bearing(c.AddToken("south manager", auth.Manager, c.south))
	eastManager := stranger(t, c.App).bearing(c.AddToken("east manager", auth.Manager, c.siteNow("east")))
	c.ListPatients("name,phone,site", "Ada Merged,+13125550150,north")
	line := c.northAnswered.Line
	owed, noted := c.abandonNow(t, line, "+13125550150"), c.abandonNow(t, line, "+13125550151")
	northManager.wantSaved("/callbacks", formOf("call", recordID(noted), "do", "record", "outcome", "spoke", "note", "booked for Friday"))

	type totals struct {
		Inbound int
		Level   float64 `json:"service_level"`
	}
	read := func() [4]totals {
		const days = "from=2026-03-01&to=2026-03-03"
		missed := strings.Count(c.admin.get("/calls?service=missed&"+days).body, `href="/calls/`)
		return [4]totals{fetch[totals](c.admin, "report"), fetch[totals](c.admin, "report?"+days), fetch[totals](c.admin, "report?detail=1&"+days), {Inbound: missed}}
	}
	before := read()
	wantSame := func(when string) {
		t.Helper()
		if got := read(); got != before || got[3].Inbound == 0 {
			t.Errorf("%s the totals are %v, and were %v", when, got, before)
		}
	}

	c.admin.wantText("/settings/sites/north/merge?into=south", line, "Call-back notes and actions 1", "Patients on the list 1", "The targets differ",
		"south manager manager link or token Gains sight of Northside", "north manager manager link or token Gains sight of "+c.south.Name)
	c.admin.wantPage("/settings/sites/north/merge?into=south", false, "east manager")
	c.admin.wantRefusal("/settings/sites/north/merge", formOf("into", "north", "confirm", "yes"), "into itself")
	wantStatus(t, "a merge whose list was not read", c.admin.post("/settings/sites/north/merge", formOf("into", "south", "sight", "old", "confirm", "yes")), http.StatusConflict)
	c.merge(t, "north", "south")
	wantSame("after the merge")
	c.replayAll(t)
	wantSame("after a replay")
	c.importLog(t, "", log)
	wantSame("after the old file came again")

	for _, reader := range []client{northManager, southManager} {
		reader.wantPage("/api/v1/calls?site=south", true, c.northYesterday.ID, owed.ID, "Ada Merged")
		reader.wantPage("/api/v1/callbacks", true, owed.Patient)
		reader.wantPage("/api/v1/callbacks", false, noted.Patient)
		reader.wantPage("/callbacks/closed", true, "booked for Friday")
	}
	eastManager.wantPage("/api/v1/calls", false, owed.ID)
	c.admin.wantPage("/api/v1/live", false, `"north"`)
	c.admin.wantText("/reports?site=south&from=2026-03-02&to=2026-03-02", "Calls that came from Northside", "keep its target of 10 seconds")
	c.admin.wantText("/reports?site=south&from=2026-03-02&to=2026-03-02&hours=open", "before its merge are placed by Southgate’s opening hours")
	c.admin.wantText("/settings/sites", "Sites that were merged")
	c.admin.wantText("/settings/audit", "Merge two sites", "site north into south")
	c.admin.wantRefusal("/settings/add-site", siteForm("slug", "north"), "was merged into")

	// A second merge takes the first one's calls along, with the target that they had.
	c.merge(t, "south", "east")
	wantSame("after a second merge")
	c.replayAll(t)
	wantSame("after its replay")
	east := c.siteNow("east")
	for _, scripted := range []sim.Call{c.northYesterday, c.abandonNow(t, line, "+13125550152")} {
		c.wantPlaced(scripted, east)
	}

	// A target that is set for past days holds for the calls that came with a merge too.
	c.admin.wantSaved("/settings/targets", formOf("target", "600", "short", "5", "since", "2026-01-01"))
	c.admin.wantPage("/reports?from=2026-03-02&to=2026-03-02", false, "keep its target")
}

func TestAMergeWaitsForACallThatAWorkerHoldsAndHidesNothingMeanwhile(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	calls := len(c.Calls())
	waitUntilMoved := func(scripted sim.Call) {
		apptest.Eventually(t, "the call to move", func() bool { return strings.Contains(c.admin.get("/api/v1/calls?site=south").body, scripted.ID) })
	}
	held := c.Begin()
	if _, err := held.Exec(t.Context(), `SELECT FROM calls WHERE provider_call_id = $1 FOR UPDATE`, c.northYesterday.ID); err != nil {
		t.Fatal(err)
	}
	c.Change(func(e *practice.Editor) error {
		_, err := merger.Begin(t.Context(), e, "north", "south", c.clock.Now())
		return err
	})
	c.wantPlaced(c.abandonNow(t, c.northAnswered.Line, "+13125550150"), c.south)
	waitUntilMoved(c.northAnswered)
	if got := len(c.Calls()); got != calls+1 {
		t.Errorf("%d calls can be seen in the middle of the merge, want %d", got, calls+1)
	}
	c.admin.wantText("/settings/sites", "Calls still moving")
	c.admin.wantRefusal("/settings/sites/north/reopen", nil, "was merged into")
	wantStatus(t, "merging on meanwhile", c.admin.get("/settings/sites/south/merge?into=east"), http.StatusConflict)

	if err := held.Rollback(t.Context()); err != nil {
		t.Fatal(err)
	}
	waitUntilMoved(c.northYesterday)
}

func TestASiteClosesOnTheDayThatWasPlanned(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	for _, slug := range []string{"north", "south"} {
		c.admin.wantSaved("/settings/sites/"+slug+"/close", formOf("confirm", "yes", "since", "2026-03-04"))
	}
	c.admin.wantText("/settings/sites/north", "Closes on 4 March 2026")
	c.admin.wantPage("/api/v1/live", true, `"north"`)
	c.admin.wantSaved("/settings/sites/south/reopen", nil)

	c.clock.Advance(30 * time.Hour)
	apptest.Eventually(t, "the site to close", func() bool { return !strings.Contains(c.admin.get("/api/v1/live").body, `"north"`) })
	c.admin.wantPage("/api/v1/live", true, `"south"`)
	if north := c.siteNow("north"); north.Day(north.ClosedAt).String() != "2026-03-04" {
		t.Errorf("it closed at %v", north.ClosedAt)
	}
}

func TestLockedTargetsBindManagersAndDifferentOnesAreToldOf(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	manager := c.admin.bearing(c.AddToken("manager", auth.Manager, c.north))
	wantTold := func(day string, told bool) {
		t.Helper()
		for _, path := range []string{"/reports", "/reports.csv"} {
			c.admin.wantPage(path+"?from="+day+"&to="+day, told, "These sites have different targets")
		}
	}
	wantTold("2026-03-03", false)
	manager.wantSaved("/settings/sites/north", c.northForm("target", "120", "targets_since", "2026-03-02"))
	wantTold("2026-03-03", true)

	c.admin.wantRefusal("/settings/targets", formOf("target", "3", "short", "5"), "cannot be above the target")
	c.admin.wantSaved("/settings/targets", formOf("target", "30", "short", "5", "lock", "1"))
	wantTold("2026-03-03", false)
	wantTold("2026-03-02", true)
	manager.wantText("/settings/sites/north", "locked for the whole group")
	for _, change := range [][]string{{"target", "120"}, {"target", "30", "short", "20"}, {"target", "30", "targets_since", "2026-03-01"}} {
		wantStatus(t, "a locked target", manager.post("/settings/sites/north", c.northForm(change...)), http.StatusForbidden)
	}
	manager.wantSaved("/settings/sites/north", c.northForm("target", "30", "Monday", ""))
	c.admin.wantPage("/settings/add-site", true, `name="target" value="30"`)

	c.admin.wantSaved("/settings/targets/unlock", nil)
	manager.wantSaved("/settings/sites/north", c.northForm("target", "120"))
	c.admin.wantText("/settings/targets", "other targets than the group’s: Northside")
}
