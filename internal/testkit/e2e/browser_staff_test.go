package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/call"
	"callvault/internal/call/staff"
	"callvault/internal/practice"
	"callvault/internal/sim"
	"callvault/internal/testkit/browsertest"
)

func waitForWords(page *browsertest.Page, selector, words string) {
	page.WaitFor(fmt.Sprintf(`document.querySelector(%q)?.innerText.replace(/\s+/g, " ").includes(%q)`, selector, words))
}

func TestBrowserShowsWhoIsFree(t *testing.T) {
	t.Parallel()
	c := openClinic(t, func(config *app.Config) { config.Limits.SilenceAfter = 10 * time.Minute })
	states := map[string]staff.State{}
	set := func(person string, state staff.State) {
		c.clock.Advance(time.Second)
		c.send(c.twilio.StaffWebhooks(sim.StaffChange{Person: person, At: c.clock.Now(), Was: states[person], State: state})...)
		states[person] = state
	}
	// Priya is placed by a call that she answered, and Omar's two phones by an admin.
	answered := c.script(clinicNorthLine, "+12025557340")
	answered.Start, answered.Outcome, answered.Talk, answered.Agent = answered.Start.Add(-5*time.Minute), call.Answered, time.Minute, "Priya"
	c.send(c.twilio.Webhooks(answered)...)
	for _, phone := range []string{"omar.desk", "omar.mobile"} {
		c.Change(func(e *practice.Editor) error {
			if err := e.SetName(t.Context(), practice.StaffNames, phone, "Omar"); err != nil {
				return err
			}
			return e.Map(t.Context(), c.north.ID, call.Place{Kind: call.PlaceExtension, Value: phone}, nil)
		})
	}
	states["Priya"] = staff.Talking
	set("Priya", staff.Away)
	set("omar.desk", staff.Free)
	set("omar.mobile", staff.Free)

	const line = `[data-site="north"] .staff-line`
	page := c.signIn(auth.Staff)
	waitForWords(page, line, "1 free 0 busy 1 away")
	waitForWords(page, `[data-site="south"] .staff-line`, "do not say")
	display := c.AddToken("wall", auth.Display)
	live := page.Eval(fmt.Sprintf(`fetch("/api/v1/live", {credentials: "omit", headers: {Authorization: "Bearer %s"}}).then(reply => reply.text())`, display))
	if !strings.Contains(live, `"free":1,"away":1`) || !strings.Contains(live, `"free":null,"away":null`) {
		t.Errorf("the API says %s", live)
	}

	page.Go(c.Address + "/sites/north")
	waitForWords(page, "#staff", "Ringing Nobody Talking Nobody Away Priya Break 0:0")
	waitForWords(page, "#staff", "Free Omar 0:0")
	c.ring(c.script(clinicNorthLine, "+12025557341"))
	c.clock.Advance(15 * time.Second)
	waitForWords(page, "#staff", "Callers wait while someone is free")
	set("omar.mobile", staff.Talking)
	waitForWords(page, "#staff", "Longest first Free Nobody Ringing Nobody Talking Omar")
	for person := range states {
		set(person, staff.Offline)
	}
	waitForWords(page, "#staff", "Not signed in: Omar, Priya")

	page.Go(c.Address + "/wall/" + display)
	waitForWords(page, `.over[data-site="north"] .staff-line`, "Callers wait with nobody signed in")
	if html := strings.ToLower(strings.ReplaceAll(page.Eval(`document.body.outerHTML`), display, "")); strings.Contains(html, "omar") || strings.Contains(html, "priya") {
		t.Errorf("the wall names someone: %s", html)
	}

	page.Go(c.Address + "/sites/north")
	set("Priya", staff.Free)
	waitForWords(page, "#staff", "Free Priya")
	c.clock.Advance(11 * time.Minute)
	waitForWords(page, `#staff[data-trust="stale"]`, "Not current")
	if page.Eval(`document.querySelectorAll("#staff [data-since], .mismatch").length`) != "0" {
		t.Error("a stale site's timers run, or it still warns")
	}
}
