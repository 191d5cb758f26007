package server_test

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/sim"
)

func init() {
	for _, pattern := range []string{
		"GET /reports/frequent", "GET /reports/ignored", "POST /reports/ignored", "GET /reports/ignored/new", "POST /reports/ignored/new",
		"GET /reports/day-notes", "POST /reports/day-notes", "POST /reports/day-notes/change", "POST /reports/day-notes/delete",
	} {
		leastRoles[pattern] = auth.Manager
	}
}

// northManager signs in a manager of north alone.
func (c *clinic) northManager(t *testing.T) client {
	t.Helper()
	c.AddUser("north@example.com", auth.Manager, c.north)
	return stranger(t, c.App).signedInAs("north@example.com")
}

func pageHolds(t *testing.T, who client, path string, want bool, text string) {
	t.Helper()
	if r := who.get(path); r.status != http.StatusOK || strings.Contains(r.body, text) != want {
		t.Errorf("%s answered %d; that it holds %q should be %v", path, r.status, text, want)
	}
}

func postAnswers(t *testing.T, who client, path, form string, want int) {
	t.Helper()
	values, _ := url.ParseQuery(form)
	if r := who.post(path, values); r.status != want {
		t.Errorf("%s with %s answered %d, want %d", path, form, r.status, want)
	}
}

func hiddenID(t *testing.T, page reply, name string) string {
	t.Helper()
	found := regexp.MustCompile(`name="` + name + `" value="(\d+)"`).FindStringSubmatch(page.body)
	if found == nil {
		t.Fatalf("the page has no field %s", name)
	}
	return found[1]
}

func TestANumberThatIsNotAPatient(t *testing.T) {
	t.Parallel()
	const robot, northLine, southLine, markPath = "+18005550199", "+12025550100", "+12025550110", "/reports/ignored/new"
	c := newClinic(t)
	manager := c.northManager(t)
	var serial int
	ring := func(line string) (id string) {
		serial++
		scripted := sim.Call{
			ID: fmt.Sprintf("CAb%031d", serial), Line: line, Patient: robot, Queue: "Reception",
			Start: clinicNoon.Add(time.Duration(serial-15) * time.Minute), Menu: time.Second, Wait: 9 * time.Second, Outcome: call.Abandoned,
		}
		if err := sim.NewSteps(c.twilio, scripted).Until(t.Context(), clinicNoon); err != nil {
			t.Fatal(err)
		}
		c.Settle()
		return recordID(scripted)
	}
	wantFigures := func(site, want string) {
		t.Helper()
		for _, more := range []string{"", "&detail=1"} {
			f := fetch[map[string]any](c.admin, "report?from=2026-03-03&site="+site+more)
			if got := fmt.Sprint(f["inbound"], " inbound, ", f["abandoned"], " abandoned, ", f["left_out"], " left out"); got != want {
				t.Errorf("%s%s has %s, want %s", site, more, got, want)
			}
		}
	}
	ring(northLine)
	atNorth, atSouth := ring(northLine), ring(southLine)
	wantFigures("north", "5 inbound, 3 abandoned, 0 left out")
	pageHolds(t, manager, "/reports/frequent", true, markPath+"?call="+atNorth)

	postAnswers(t, manager, markPath+"?call="+atNorth, "site=north&reason=+", http.StatusBadRequest)
	postAnswers(t, manager, markPath+"?call="+atNorth, "reason=Sales", http.StatusBadRequest)
	postAnswers(t, manager, markPath+"?call="+atNorth, "site=south&reason=Sales", http.StatusForbidden)
	postAnswers(t, manager, markPath+"?call="+atNorth, "all=1&reason=Sales", http.StatusForbidden)
	postAnswers(t, manager, markPath+"?call="+atSouth, "site=north&reason=Sales", http.StatusForbidden)
	postAnswers(t, manager, markPath+"?call="+recordID(c.northWithheld), "site=north&reason=Sales", http.StatusBadRequest)
	postAnswers(t, manager, markPath, "number=%2B266696687&site=north&reason=Sales", http.StatusBadRequest)
	postAnswers(t, manager, markPath+"?call="+atNorth, "site=north&reason=<b>Sales", http.StatusSeeOther)
	ring(northLine)

	wantFigures("north", "3 inbound, 1 abandoned, 3 left out")
	wantFigures("south", "3 inbound, 1 abandoned, 0 left out")
	pageHolds(t, c.admin, "/api/v1/callbacks?site=north", false, robot)
	pageHolds(t, c.admin, "/api/v1/callbacks?site=south", true, robot)
	pageHolds(t, manager, "/reports/frequent", false, "555-0199")
	pageHolds(t, manager, "/reports", true, `data-left-out="3"`)
	pageHolds(t, manager, "/reports.csv", true, "Left out as not patients: 3 calls.")
	pageHolds(t, manager, "/calls", true, "left-out-tag")
	pageHolds(t, manager, "/calls/"+atNorth, true, "&lt;b&gt;Sales")
	pageHolds(t, c.admin, "/calls/"+atSouth, false, "Sales")
	pageHolds(t, manager, "/caller?call="+atNorth, true, "&lt;b&gt;Sales")
	pageHolds(t, c.admin, "/api/v1/caller?number="+url.QueryEscape(robot), true, `Sales"`)
	pageHolds(t, c.admin, "/settings/audit", true, "Mark a number as not a patient")
	figures := newFigureReader(c.admin)
	figures.t = t
	figures.openAll("/reports?from=2026-03-03", "left_out=only")
	figures.openAll("/calls", "left_out=only")

	postAnswers(t, manager, "/reports/ignored", "mark="+hiddenID(t, manager.get("/reports/ignored"), "mark"), http.StatusSeeOther)
	wantFigures("north", "6 inbound, 4 abandoned, 0 left out")
	pageHolds(t, c.admin, "/api/v1/callbacks?site=north", true, robot)

	// A mark for all sites is not one site's to undo, or to learn of if the number never rang there.
	postAnswers(t, c.admin, markPath, "number=800+555+0199&all=1&reason=Everywhere", http.StatusSeeOther)
	postAnswers(t, manager, "/reports/ignored", "mark="+hiddenID(t, c.admin.get("/reports/ignored"), "mark"), http.StatusForbidden)
	postAnswers(t, c.admin, markPath+"?call="+recordID(c.unassigned), "all=1&reason=Elsewhere", http.StatusSeeOther)
	wantFigures("south", "2 inbound, 0 abandoned, 1 left out")
	wantFigures("_unassigned", "0 inbound, 0 abandoned, 1 left out")
	pageHolds(t, manager, "/reports/ignored", true, "Everywhere")
	pageHolds(t, manager, "/reports/ignored", false, "Elsewhere")
}

