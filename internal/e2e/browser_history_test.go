package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"callvault/internal/app"
	"callvault/internal/auth"
	"callvault/internal/browsertest"
	"callvault/internal/call"
)

func rowsShown(page *browsertest.Page) int {
	return browsertest.Value[int](page, `document.querySelectorAll("tbody tr").length`)
}

func TestBrowserManagerFiltersPagesAndOpensACall(t *testing.T) {
	c := openClinic(t)
	for i := range 52 {
		c.ring(c.script(clinicNorthLine, fmt.Sprintf("+120255573%02d", i)))()
	}
	answered := c.script(clinicSouthLine, "+12025557399")
	answered.Outcome, answered.Agent, answered.Talk = call.Answered, "Priya", 90*time.Second
	c.ring(answered)()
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

func TestBrowserStaffSeeOnlyTheirSitesCallsOfToday(t *testing.T) {
	c := openClinic(t)
	yesterdays := c.script(clinicNorthLine, "+12025557340")
	yesterdays.Start = yesterdays.Start.AddDate(0, 0, -1)
	ours, theirs := c.script(clinicNorthLine, "+12025557341"), c.script(clinicSouthLine, "+12025557342")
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
	c := openClinic(t, withoutWorkers, func(config *app.Config) { config.Limits.BacklogAfter = 10 * time.Second })
	hook := c.twilio.Webhooks(c.script(clinicNorthLine, "+12025557341"))[0]
	c.send(hook, hook)
	c.clock.Advance(45 * time.Second)

	page := c.signIn(auth.Admin)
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
