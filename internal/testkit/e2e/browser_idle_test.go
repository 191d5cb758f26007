package e2e

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/testkit/apptest"
)

func TestBrowserIdleScreensLockAndComeBack(t *testing.T) {
	t.Parallel()
	// Long in the browser's real time, so only the clinic's clock locks anything.
	const limit = 20 * time.Minute
	c := openClinic(t, func(config *app.Config) { config.IdleLock = limit })
	page := c.signIn(auth.Staff, c.north)
	c.ring(c.script(clinicNorthLine, "+12025557341"))
	waitForTile(page, "north", "1", "live")

	page.Eval(`window.other = open("/calls"); 0`)
	page.WaitFor(`other.document.readyState === "complete" && other.document.body.textContent.includes("7341")`)
	lastUse := func() (at time.Time) {
		t.Helper()
		if err := c.Pool.QueryRow(t.Context(), `SELECT active_at FROM sessions`).Scan(&at); err != nil {
			t.Fatal(err)
		}
		return at
	}

	c.clock.Advance(limit - time.Minute)
	page.Press("x")
	apptest.Eventually(t, "a key to count as use", func() bool {
		page.Eval(show)
		return lastUse().Equal(c.clock.Now())
	})

	c.clock.Advance(limit - time.Minute)
	c.ring(c.script(clinicNorthLine, "+12025557342"))
	waitForTile(page, "north", "2", "live")
	page.Eval(`dispatchEvent(new KeyboardEvent("keydown")); other.name = "other";` + show)

	// Neither that update nor the made-up key counted. The socket locks this tab, and this tab tells the other.
	c.clock.Advance(time.Minute)
	page.WaitFor(`location.pathname === "/locked" && document.body.dataset.connection === "live"`)
	page.WaitFor(`(window.other = open("", "other")).location.pathname === "/locked" && other.document.getElementById("password")`)
	c.ring(c.script(clinicNorthLine, "+12025557343"))
	waitForTile(page, "north", "3", "live")
	for _, html := range []string{page.Eval(`document.body.outerHTML`), page.Eval(`other.document.body.outerHTML`)} {
		for _, secret := range []string{">734", "555", "Appointments", "data-proof", "Southgate"} {
			if strings.Contains(withoutFigures.ReplaceAllString(html, ""), secret) {
				t.Errorf("a locked screen holds %q", secret)
			}
		}
	}

	if text := page.Text(".unlock label"); text != "Password for staff@clinic.example" {
		t.Errorf("the lock asks for %q", text)
	}
	page.Type("#password", "not the password")
	page.Follow(".unlock .primary")
	if text := page.Text("#unlock-error"); !strings.Contains(text, "does not match") {
		t.Errorf("a wrong password gets %q", text)
	}
	page.Type("#password", apptest.Password)
	page.Follow(".unlock .primary")
	page.WaitFor(`location.pathname === "/" && document.querySelectorAll(".digits").length === 3`)
	page.WaitFor(`open("", "other").location.pathname === "/calls"`)

	// With the server away, a page whose time is up covers itself.
	c.Stop()
	page.Eval(`window.realNow = Date.now; window.ahead = 0; Date.now = () => realNow() + ahead; 0`)
	// Time passes at each look, since the server's last answer may only now be read.
	page.WaitFor(`(ahead += 21 * 60000) && document.body.innerText.includes("Screen locked") && !document.body.innerText.includes("7341")`)
}

// withoutFigures matches the attributes whose times, digests and random stamps may hold any digits by chance.
var withoutFigures = regexp.MustCompile(`(data-since|data-now|data-assets|src|name="once" value)="[^"]*"`)
