package server_test

import (
	"html"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
	"callvault/internal/sim"
	"callvault/internal/testkit/apptest"
)

func init() {
	for _, pattern := range []string{
		"GET /settings/sites", "GET /settings/sites/{site}", "POST /settings/sites/{site}", "POST /settings/closures", "POST /settings/closures/{closure}/remove",
	} {
		leastRoles[pattern] = auth.Manager
	}
}

// formOf takes names and values in turn.
func formOf(pairs ...string) url.Values {
	form := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		form.Add(pairs[i], pairs[i+1])
	}
	return form
}

func siteForm(changes ...string) url.Values {
	form := formOf("name", "Westway", "zone", "Europe/London", "Monday", "08:00-18:00", "target", "45", "short", "5")
	maps.Copy(form, formOf(changes...))
	return form
}

func (c client) wantSaved(path string, form url.Values) {
	c.t.Helper()
	if r := c.post(path, form); r.status != http.StatusSeeOther {
		c.t.Fatalf("%s: status %d: %s", path, r.status, visibleWords(r.body))
	}
}

func (c client) wantRefusal(path string, form url.Values, phrases ...string) (page string) {
	c.t.Helper()
	r := c.post(path, form)
	page = html.UnescapeString(r.body)
	for _, phrase := range phrases {
		if r.status != http.StatusBadRequest || !strings.Contains(page, phrase) {
			c.t.Errorf("%s: status %d, want 400 and %q in: %s", path, r.status, phrase, visibleWords(r.body))
		}
	}
	return page
}

func (c *clinic) siteNow(slug string) practice.Site {
	c.admin.t.Helper()
	directory, err := c.Directory(c.admin.t.Context())
	if err != nil {
		c.admin.t.Fatal(err)
	}
	site, _ := directory.SiteBySlug(slug)
	return site
}

func (c *clinic) wantPlaced(scripted sim.Call, site practice.Site) {
	c.admin.t.Helper()
	apptest.Eventually(c.admin.t, "the calls to be placed again", func() bool {
		var waiting bool
		return c.Pool.QueryRow(c.admin.t.Context(), "SELECT EXISTS (SELECT FROM refolds)").Scan(&waiting) == nil && !waiting
	})
	c.Settle()
	if !slices.ContainsFunc(c.Calls(), func(held report.Record) bool { return held.ProviderCallID == scripted.ID && held.SiteID == site.ID }) {
		c.admin.t.Errorf("the call of %v is not at %q", scripted.Start, site.Slug)
	}
}

func TestASiteIsAddedWholeOrNotAtAllAndKeepsItsCallsWhenRemoved(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	for _, bad := range [][3]string{
		{"name", "NORTHSIDE", "Another site has that name"},
		{"slug", "south", "Another site has that name"},
		{"Tuesday", "9:00-5:30", "write 5:30 as 17:30 for the afternoon"},
		{"Tuesday", "8:00-12:00 1:00-5:00", "write 1:00 as 13:00"},
		{"slug", "a/b", "cannot be a short name"},
		{"zone", "Eastern", "is not a time zone"},
		{"Tuesday", "9am-5pm", `Tuesday: "9am-5pm" is not a range`},
		{"target", "0", "at least 1 second"},
		{"warn_wait", "-1", "whole number"},
		{"numbers", "+12025550120\n555 0199", "country code"},
		{"numbers", "+1 202 555 0100", "belongs to Northside"},
	} {
		c.admin.wantRefusal("/settings/add-site", siteForm(bad[0], bad[1]), bad[2], bad[1], `value="08:00-18:00"`)
	}
	c.admin.wantRefusal("/settings/add-site", siteForm("name", "a\x00b"), "one line")
	c.admin.wantRefusal("/settings/sites/south", siteForm("name", "Northside"), "Another site has that name")

	c.admin.wantSaved("/settings/add-site", siteForm("name", "<b>West</b>", "slug", "west", "numbers", "+1 (202) 555-0120\r\n", "warn_callers", "4"))
	west := c.siteNow("west")
	if west.Zone.String() != "Europe/London" || west.TargetS != 45 || west.WarnCallers != 4 || west.Hours.Days() != [7]string{"08:00-18:00"} {
		t.Errorf("stored %+v", west)
	}
	if page := c.admin.get("/settings/sites").body; !strings.Contains(page, "&lt;b&gt;West") || strings.Contains(page, "Westway") {
		t.Errorf("the list reads: %s", visibleWords(page))
	}
	c.wantPlaced(c.unassigned, west)

	c.admin.wantRefusal("/settings/sites/west/remove", nil, "cannot be undone")
	c.admin.wantSaved("/settings/sites/west/remove", formOf("confirm", "yes"))
	c.wantPlaced(c.unassigned, west)
}

