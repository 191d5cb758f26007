package e2e

import (
	"fmt"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/practice"
	"callvault/internal/testkit/browsertest"
)

// misfit says how a board or a wall fails to fill its screen, or is empty.
const misfit = `(() => {
	const root = document.documentElement, box = (el) => el.getBoundingClientRect();
	const shown = (selector, within) => [...within.querySelectorAll(selector)].filter((el) => el.checkVisibility());
	const tiles = shown(".tile", document);
	if (root.scrollHeight > innerHeight || root.scrollWidth > innerWidth) return "it scrolls";
	if (tiles.some((t) => box(t).bottom > innerHeight || box(t).right > innerWidth)) return "a tile is off the screen";
	if (tiles.reduce((area, t) => area + box(t).width * box(t).height, 0) < 0.55 * innerWidth * innerHeight) return "tiles leave it empty";
	for (const tile of tiles) {
		const edge = box(tile), parts = shown("h2, .badge, .staff-line, .tile-note, .figure, .spark svg, .spark p, .callers", tile);
		for (const [i, part] of parts.entries()) {
			const a = box(part), what = tile.dataset.site + ": " + (part.textContent || part.tagName);
			if (a.right > edge.right || a.bottom > edge.bottom) return what + " is cut off";
			if (part.matches("h2, .figure") && part.scrollWidth > part.clientWidth + 1) return what + " runs out of its place";
			const over = parts.slice(i + 1).map(box).some((b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1);
			if (over) return what + " runs into something";
		}
	}
	const drops = tiles.flatMap((t) => shown(".now", t).map((now) => box(now).top - box(t).top));
	return Math.max(...drops) - Math.min(...drops) > 1 ? "the large figures are out of line" : "";
})()`

func TestBrowserBoardFitsItsScreen(t *testing.T) {
	t.Parallel()
	c := openClinic(t, func(config *app.Config) { config.Limits.SilenceAfter = 10 * time.Minute })
	sites := c.addSites(23)
	c.Change(func(e *practice.Editor) error {
		c.north.Name = "Northside Community Health Partnership Family Medicine and Urgent Care"
		return e.ChangeSite(t.Context(), c.north)
	})
	c.ring(c.script(clinicNorthLine, "+12025557341"))()
	c.ring(c.script(clinicNorthLine, "+12025557342"))
	c.Settle()
	c.clock.Advance(11 * time.Minute)
	c.ring(c.script(clinicSouthLine, "+12025557343"))
	c.Settle()

	page := c.signIn(auth.Staff)
	page.WaitFor(`document.querySelector('[data-site="north"] .owed dd').textContent === "1"`)
	for _, n := range []int{25, 12, 6, 1} {
		grant := auth.Grant{Scope: &practice.Scope{Sites: practice.IDs(sites[:n])}}
		page.Go(c.Address + "/wall/" + c.AddToken(fmt.Sprint("wall ", n), auth.Display, sites[:n]...))
		expectFit(t, page, n, [2]int{3840, 2160}, [2]int{1920, 1080})
		if err := c.Accounts.ChangeUser(t.Context(), "staff@clinic.example", "", grant); err != nil {
			t.Fatal(err)
		}
		page.Go(c.Address + "/")
		expectFit(t, page, n, [2]int{1920, 1080}, [2]int{1440, 900})
	}
}

// expectFit measures a page of some sites under the banner, at each size of screen.
func expectFit(t *testing.T, page *browsertest.Page, sites int, screens ...[2]int) {
	t.Helper()
	page.WaitFor(fmt.Sprintf(`document.body.dataset.connection === "live" && document.querySelectorAll(".tile").length === %d`, sites))
	waitForBanner(page, "No call data")
	for _, screen := range screens {
		page.Size(screen[0], screen[1])
		// Measured at a moment when the banner has no line that a busy machine put there.
		page.WaitFor(fmt.Sprintf(`innerWidth === %d && [...document.querySelectorAll("#trust-banner p")].every((line) => !/database|cannot confirm|no updates/.test(line.textContent)) &&
			(window.wrong = %s, true)`, screen[0], misfit))
		if wrong := page.Eval(`wrong`); wrong != "" {
			t.Errorf("%d sites on %s at %v: %s", sites, page.Eval(`location.pathname.slice(0, 5)`), screen, wrong)
		}
	}
}
