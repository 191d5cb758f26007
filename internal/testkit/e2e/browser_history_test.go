package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/call"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/browsertest"
)

func rowsShown(page *browsertest.Page) int {
	return browsertest.Value[int](page, `document.querySelectorAll("tbody tr").length`)
}

func TestBrowserManagerFiltersPagesAndOpensACall(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	for i := range 52 {
		c.ring(c.script(clinicNorthLine, fmt.Sprintf("+120255%02d7399", i)))()
	}
	answered := c.script(clinicSouthLine, "+12025557399")
	answered.Outcome, answered.Agent, answered.Talk = call.Answered, "Priya", 90*time.Second
	c.ring(answered)()
	earlier := c.script(clinicNorthLine, answered.Patient)
	earlier.Start = earlier.Start.AddDate(0, -1, 0)
	c.ring(earlier)()
	c.Settle()

	page := c.signIn(auth.Manager)
	page.Follow(`nav a[href="/calls"]`)
	first := rowsShown(page)
	page.Follow(`a[rel="next"]`)
	if second := rowsShown(page); first != 50 || second != 3 || page.Visible(`a[rel="next"]`) {
		t.Errorf("pages of %d and %d calls, want 50 and a last one of 3", first, second)
	}

	page.Click("#site-ticks summary")
	page.Click(`[name="site"][value="south"]`)
	page.Follow("#site-ticks button")
	if figures := strings.Join(strings.Fields(page.Text(".figure-row")), " "); rowsShown(page) != 1 ||
		figures != "Inbound calls 1 Offered 1 Service level 100% Abandon rate 0% Mean wait 0:20 Mean talk 1:30" {
		t.Errorf("Southgate has %d calls and reads %q", rowsShown(page), figures)
	}

	page.Follow("tbody a")
	for _, want := range []string{"(202) 555-7399", "Answered", "Priya", "Joined the Appointments queue"} {
		if text := page.Text("main"); !strings.Contains(text, want) {
			t.Errorf("the call's page lacks %q: %s", want, text)
		}
	}
	if kept := page.Eval(`[document.title, location.href, ...[...document.links].map(a => a.href)].join()`); strings.Contains(kept, "5557399") || strings.Contains(kept, "555-7399") {
		t.Errorf("the caller's number is in a title or an address: %s", kept)
	}

	if text := page.Text("#attempts"); !strings.Contains(text, "2 calls") || !strings.Contains(text, "Northside") || !strings.Contains(text, "Southgate") {
		t.Errorf("the caller's attempts read %q", text)
	}
	page.Follow("#attempts .button")
	wantMatches(t, page, "2 calls")
	searchByLastDigits(t, c, page)

	page.Go(c.Address + "/calls?outcome=voicemail")
	if text := page.Text(".empty"); !strings.Contains(text, "Clear the filters") {
		t.Errorf("an empty list reads %q", text)
	}
	for _, query := range []string{"from=soon", "from=2026-03-02&to=2026-03-01", "outcome=lost", "cursor=x", "site=nowhere", "site=%00"} {
		if status := page.Go(c.Address + "/calls?" + query); status != http.StatusBadRequest {
			t.Errorf("%s: got %d, want 400", query, status)
		}
	}
}

func wantMatches(t *testing.T, page *browsertest.Page, want string) {
	t.Helper()
	if got := page.Text("#matches"); got != want {
		t.Errorf("the list has %s, want %s", got, want)
	}
	if kept := page.Eval(`[document.title, document.referrer, location.href, ...[...document.links].map(a => a.href)].join()`); searchedDigits.MatchString(kept) {
		t.Errorf("the number is in a title or an address: %s", kept)
	}
}

// searchedDigits does not match the digits where they fall by chance inside an id.
var searchedDigits = regexp.MustCompile(`(=|555[-+]?)7399\b`)