var closureRemoval = regexp.MustCompile(`/settings/closures/\d+/remove`)

func TestAManagerChangesOnlyTheirOwnHoursTargetsAndClosures(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	manager := c.admin.bearing(c.AddToken("manager", auth.Manager, c.north))
	manager.wantSaved("/settings/sites/north", siteForm("warn_callers", "9", "numbers", "+12025550120", "callback_tries", "2", "callback_target", "90"))
	if got := c.siteNow("north"); got.CallbackTries() != 2 || got.CallbackTarget() != 90*time.Minute {
		t.Errorf("the call-back rules are %d tries and %s", got.CallbackTries(), got.CallbackTarget())
	}
	if got := c.siteNow("north"); got.TargetS != 45 || got.OpenAt(clinicNoon) || got.Name != "Northside" || got.Zone != time.UTC || got.WarnCallers != 0 {
		t.Errorf("stored %+v", got)
	}
	for _, slug := range []string{"south", "nowhere", "_all"} {
		wantStatus(t, "see "+slug, manager.get("/settings/sites/"+slug), http.StatusForbidden)
		wantStatus(t, "change "+slug, manager.post("/settings/sites/"+slug, siteForm()), http.StatusForbidden)
		wantStatus(t, "close "+slug, manager.post("/settings/closures", formOf("site", slug, "first", "2026-04-01")), http.StatusForbidden)
	}

	c.admin.wantSaved("/settings/closures", formOf("site", "south", "first", "2026-04-01", "reason", "Rewiring"))
	c.admin.wantSaved("/settings/closures", formOf("site", "_all", "first", "2026-12-25", "yearly", "1"))
	others := closureRemoval.FindAllString(c.admin.get("/settings/sites").body, -1)
	if len(others) != 2 {
		t.Fatalf("the admin may remove %v", others)
	}
	for _, path := range others {
		wantStatus(t, path, manager.post(path, nil), http.StatusForbidden)
	}
	manager.wantSaved("/settings/closures", formOf("site", "north", "first", "2026-04-02"))
	page := manager.get("/settings/sites").body
	own := closureRemoval.FindAllString(page, -1)
	if len(own) != 1 || strings.Contains(page, "Rewiring") || !strings.Contains(page, "25 Dec, every year") {
		t.Fatalf("the manager reads: %s", visibleWords(page))
	}
	manager.wantSaved(own[0], nil)
	if left := c.siteNow("north").Closures; len(left) != 1 {
		t.Errorf("north is left with %+v", left)
	}
}

func TestAClosureCountsForSilenceReportsAndHistory(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	c.admin.wantRefusal("/settings/closures", formOf("site", "north", "first", "2026-03-03", "last", "2026-03-02", "reason", "Training"), "must end after it begins", `value="Training"`)
	c.admin.wantRefusal("/settings/closures", formOf("site", "north", "first", "2026-03-03", "last", "2027-03-03"), "a year at most")
	c.admin.wantRefusal("/settings/closures", formOf("site", "north", "first", "2026-03-03", "from", "noon"), "not a time of day")
	c.admin.wantSaved("/settings/closures", formOf("site", "north", "first", "2026-03-03", "from", "11:15", "to", "16:00"))

	// South has the same zone and hours, and must not be taken to share the closure.
	c.admin.wantCalls("hours=closed&site=north&site=south", c.northWaiting, c.northWithheld)
	if got := fetch[struct{ Inbound int }](c.admin, "report?site=north&from=2026-03-03&hours=closed").Inbound; got != 2 {
		t.Errorf("the report has %d calls out of hours", got)
	}
	for _, step := range []struct {
		after time.Duration
		north bool
	}{{3 * time.Hour, false}, {4*time.Hour + 59*time.Minute, false}, {5*time.Hour + time.Minute, true}} {
		c.clock.Set(clinicNoon.Add(step.after))
		silent := map[int32]bool{}
		for _, reason := range c.Trust.Check(t.Context()).Reasons {
			silent[reason.SiteID] = silent[reason.SiteID] || reason.Code == "silence"
		}
		if silent[c.north.ID] != step.north || !silent[c.south.ID] {
			t.Errorf("%v after noon, silent: %v", step.after, silent)
		}
	}
}

