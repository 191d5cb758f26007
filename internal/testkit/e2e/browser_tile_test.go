package e2e

import (
	"fmt"
	"testing"

	"callvault/internal/access/auth"
	"callvault/internal/practice"
)

func TestBrowserTilesKeepTheEndsOfNamesAndTheSitesClock(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	var sites []practice.Site
	for i := range 13 {
		name := fmt.Sprintf("Riverside Community Health Partnership Family Medicine and Urgent Care, Clinic %d", i)
		sites = append(sites, c.AddSite(fmt.Sprint("river", i), name, fmt.Sprintf("+120255503%02d", i)))
	}
	page := c.signIn(auth.Staff, sites...)
	page.WaitFor(`document.querySelectorAll(".many h2").length === 13 && [...document.querySelectorAll(".many h2")].every((h) => {
		const end = h.querySelector("bdi").getBoundingClientRect(), box = h.getBoundingClientRect();
		return /Clinic \d+$/.test(h.querySelector("bdi").textContent) && end.right <= box.right + 1 && end.bottom <= box.bottom + 2;
	})`)

	// A zone that no test machine is likely to be in, and whose minutes differ.
	c.Stop()
	waitForBanner(page, "no updates") // after which no tile is replaced
	page.Eval(`for (const tile of document.querySelectorAll(".tile[data-zone='UTC']")) tile.dataset.zone = "Asia/Kathmandu";
		document.getElementById("connection-lost")?.remove()`)
	page.WaitFor(`[0, 1, 2, 3, 4].some((ago) => document.getElementById("connection-lost").textContent.includes(
		"since " + new Date(Date.now() + (345 - ago) * 60000).toISOString().slice(11, 16) + "."))`)
}
