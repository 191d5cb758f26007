package e2e

import (
	"strings"
	"testing"
	"time"

	"callvault/internal/access/audit"
	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/sim"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/browsertest"
)

func TestBrowserAdminTakesTestAndSimulatedCallsOutOfTheFigures(t *testing.T) {
	t.Parallel()
	c, ctx := openClinic(t), t.Context()
	for i, caller := range []string{"+13125550141", "+13125550142"} {
		script := c.script(clinicNorthLine, caller)
		script.Start, script.Wait, script.Talk, script.Outcome = c.clock.Now().Add(time.Duration(i)*time.Second), 20*time.Second, 0, call.Abandoned
		c.clock.Advance(time.Minute)
		if err := sim.NewSteps(c.twilio, script).Finish(ctx); err != nil {
			t.Fatal(err)
		}
	}
	c.Settle()
	if _, err := audit.Write(ctx, c.Pool, audit.Entry{At: c.clock.Now(), Via: audit.Command, Action: "simulate.run", Outcome: audit.Done}); err != nil {
		t.Fatal(err)
	}
	page := c.signIn(auth.Admin)
	wantText := func(path, selector, want string, there bool) {
		t.Helper()
		page.Go(c.Address + path)
		if text := page.Text(selector); strings.Contains(text, want) != there {
			t.Errorf("%s reads %q; want %q there: %v", path, text, want, there)
		}
	}
	wantCalls := func(n int) {
		t.Helper()
		apptest.Eventually(t, "the calls to follow", func() bool { return len(c.Calls()) == n })
	}

	wantText("/callbacks", "main", "0142", true)
	page.Go(c.Address + "/settings/sources/main")
	page.Follow(`#arrivals a[href$="test-calls"]`)
	page.Follow("#newest button")
	wantCalls(1)
	wantText("/callbacks", "main", "0142", false)
	wantText("/callbacks", "main", "0141", true)

	page.Size(390, 800)
	page.Go(c.Address + "/settings/test-calls")
	if !browsertest.Value[bool](page, `document.documentElement.scrollWidth <= document.documentElement.clientWidth`) {
		t.Error("the page scrolls sideways on a phone")
	}
	page.Follow("#newest button")
	page.Size(1280, 800)
	wantCalls(0)
	c.Requeue()
	wantCalls(0)
	wantText("/settings/sources/main", "#arrivals", "Calls are arriving", true)
	page.Go(c.Address + "/settings/test-calls")
	page.Follow("#marked button")
	wantCalls(1)

	page.Go(c.Address + "/settings/sources")
	page.Follow("#simulated-offer a")
	page.Click(".final summary")
	page.Follow(".final button")
	wantCalls(0)
	wantText("/settings/simulated-calls", "main", "No simulated call is stored", true)
	wantText("/settings/sources", "main", "have been simulated", false)
	wantText("/settings/test-calls", "main", "Marked as tests", false)
}