func searchByLastDigits(t *testing.T, c *clinic, page *browsertest.Page) {
	t.Helper()
	page.Follow(`nav a[href="/calls"]`)
	page.Type(`[name="number"]`, "7399")
	page.Follow(".history-fields > button")
	wantMatches(t, page, "54 calls") // with last month's, which the page did not open on
	search := page.Eval(`location.href`)

	page.Follow(`a[rel="next"]`)
	if wantMatches(t, page, "54 calls"); rowsShown(page) != 4 {
		t.Errorf("the second page has %d calls", rowsShown(page))
	}
	page.Follow("tbody a")
	page.Eval(`history.back()`)
	page.WaitFor(`document.querySelector('[name="number"]')?.value === "7399" && document.querySelectorAll("tbody tr").length === 4`)

	page.Click("#outcome-ticks summary")
	page.Click(`[name="outcome"][value="answered"]`)
	page.Follow("#outcome-ticks button")
	wantMatches(t, page, "1 call")
	page.Follow(`[aria-label="Remove the filter Answered"]`)
	wantMatches(t, page, "54 calls")
	page.Follow(`[aria-label="Remove the filter Number: 7399"]`)
	page.Type(`[name="number"]`, "399")
	page.Follow(".history-fields > button")
	if text := page.Text(".empty"); !strings.Contains(text, "last four digits") {
		t.Errorf("three digits give %q", text)
	}

	page.Go(c.Address + "/calls?number=202-555-7399")
	wantMatches(t, page, "2 calls")
	page.Follow(".account button")
	page.SignIn(c.Address, "manager@clinic.example", apptest.Password)
	if status := page.Go(search); status != http.StatusGone {
		t.Errorf("a search from before signing out: got %d, want 410", status)
	}
}

func TestBrowserStaffSeeOnlyTheirSitesCallsOfToday(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	yesterdays := c.script(clinicNorthLine, "+12025557341")
	yesterdays.Start = yesterdays.Start.AddDate(0, 0, -1)
	ours, theirs := c.script(clinicNorthLine, "+12025557341"), c.script(clinicSouthLine, "+12025557341")
	c.ring(yesterdays)()
	c.ring(ours)()
	c.ring(theirs)()
	c.Settle()

	page := c.signIn(auth.Staff, c.north)
	page.Go(c.Address + "/calls?from=2026-01-01")
	if text := page.Text("main"); rowsShown(page) != 1 || !strings.Contains(text, "555-7341") || strings.Contains(text, "Southgate") {
		t.Errorf("staff's history reads %q", text)
	}
	pathOf := func(id string) string { return "/calls/" + call.ID("twilio", id).String() }
	page.Go(c.Address + pathOf(ours.ID))
	if text := page.Text("#attempts"); !strings.Contains(text, "only one at your sites today") {
		t.Errorf("staff see these attempts: %q", text)
	}
	page.Go(c.Address + "/calls?number=7341")
	if wantMatches(t, page, "1 call"); page.Visible(`a[href^="/calls.csv"]`) {
		t.Error("staff are offered an export")
	}
	for path, want := range map[string]int{
		pathOf(ours.ID):           http.StatusOK,
		pathOf(theirs.ID):         http.StatusForbidden,
		pathOf(yesterdays.ID):     http.StatusForbidden,
		pathOf("none"):            http.StatusNotFound,
		"/calls/nonsense":         http.StatusNotFound,
		"/calls?site=south":       http.StatusForbidden,
		"/calls?site=_unassigned": http.StatusForbidden,
		"/status":                 http.StatusForbidden,
	} {
		if got := page.Go(c.Address + path); got != want {
			t.Errorf("%s: got %d, want %d", path, got, want)
		}
	}
}

func TestBrowserStatusExplainsAStalledBacklog(t *testing.T) {
	t.Parallel()
	c := openClinic(t, withoutWorkers, func(config *app.Config) { config.Limits.BacklogAfter = 10 * time.Second })
	hook := c.twilio.Webhooks(c.script(clinicNorthLine, "+12025557341"))[0]
	c.send(hook, hook)
	c.clock.Advance(45 * time.Second)

	page := c.signIn(auth.Admin)
	waitForBanner(page, "held up")
	page.Follow(`nav a[href="/status"]`)
	text := strings.Join(strings.Fields(page.Text("main")), " ")
	for _, want := range []string{"Stale", "CALLVAULT_WORKERS", "Backlog depth 1 ", "Backlog age 45 s", "main Twilio", "3 s"} {
		if !strings.Contains(text, want) {
			t.Errorf("the status page lacks %q: %s", want, text)
		}
	}
	page.Go(c.Address + "/calls")
	waitForBanner(page, "held up")
}
