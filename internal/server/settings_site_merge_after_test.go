package server_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/practice"
	"callvault/internal/sim"
	"callvault/internal/testkit/alerttest"
	"callvault/internal/testkit/apptest"
)

func (c *clinic) wantInbound(t *testing.T, when, query string, want int) {
	t.Helper()
	c.Settle()
	if err := c.Workers().DrainBulk(t.Context()); err != nil {
		t.Fatal(err)
	}
	if got := fetch[struct{ Inbound int }](c.admin, "report?"+query).Inbound; got != want {
		t.Errorf("%s, %q has %d inbound calls, want %d", when, query, got, want)
	}
}

func TestOnlyAMoveAfterAMergeTakesBothSitesImportedRows(t *testing.T) {
	t.Parallel()
	const day = "from=2026-02-10&to=2026-02-10&site="
	c := newClinic(t)
	northLine, southLine := c.northAnswered.Line, c.southAnswered.Line
	moveToEast := func(line string) {
		east, since := c.siteNow("east"), time.Date(2026, 2, 1, 0, 0, 0, 0, time.UTC)
		c.Change(func(e *practice.Editor) error {
			return e.Map(t.Context(), east.ID, call.Place{Kind: call.PlaceNumber, Value: line}, &since)
		})
	}
	// Each site took one call on the other's line.
	c.importLog(t, "", "site,to,started_at,outcome\nnorth,"+southLine+",2026-02-10 09:00:00,answered\nsouth,"+northLine+",2026-02-10 10:00:00,answered\n")
	moveToEast(southLine)
	c.merge(t, "north", "south")
	c.replayAll(t)
	c.wantInbound(t, "after the merge and a replay", day+"south", 2)

	moveToEast(northLine)
	c.replayAll(t)
	c.wantInbound(t, "after the merged site's line moved on", day+"east", 1)
}

func TestAMergeNeitherPairsNorRepeatsRowsWithoutIDs(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	logAt := func(hour int, minutes ...int) string {
		log := "started_at,outcome\n"
		for _, minute := range minutes {
			log += fmt.Sprintf("2026-02-10 %02d:%02d:00,answered\n", hour, minute)
		}
		return log
	}
	// A caller whom the log does not name rang North just as another rang South.
	c.importLog(t, "north", logAt(9, 0, 10, 20, 30)+c.southAnswered.Start.Format(time.DateTime)+",answered\n")
	before := fetch[struct{ Inbound int }](c.admin, "report").Inbound
	c.merge(t, "north", "south")
	c.replayAll(t)
	c.wantInbound(t, "after the merge and a replay", "", before)

	longer := logAt(9, 0, 10, 20, 30, 40, 50)
	if r := c.admin.do(http.MethodPost, "/api/v1/imports?tz=UTC&site=south", longer); r.status != http.StatusBadRequest || !strings.Contains(r.body, "4 of the rows were imported under Northside") {
		t.Errorf("the old file under the remaining site answered %d: %s", r.status, r.body)
	}
	c.importLog(t, "north", longer)
	c.wantInbound(t, "after the old file came under its own name", "", before+2)
	c.importLog(t, "south", logAt(9, 0, 5, 10, 15, 20, 25))
	c.wantInbound(t, "after South's own log, which shares some minutes", "", before+8)
}

