package e2e

import (
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/call"
	"callvault/internal/ingest/source"
	"callvault/internal/provider"
	"callvault/internal/sim"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/testkit/browsertest"
)

func TestBrowserAdminSweepsAndSeesWhatChanged(t *testing.T) {
	t.Parallel()
	c := openClinic(t, func(config *app.Config) { config.ReconcileByHand = true })
	carrier := twiliosim.NewCarrier(twiliosim.Options{Token: c.twilio.Token, Now: c.clock.Now})
	api := httptest.NewServer(carrier)
	t.Cleanup(func() {
		c.Stop()
		api.Close()
	})
	c.twilio.URL = c.AddSourceWith("swept", "twilio", source.Credentials{
		Secrets: []string{c.twilio.Token}, API: provider.API{URL: api.URL, Account: twiliosim.AccountSID(), Secret: c.twilio.Token},
	}).HookURL(c.Address)

	// Three days back is beyond the first scheduled sweep, so the button's must find them.
	earlier := func() sim.Call {
		script := c.script(clinicNorthLine, "+12025557341")
		script.Start = script.Start.Add(-72 * time.Hour)
		return script
	}
	whole, endLost, allLost := earlier(), earlier(), earlier()
	c.ring(whole)()
	c.ring(endLost)
	carrier.Place(whole, endLost, allLost)
	c.Settle()

	page := c.signIn(auth.Admin)
	page.Size(390, 800)
	page.Go(c.Address + "/status")
	page.Eval(`document.querySelector('[data-source="swept"] select').value = "week"`)
	page.Follow(`[data-source="swept"] button`)
	runTasks(t, c.App, c.clock)
	c.Settle()

	read := func(path, selector string, phrases ...string) {
		t.Helper()
		page.Go(c.Address + path)
		text := strings.Join(strings.Fields(page.Text(selector)), " ")
		for _, phrase := range phrases {
			if !strings.Contains(text, phrase) {
				t.Errorf("%s lacks %q: %s", path, phrase, text)
			}
		}
		if browsertest.Value[bool](page, `[document.documentElement, ...document.querySelectorAll(".scroller")].some(el => el.scrollWidth > el.clientWidth)`) {
			t.Errorf("%s scrolls sideways on a phone", path)
		}
	}
	pathOf := func(script sim.Call) string { return "/calls/" + call.ID("twilio", script.ID).String() }
	read("/status", "#sweeps", "Asked for", "1 recovered, 1 corrected")
	read(pathOf(whole), "#check", "Confirmed")
	read(pathOf(allLost), "#check", "Recovered")
	read(pathOf(endLost), "main", "Corrected", "No webhook told of the end", "Outcome Waiting", "Call ended From a sweep")
}
