package server_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/insight/trust"
	"callvault/internal/practice"
	"callvault/internal/sim"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/testkit/apptest"
	"callvault/internal/vault"
)

// abandonNow makes a call that is owed a call back, and moves the clock past it.
func (c *clinic) abandonNow(t *testing.T, line, patient string) sim.Call {
	t.Helper()
	start := c.clock.Now().Add(time.Second)
	c.clock.Advance(time.Minute)
	script := sim.Call{
		ID: fmt.Sprintf("CAe%031d", start.Unix()), Line: line, Patient: patient, Queue: "Reception", Start: start, Wait: 20 * time.Second, Outcome: call.Abandoned,
	}
	if err := sim.NewSteps(c.twilio, script).Until(t.Context(), c.clock.Now()); err != nil {
		t.Fatal(err)
	}
	c.Settle()
	return script
}

func (c client) wantPage(path string, has bool, phrases ...string) {
	c.t.Helper()
	r := c.get(path)
	for _, phrase := range phrases {
		if r.status != http.StatusOK || strings.Contains(r.body, phrase) != has {
			c.t.Errorf("%s: status %d, and having %q should be %v: %.1500s", path, r.status, phrase, has, visibleWords(r.body))
		}
	}
}

func TestARemovedSiteKeepsItsCallersToItself(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	c.admin.wantSaved("/settings/sources/main/sites", formOf("site", "south"))
	northManager := stranger(t, c.App).bearing(c.AddToken("north manager", auth.Manager, c.north))
	southManager := stranger(t, c.App).bearing(c.AddToken("south manager", auth.Manager, c.south))
	line := c.northAnswered.Line
	owed, noted := c.abandonNow(t, line, "+13125550150"), c.abandonNow(t, line, "+13125550151")
	northManager.wantSaved("/callbacks", formOf("call", recordID(noted), "do", "record", "outcome", "spoke", "note", "booked for Friday"))

	c.admin.wantPage("/settings/sites/north", true, "Close this site", "1 caller is still owed a call")
	c.admin.wantSaved("/settings/sites/north/remove", formOf("confirm", "yes"))
	late := c.abandonNow(t, line, "+13125550152")
	if _, err := (vault.Replay{}).Queue(t.Context(), c.Pool, c.clock.Now()); err != nil {
		t.Fatal(err)
	}
	for _, scripted := range []sim.Call{c.northYesterday, c.northAnswered, owed, late} {
		c.wantPlaced(scripted, c.north)
		northManager.wantPage("/api/v1/calls", true, scripted.ID)
		southManager.wantPage("/api/v1/calls", false, scripted.ID)
	}
	northManager.wantPage("/api/v1/callbacks", true, owed.Patient, late.Patient)
	northManager.wantPage("/callbacks/closed", true, "booked for Friday")
	northManager.wantPage("/reports?site=north", true, "Northside")
	for _, path := range []string{"/", "/api/v1/live", "/metrics"} {
		c.admin.wantPage(path, false, `"north"`)
		c.admin.wantPage(path, true, `"south"`)
	}
	wantStatus(t, "its live page", northManager.get("/sites/north"), http.StatusNotFound)
	for _, path := range []string{"/reports", "/reports.csv"} {
		c.admin.wantPage(path+"?from=2026-03-03&to=2026-03-03", true, "Northside")
	}
	c.admin.wantPage("/settings/sites", true, "Sites that have closed")
	c.admin.wantPage("/settings/tokens", true, `value="north"`, "Northside (closed)")

	silent := func(site practice.Site) bool {
		return slices.ContainsFunc(c.Trust.Check(t.Context()).Reasons, func(r trust.Reason) bool { return r.Code == trust.Silence && r.SiteID == site.ID })
	}
	c.clock.Advance(3 * time.Hour)
	if silent(c.north) || !silent(c.south) {
		t.Errorf("after three quiet hours the reasons are %+v", c.Trust.Current().Reasons)
	}

	c.admin.wantRefusal("/settings/add-site", siteForm("name", "Northside"), "A closed site has that name", "north")
	closedAt := c.siteNow("north").ClosedAt
	c.admin.wantSaved("/settings/add-site", siteForm("name", "Northside", "slug", "north", "zone", "UTC", "Tuesday", "00:00-24:00"))
	north := c.siteNow("north")
	if north.ID != c.north.ID || north.Closed() || silent(north) {
		t.Errorf("reopened, it is %+v, and the reasons are %+v", north, c.Trust.Current().Reasons)
	}
	if !north.OpenAt(closedAt.Add(-time.Second)) || north.OpenAt(closedAt.Add(time.Hour)) || !north.OpenAt(c.clock.Now()) {
		t.Error("it should count as shut from its closing to its reopening, and only then")
	}
	northManager.wantPage("/api/v1/live", true, `"north"`)
	c.wantPlaced(c.abandonNow(t, line, "+13125550153"), north)
}

