package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/practice"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/browsertest"
)

// addSites adds sites with no lines, in one change, and returns all of the clinic's.
func (c *clinic) addSites(n int) []practice.Site {
	c.t.Helper()
	sites := []practice.Site{c.north, c.south}
	c.Change(func(e *practice.Editor) (err error) {
		for i := 0; i < n && err == nil; i++ {
			site := c.north
			site.Slug, site.Name = fmt.Sprint("branch-", i), fmt.Sprintf("Branch Road Medical Centre %03d", i)
			site.ID, err = e.AddSite(c.t.Context(), site)
			sites = append(sites, site)
		}
		return err
	})
	return sites
}

func TestBrowserWallboard(t *testing.T) {
	t.Parallel()
	c := openClinic(t, func(config *app.Config) { config.Limits.SilenceAfter = 10 * time.Minute })
	c.ring(c.script(clinicNorthLine, "+12025557341"))
	page := browsertest.New(t)
	if status := page.Go(c.Address + "/wall/" + c.AddToken("crm", auth.Manager)); status != http.StatusNotFound {
		t.Errorf("a manager's token in an address gets %d", status)
	}

	page.Go(c.Address + "/wall/" + c.AddToken("wall 1", auth.Display, c.north))
	page.WaitFor(`document.body.dataset.connection === "live" && document.querySelectorAll(".tile").length === 1`)
	if policy := page.Eval(`fetch(location.href).then(reply => reply.headers.get("Referrer-Policy"))`); policy != "no-referrer" {
		t.Errorf("the referrer policy is %q", policy)
	}
	page.Eval(`window.sameDocument = true`)

	c.Stop()
	waitForBanner(page, "no updates")
	c.App = apptest.Start(t, func(config *app.Config) { *config = c.Config })
	waitForAllClear(t, page)
	c.ring(c.script(clinicNorthLine, "+12025557342"))
	waitForTile(page, "north", "2", "live")
	if html := page.Eval(`document.body.outerHTML`); strings.Contains(html, ">734") || strings.Contains(html, "Appointments") || strings.Contains(html, "Southgate") {
		t.Errorf("the wall holds more than its site's totals: %s", html)
	}

	lobby, err := c.Accounts.AddTokenAs(t.Context(), auth.Viewer{}, "lobby", auth.Display, practice.Scope{Sites: []int32{c.north.ID}}, "", auth.FigureWaiting)
	if err != nil {
		t.Fatal(err)
	}
	live := page.Eval(fmt.Sprintf(`fetch("/api/v1/live", {headers: {Authorization: "Bearer %s"}}).then(reply => reply.text())`, lobby))
	if !strings.Contains(live, `"waiting":2,"doubtful":`) || !strings.Contains(live, `"talking":null,"longest_wait_s":null`) {
		t.Errorf("a link that shows only who is waiting gets %s", live)
	}

	c.clock.Advance(11 * time.Minute)
	waitForBanner(page, "No call data for Northside")

	if err := c.Accounts.RemoveToken(t.Context(), "wall 1"); err != nil {
		t.Fatal(err)
	}
	page.WaitFor(`document.body.innerText.includes("link does not work") && !document.querySelector(".tile")`)
}
