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

// wallMisfit says how a wall fails to fill its screen, or is empty.
const wallMisfit = `(() => {
	const root = document.documentElement, tiles = [...document.querySelectorAll(".tile")], boxes = tiles.map(t => t.getBoundingClientRect());
	if (root.scrollHeight > innerHeight || root.scrollWidth > innerWidth) return "it scrolls";
	if (boxes.some(b => b.bottom > innerHeight || b.right > innerWidth)) return "a tile is off the screen";
	if (tiles.some(t => t.scrollHeight > t.clientHeight || t.scrollWidth > t.clientWidth)) return "a tile is cut off";
	if (boxes.reduce((area, b) => area + b.width * b.height, 0) < 0.7 * innerWidth * innerHeight) return "tiles leave it empty";
	return "";
})()`

func TestBrowserWallboard(t *testing.T) {
	t.Parallel()
	c := openClinic(t, func(config *app.Config) { config.Limits.SilenceAfter = 10 * time.Minute })
	sites := c.addSites(18)
	c.ring(c.script(clinicNorthLine, "+12025557341"))
	page := browsertest.New(t)
	if status := page.Go(c.Address + "/wall/" + c.AddToken("crm", auth.Manager)); status != http.StatusNotFound {
		t.Errorf("a manager's token in an address gets %d", status)
	}

	var link string
	for _, n := range []int{20, 6, 1} {
		link = c.Address + "/wall/" + c.AddToken(fmt.Sprint("wall ", n), auth.Display, sites[:n]...)
		page.Go(link)
		page.WaitFor(fmt.Sprintf(`document.body.dataset.connection === "live" && document.querySelectorAll(".tile").length === %d`, n))
		for _, height := range []int{2160, 1080} {
			page.Size(height*16/9, height)
			if misfit := page.Eval(wallMisfit); misfit != "" {
				t.Errorf("%d sites at %dp: %s", n, height, misfit)
			}
		}
	}
	if policy := page.Eval(`fetch(location.href).then(reply => reply.headers.get("Referrer-Policy"))`); policy != "no-referrer" {
		t.Errorf("the referrer policy is %q", policy)
	}
	page.Eval(`window.sameDocument = true`)

	c.Stop()
	waitForBanner(page, "no updates")
	c.App = apptest.Start(t, func(config *app.Config) {
		*config = c.Config
		config.Listen = strings.TrimPrefix(c.Address, "http://")
	})
	waitForAllClear(t, page)
	c.ring(c.script(clinicNorthLine, "+12025557342"))
	waitForTile(page, "north", "2", "live")
	if html := page.Eval(`document.body.outerHTML`); strings.Contains(html, ">734") || strings.Contains(html, "Appointments") || strings.Contains(html, "Southgate") {
		t.Errorf("the wall holds more than its site's totals: %s", html)
	}

	c.clock.Advance(11 * time.Minute)
	waitForBanner(page, "No call data for Northside")
	if misfit := page.Eval(wallMisfit); misfit != "" {
		t.Errorf("under the banner: %s", misfit)
	}

	if err := c.Accounts.RemoveToken(t.Context(), "wall 1"); err != nil {
		t.Fatal(err)
	}
	page.WaitFor(`document.body.innerText.includes("link does not work") && !document.querySelector(".tile")`)
}