func TestNotesOnADay(t *testing.T) {
	t.Parallel()
	const path = "/reports/day-notes"
	c := newClinic(t)
	manager := c.northManager(t)
	postAnswers(t, manager, path, "site=south&day=2026-03-02&note=x", http.StatusForbidden)
	postAnswers(t, manager, path, "site=north&day=2026-03-04&note=x", http.StatusBadRequest)
	postAnswers(t, manager, path, "site=north&day=2026-03-02&note="+strings.Repeat("x", 201), http.StatusBadRequest)
	postAnswers(t, manager, path, "site=north&day=2026-03-02&note==<b>Two off sick", http.StatusSeeOther)
	postAnswers(t, c.admin, path, "site=south&day=2026-03-02&note=Flu letters", http.StatusSeeOther)

	pageHolds(t, manager, "/reports", true, "Northside: =&lt;b&gt;Two off sick</title>")
	pageHolds(t, manager, "/reports", false, "Flu letters")
	pageHolds(t, manager, "/reports?from=2026-03-03", false, "Two off sick")
	pageHolds(t, manager, "/reports.csv", true, "day_note,Northside,2026-03-02,2026-03-02,,'=<b>Two off sick")
	pageHolds(t, c.admin, "/api/v1/report?from=2026-03-02&detail=1", true, "Flu letters")

	own, others := hiddenID(t, manager.get(path), "id"), hiddenID(t, c.admin.get(path+"?site=south"), "id")
	postAnswers(t, manager, path+"/change", "note=x&id="+others, http.StatusNotFound)
	postAnswers(t, manager, path+"/delete", "id="+others, http.StatusNotFound)
	postAnswers(t, manager, path+"/change", "note=Three off sick&id="+own, http.StatusSeeOther)
	pageHolds(t, manager, "/reports", true, "Three off sick")
	postAnswers(t, manager, path+"/delete", "id="+own, http.StatusSeeOther)
	pageHolds(t, manager, "/reports", false, "Three off sick")
}

func init() {
	siteForms["POST /reports/ignored/new"] = func(at target) url.Values {
		return url.Values{"number": {"+18005550166"}, "site": {at.site}, "reason": {"Sales"}}
	}
	siteForms["POST /reports/ignored"] = func(at target) url.Values { return url.Values{"mark": {at.mark}} }
	siteForms["POST /reports/day-notes"] = func(at target) url.Values {
		return url.Values{"site": {at.site}, "day": {"2026-03-01"}, "note": {"Two off sick"}}
	}
	aboutNote := func(at target) url.Values { return url.Values{"id": {at.dayNote}, "note": {"Three off sick"}} }
	siteForms["POST /reports/day-notes/change"], siteForms["POST /reports/day-notes/delete"] = aboutNote, aboutNote
	mustShowOtherSites = append(mustShowOtherSites, "GET /reports/frequent", "GET /reports/ignored", "GET /reports/day-notes")
}

// markAndNote gives a target a new mark and a new note on a day, in place of any that it had.
func (w *walk) markAndNote(at *target, words string) {
	w.t.Helper()
	err := w.Pool.QueryRow(w.t.Context(), `
		WITH site AS (SELECT id FROM sites WHERE slug = $1), cleared AS (DELETE FROM day_notes WHERE site_id IN (SELECT id FROM site)),
		mark AS (INSERT INTO ignored_numbers (number, site_id, reason, marked_by, marked_at) SELECT $3, id, $2, 'admin', $4 FROM site RETURNING id),
		note AS (INSERT INTO day_notes (site_id, day, note, written_by, written_at) SELECT id, '2026-03-03', $2, 'admin', $4 FROM site RETURNING id)
		SELECT mark.id::text, note.id::text FROM mark, note`, at.site, words, fmt.Sprintf("+1800555%04d", 2000+w.serial), clinicNoon).Scan(&at.mark, &at.dayNote)
	if err != nil {
		w.t.Fatal(err)
	}
}