func TestMovingANumberChangesHistoryOnlyFromTheChosenDate(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	address := func() string {
		return regexp.MustCompile(`href="([^"]+)" aria-label="Move or take away [^"]*0100"`).FindStringSubmatch(c.admin.get("/settings/numbers").body)[1]
	}
	c.admin.wantRefusal("/settings/numbers", formOf("site", "south", "kind", "number", "values", "+12025550100"), "belongs to Northside")
	c.admin.wantRefusal("/settings/numbers", formOf("site", "south", "kind", "source", "values", "1"), "Choose a number")
	c.admin.wantRefusal(address(), formOf("site", "south", "when", "date"), "Give the date")
	c.admin.wantRefusal(address(), formOf("site", "south", "when", "now", "date", "2026-03-03"), "filled in but not chosen")
	c.admin.wantRefusal(address(), formOf("site", "north", "when", "now"), "at that site already")

	for _, step := range []struct {
		form             url.Values
		yesterday, today practice.Site
	}{
		{formOf("site", "east", "when", "now"), c.north, c.north},
		{formOf("site", "south", "when", "date", "date", "2026-03-03"), c.north, c.south},
		{formOf("site", "south", "when", "always"), c.south, c.south},
	} {
		c.admin.wantSaved(address(), step.form)
		c.wantPlaced(c.northYesterday, step.yesterday)
		c.wantPlaced(c.northAnswered, step.today)
	}
}

func TestOnlyWhatCannotTakeAnotherSitesCallsIsOffered(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	page := c.admin.get("/settings/numbers").body
	// Every site's calls wait in a queue of one name.
	if offered := regexp.MustCompile(`<select name="\w+:[^"]*`).FindAllString(html.UnescapeString(page), -1); !slices.Equal(offered, []string{`<select name="number:+12025550120`}) {
		t.Errorf("offered %v", offered)
	}
	c.admin.wantRefusal("/settings/numbers/seen", formOf("number:+12025550120", ""), "at least one")
	c.admin.wantRefusal("/settings/numbers/seen", formOf("number:+12025550100", "south"), "belongs to Northside")
}

func TestTheChecklistShowsToAnAdminUntilDoneOrHidden(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	for _, tab := range []string{"numbers", "people", "alerts"} {
		c.admin.wantText("/settings/"+tab, "4 of 6 done")
	}
	c.AddUser("it@example.org", auth.Admin)
	c.AddUser("manager@example.org", auth.Manager)
	c.admin.wantText("/settings/sites", "5 of 6 done")
	wantNone := func(when string, viewer client) {
		t.Helper()
		if strings.Contains(viewer.wantText("/settings/sites", "Northside"), "Getting started") {
			t.Errorf("the checklist shows %s", when)
		}
	}
	wantNone("to a manager", c.admin.bearing(c.AddToken("manager", auth.Manager)))

	chat := httptest.NewServer(http.NotFoundHandler())
	defer chat.Close()
	wantStatus(t, "change the alerts", c.admin.post("/settings/alerts", formOf("channel", "webhook", "action", "save", "format", "slack", "url", chat.URL)), http.StatusOK)
	wantNone("with all done", c.admin)
	wantStatus(t, "change the alerts", c.admin.post("/settings/alerts", formOf("channel", "webhook", "action", "remove")), http.StatusOK)
	c.admin.wantText("/settings/sites", "5 of 6 done")
	c.admin.wantSaved("/settings/checklist/hide", formOf("confirm", "yes"))
	wantNone("once hidden", c.admin)
}