func TestAMergeAcrossRegionsAndWhatIsLeftOfTheOldSite(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	c.SetRegion(c.siteNow("east"), "Uptown")
	inRegion := func(name string) client {
		secret, err := c.Accounts.AddToken(t.Context(), name+" manager", auth.Manager, c.RegionScope(name))
		if err != nil {
			t.Fatal(err)
		}
		return stranger(t, c.App).bearing(secret)
	}
	uptown, southern := inRegion("Uptown"), inRegion("Southregion")
	hook := alerttest.NewReceiver(t)
	c.admin.post("/settings/sites/north/alerts", formOf("callers", "17", "format", "json", "url", hook.URL, "action", "test"))
	c.admin.wantSaved("/settings/sites/south/close", formOf("confirm", "yes", "since", "2026-04-01"))
	both := fetch[struct{ Inbound int }](c.admin, "report?site=north&site=south").Inbound

	c.admin.wantText("/settings/sites/north/merge?into=south", "Uptown manager manager link or token Loses sight of Northside",
		"Southregion manager manager link or token Gains sight of Northside, through a region", "Southgate is due to close on 1 April 2026")
	c.merge(t, "north", "south")
	c.wantInbound(t, "after the merge", "group=Southregion", both)
	c.wantInbound(t, "after the merge", "group=Uptown", 0)
	southern.wantPage("/api/v1/calls", true, c.northAnswered.ID)
	uptown.wantPage("/api/v1/calls", false, c.northAnswered.ID)

	for path, status := range map[string]int{
		"/api/v1/report?site=north": http.StatusBadRequest, "/reports?site=north": http.StatusBadRequest, "/callbacks?site=north": http.StatusBadRequest,
		"/sites/north": http.StatusNotFound, "/settings/sites/north": http.StatusNotFound,
	} {
		if r := southern.get(path); r.status != status || !strings.Contains(r.body, "was merged into Southgate (south)") {
			t.Errorf("%s answered %d: %.600s", path, r.status, visibleWords(r.body))
		}
		if r := uptown.get(path); r.status != http.StatusForbidden || strings.Contains(r.body, "Southgate") {
			t.Errorf("%s answered %d to another region, or named the remaining site", path, r.status)
		}
	}

	c.admin.wantPage("/settings/sites/south/alerts", true, `name="callers" value="17"`, "reach nobody yet")
	c.admin.post("/settings/sites/south/alerts", formOf("callers", "17", "format", "json", "action", "test"))
	if hook.Requests() != 1 {
		t.Errorf("the old site's channel had %d requests, want only the test from before the merge", hook.Requests())
	}
}

func TestCallsThatArriveDuringAMergeAllEndAtTheRemainingSite(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	before := fetch[struct{ Inbound int }](c.admin, "report?site=north&site=south").Inbound
	var ringing errgroup.Group
	var sent int
	merged := make(chan struct{})
	ringing.Go(func() error {
		for ; sent < 300; sent++ {
			select {
			case <-merged:
				return nil
			default:
			}
			scripted := sim.Call{
				ID: fmt.Sprintf("CAd%031d", sent), Line: c.northAnswered.Line, Patient: fmt.Sprintf("+1312555%04d", 2000+sent), Queue: "Reception",
				Start: clinicNoon.Add(-time.Hour), Wait: 20 * time.Second, Outcome: call.Abandoned,
			}
			if err := sim.NewSteps(c.twilio, scripted).Until(t.Context(), clinicNoon); err != nil {
				return err
			}
		}
		return nil
	})
	apptest.Eventually(t, "the calls to begin", func() bool { return strings.Contains(c.admin.get("/api/v1/calls?site=north").body, "CAd0") })
	c.merge(t, "north", "south")
	close(merged)
	if err := ringing.Wait(); err != nil {
		t.Fatal(err)
	}
	c.wantInbound(t, "after the merge", "site=south", before+sent)
}

func TestAnErasureReachesTheNotesOnADay(t *testing.T) {
	t.Parallel()
	const number = "+13125550142"
	c := newClinic(t)
	c.admin.wantSaved("/reports/day-notes", formOf("site", "north", "day", "2026-03-02", "note", "Complaint from (312) 555-0142, and 2 off sick"))
	c.merge(t, "north", "south")
	wantStatus(t, "an erasure", c.admin.post("/settings/privacy/erase", formOf("number", number, "confirm", "yes")), http.StatusSeeOther)
	if traces := c.Traces(apptest.AnySpelling(number)); len(traces) > 0 {
		t.Errorf("the number is left in %v", traces)
	}
	c.admin.wantPage("/reports/day-notes?site=south&from=2026-03-02&to=2026-03-02", true, "Complaint from", "and 2 off sick")
}
