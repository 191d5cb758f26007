package server_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"callvault/internal/access/auth"
	"callvault/internal/platform/live"
	"callvault/internal/testkit/apptest"
)

func (c *clinic) regionPage(name string) string {
	return fmt.Sprint("/settings/regions/", c.RegionScope(name).Regions[0])
}

// regionViews is everything that takes a region, with what it shows of the north and of the south.
var regionViews = map[string][2]string{
	"/?":                 {`data-site="north"`, `data-site="south"`},
	"/calls?":            {"0142", "0171"},
	"/calls.csv?":        {"0142", "0171"},
	"/reports.csv?":      {"site,Northside", "site,Southgate"},
	"/api/v1/live?":      {`"north"`, `"south"`},
	"/api/v1/calls?":     {`"north"`, `"south"`},
	"/api/v1/callbacks?": {`"north"`, `"south"`},
	"/callbacks?":        {"0151", "0181"},
	"/api/v1/report?detail=1&from=2026-03-02&": {`"north"`, `"south"`},
}

// newRegionClinic has a caller who is owed a call at the north and at the south.
func newRegionClinic(t *testing.T) *clinic {
	t.Helper()
	w := &walk{clinic: newClinic(t), t: t}
	w.hangUp(w.northAnswered.Line, "+13125550151")
	w.hangUp(w.southAnswered.Line, "+14155550181")
	return w.clinic
}

func (c client) wantShown(query string, north, south bool) {
	c.t.Helper()
	for path, marks := range regionViews {
		got := c.get(path + query)
		if shown := [2]bool{strings.Contains(got.body, marks[0]), strings.Contains(got.body, marks[1])}; got.status != http.StatusOK || shown != [2]bool{north, south} {
			c.t.Errorf("%s%s: status %d, shows north and south: %v, want %v and %v", path, query, got.status, shown, north, south)
		}
	}
}

func TestRegionsFilterAndSubtotal(t *testing.T) {
	t.Parallel()
	c := newRegionClinic(t)
	wantStatus(t, "an empty region", c.admin.post("/settings/regions", url.Values{"name": {"Empty"}}), http.StatusSeeOther)
	for _, name := range []string{" ", "UPTOWN", strings.Repeat("x", 101)} {
		wantStatus(t, "the name "+name, c.admin.post("/settings/regions", url.Values{"name": {name}}), http.StatusBadRequest)
	}
	c.admin.wantShown("", true, true)
	c.admin.wantShown("group=uptown", true, false)
	c.admin.wantShown("group=Empty", false, false)
	if body := c.admin.get("/api/v1/calls?group=Uptown&site=south").body; strings.Contains(body, "provider_call_id") {
		t.Errorf("a site outside the region has calls in it: %s", body)
	}
	if !strings.Contains(c.admin.get("/callbacks?group=Uptown&site=south").body, "No site matches") {
		t.Error("a site outside the region reads as owing nobody a call")
	}
	if page := c.admin.get("/reports").body; !strings.Contains(page, "By region") || !strings.Contains(page, "group=Uptown") {
		t.Error("the report has no subtotal that opens its region")
	}
	wantStatus(t, "an empty region's report", c.admin.get("/reports?group=Empty"), http.StatusOK)
	c.admin.wantAPIError("report?group=Nowhere", http.StatusBadRequest)
	north := stranger(t, c.App).bearing(c.AddToken("north", auth.Manager, c.north))
	for _, name := range []string{"Nowhere", "Southregion", "Empty"} {
		north.wantAPIError("report?group="+name, http.StatusForbidden)
	}

	// Eastfield has no calls, and one call has no site.
	inbound := map[string]string{}
	for line := range strings.Lines(c.admin.get("/reports.csv").body) {
		if cells := strings.Split(line, ","); cells[0] == "region" {
			inbound[cells[1]] = cells[6]
		}
	}
	if got, want := fmt.Sprint(inbound), "map[No region:1 Southregion:3 Uptown:5]"; got != want {
		t.Errorf("inbound calls by region: %s, want %s", got, want)
	}

	screens := []*screen{c.admin.watch("/ws?group=Uptown"), c.admin.watch("/callbacks/ws?group=Uptown")}
	for _, s := range screens {
		apptest.Eventually(t, "a first picture", func() bool { return s.text() != "" })
		if strings.Contains(s.text(), `data-site="south"`) || strings.Contains(s.text(), "0181") {
			t.Errorf("a socket for Uptown shows the south: %s", s.text())
		}
	}
	wantStatus(t, "a new name", c.admin.post(c.regionPage("Uptown"), url.Values{"name": {"Hills"}, "site": {"north"}}), http.StatusSeeOther)
	for _, s := range screens {
		apptest.Eventually(t, "the end of a socket for the old name", func() bool { return s.closed() == live.CloseAccessChanged })
	}
	c.admin.wantShown("group=Hills", true, false)
}