func TestAClosedSitesNumberMovesWithoutItsHistory(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	c.admin.wantSaved("/settings/sites/north/remove", formOf("confirm", "yes"))
	c.admin.wantRefusal("/settings/numbers", formOf("site", "north", "kind", "number", "values", "+12025550199"), "Choose a site")
	c.admin.wantSaved("/settings/numbers", formOf("site", "south", "kind", "number", "values", c.northAnswered.Line))
	c.wantPlaced(c.northAnswered, c.north)
	c.wantPlaced(c.abandonNow(t, c.northAnswered.Line, "+13125550150"), c.south)

	c.clock.Advance(24 * time.Hour)
	c.admin.wantPage("/reports.csv?from=2026-03-04&to=2026-03-04", false, "site,Northside")
	c.admin.wantPage("/reports.csv?from=2026-03-04&to=2026-03-04", true, "site,Eastfield")

	c.admin.wantSaved("/settings/sites/north/reopen", nil)
	c.admin.wantPage("/api/v1/live", true, `"north"`)
}

func TestASourcesOnlySiteTakesNoCallersOfAnotherSitesFormerLine(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	c.admin.wantSaved("/settings/sources/main/sites", formOf("site", "south"))
	unassigned := practice.Site{ID: call.Unassigned}
	takeAway := func(site practice.Site, line string) {
		c.Change(func(e *practice.Editor) error {
			return e.Unmap(t.Context(), site.ID, call.Place{Kind: call.PlaceNumber, Value: line}, time.Time{})
		})
	}
	takeAway(c.north, c.northAnswered.Line)
	takeAway(c.south, c.southAnswered.Line)
	c.wantPlaced(c.northAnswered, unassigned)
	c.wantPlaced(c.southAnswered, c.south)
	c.wantPlaced(c.unassigned, c.south)

	// A site with no calls is deleted, and its reader is left with nothing.
	const westLine = "+12025550130"
	reader := stranger(t, c.App).bearing(c.AddToken("west", auth.Manager, c.AddSite("west", "Westway", westLine)))
	c.admin.wantSaved("/settings/sites/west/remove", formOf("confirm", "yes"))
	if west := c.siteNow("west"); west.ID != 0 {
		t.Errorf("a site with no calls is kept as %+v", west)
	}
	c.wantPlaced(c.abandonNow(t, westLine, "+13125550150"), unassigned)
	reader.wantPage("/api/v1/calls", false, "CA")
}

func TestASiteWithOnlyNotesIsClosed(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	const westLine = "+12025550130"
	c.AddSite("west", "Westway", westLine)
	noted := c.abandonNow(t, westLine, "+13125550150")
	c.admin.wantSaved("/callbacks", formOf("call", recordID(noted), "do", "record", "outcome", "spoke", "note", "booked for Friday"))
	c.Change(func(e *practice.Editor) error {
		return e.Map(t.Context(), c.north.ID, call.Place{Kind: call.PlaceNumber, Value: westLine}, new(time.Time{}))
	})
	c.wantPlaced(noted, c.north)
	c.admin.wantSaved("/settings/sites/west/remove", formOf("confirm", "yes"))
	c.admin.wantPage("/callbacks/closed", true, "booked for Friday", "Westway")
}

func TestAClosedSitesSourceRaisesNoBannerAnywhere(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	old := twiliosim.Account{URL: c.AddSource("old", "twilio", "its token"), Token: "its token"}
	c.admin.wantSaved("/settings/sources/old/sites", formOf("site", "north"))
	for n := range 4 {
		if err := sim.Send(t.Context(), old, sim.Webhook{Body: func() []byte { return fmt.Appendf(nil, "CallSid=CA%d&CallStatus=unheard-of&CallbackSource=x", n) }}); err != nil {
			t.Fatal(err)
		}
	}
	unreadable := func() bool {
		return slices.ContainsFunc(c.Trust.Check(t.Context()).Reasons, func(r trust.Reason) bool { return r.Code == trust.Unreadable })
	}
	apptest.Eventually(t, "the source to count as unreadable", unreadable)
	c.admin.wantSaved("/settings/sites/north/remove", formOf("confirm", "yes"))
	if unreadable() {
		t.Errorf("the reasons are %+v", c.Trust.Current().Reasons)
	}
	c.admin.wantPage("/settings/sources/old", true, "Northside (closed)")
}