func TestAccessFollowsARegion(t *testing.T) {
	t.Parallel()
	c := newRegionClinic(t)
	const email = "regional@example.org"
	if err := c.Accounts.AddUser(t.Context(), email, apptest.Password, auth.Manager, c.RegionScope("Uptown")); err != nil {
		t.Fatal(err)
	}
	manager, page := stranger(t, c.App).signedInAs(email), c.regionPage("Uptown")
	manager.wantShown("", true, false)

	form := url.Values{"Tuesday": {"08:00-18:00"}, "target": {"45"}, "short": {"5"}, "group": {"Southregion"}}
	wantStatus(t, "her own site's form", manager.post("/settings/sites/north", form), http.StatusSeeOther)
	manager.wantShown("", true, false)

	type owed struct {
		Callbacks []struct {
			ID        string
			ClaimedBy *string `json:"claimed_by"`
		}
	}
	row := fetch[owed](c.admin, "callbacks?site=north").Callbacks[0]
	wantStatus(t, "a claim", manager.post("/callbacks", url.Values{"call": {row.ID}, "do": {"claim"}}), http.StatusSeeOther)
	screens := []*screen{manager.watch("/ws"), manager.watch("/callbacks/ws")}
	wantStatus(t, "a swap of sites", c.admin.post(page, url.Values{"name": {"Uptown"}, "site": {"south"}}), http.StatusSeeOther)
	manager.wantShown("", false, true)
	for _, s := range screens {
		apptest.Eventually(t, "the end of her socket", func() bool { return s.closed() == live.CloseAccessChanged })
	}
	if by := fetch[owed](c.admin, "callbacks?site=north").Callbacks[0].ClaimedBy; by != nil {
		t.Errorf("%s still holds a call-back at a site that left her region", *by)
	}

	wantStatus(t, "emptying it", c.admin.post(page, url.Values{"name": {"Uptown"}}), http.StatusSeeOther)
	manager.wantShown("", false, false)
	c.SetRegion(c.north, "Uptown")
	wantStatus(t, "removing it", c.admin.post(page+"/remove", url.Values{"confirm": {"yes"}}), http.StatusSeeOther)
	c.SetRegion(c.north, "Uptown") // Another region, for all that it has the same name.
	manager.wantShown("", false, false)

	log := c.admin.get("/settings/audit").body
	for _, line := range []string{"region Uptown, north left, south joined", "Remove a region"} {
		if !strings.Contains(log, line) {
			t.Errorf("the audit log lacks %q", line)
		}
	}
}

func TestAMergeOutOfARegionFreesItsPeoplesCallbacks(t *testing.T) {
	t.Parallel()
	c := newRegionClinic(t)
	const email = "regional@example.org"
	if err := c.Accounts.AddUser(t.Context(), email, apptest.Password, auth.Manager, c.RegionScope("Uptown")); err != nil {
		t.Fatal(err)
	}
	type owed struct {
		Callbacks []struct {
			ID        string
			ClaimedBy *string `json:"claimed_by"`
		}
	}
	claim := url.Values{"call": {fetch[owed](c.admin, "callbacks?site=north").Callbacks[0].ID}, "do": {"claim"}}
	wantStatus(t, "a claim", stranger(t, c.App).signedInAs(email).post("/callbacks", claim), http.StatusSeeOther)

	c.merge(t, "north", "south")
	rows := fetch[owed](c.admin, "callbacks?site=south").Callbacks
	if len(rows) < 2 {
		t.Fatalf("the remaining site owes %d calls, want both sites'", len(rows))
	}
	for _, row := range rows {
		if row.ClaimedBy != nil {
			t.Errorf("%s still holds a call-back at a site that she cannot see", *row.ClaimedBy)
		}
	}
}
