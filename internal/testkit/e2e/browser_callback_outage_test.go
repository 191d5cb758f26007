package e2e

import (
	"fmt"
	"testing"
	"time"

	"callvault/internal/app"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/pgtest"
)

func TestBrowserANoteOutlastsAnOutageAndALock(t *testing.T) {
	t.Parallel()
	// Long in the browser's real time, so only the clinic's clock locks anything.
	const limit = 20 * time.Minute
	proxy := pgtest.NewProxy(t, pgtest.URL(t))
	c := openClinic(t, func(config *app.Config) { config.DatabaseURL, config.IdleLock = patientURL(proxy), limit })
	row := c.play(c.script(clinicNorthLine, "+12025557341"))
	desk := c.openCallbacks(c.Address, "desk@clinic.example")
	note := func(text string) string {
		return fmt.Sprintf(`(f => f.checkVisibility() && f.note.value === %q && f.outcome.value === "retry" && f.pause.value === "")(document.querySelector(%q))`, text, row+" .callback-form")
	}
	desk.Click(row + " summary")
	desk.Click(row + ` [value="retry"]`)
	desk.choose(row, "pause", "Any time: keep it in view")

	t.Log("the database is away for longer than the lock allows, and she types on")
	proxy.Cut()
	desk.Eval(`window.realFetch = fetch; window.fetch = async (to, how) => {
		const reply = await realFetch(to, how);
		window.reportFailed ||= to.startsWith("/idle") && how.method === "POST" && !reply.ok;
		return reply;
	}; 0`)
	desk.Type(row+" textarea", "Ring after")
	desk.Click(row + ` [value="record"]`)
	desk.waitForReply("cannot reach its database, so this may not have been saved. Your note is kept here")
	desk.WaitFor(`(` + show + `, window.reportFailed)`)
	c.clock.Advance(limit + time.Minute)
	proxy.Restore()
	awaitUseCounted := func() {
		apptest.Eventually(t, "her use to be counted", func() bool {
			desk.Eval(show)
			var at time.Time
			return c.Pool.QueryRow(t.Context(), `SELECT active_at FROM sessions`).Scan(&at) == nil && at.Equal(c.clock.Now())
		})
	}
	awaitUseCounted()
	desk.WaitFor(`window.sameDocument && document.body.dataset.connection === "live" && ` + note("Ring after"))
	apptest.Eventually(t, "only a refusal from before the session was resumed to be passed over", func() bool {
		return desk.Eval(`Promise.all([staysInUse(0), staysInUse(Infinity)]).then(String)`) == "true,false"
	})

	t.Log("she walks away, and the screen locks")
	desk.Type(row+" textarea", "Ring after two")
	c.clock.Advance(time.Second)
	desk.Press("\t")
	awaitUseCounted()
	c.clock.Advance(limit)
	desk.WaitFor(`document.getElementById("password") && !document.body.innerHTML.includes("Ring after")`)
	c.recordAsColleague(row, "wrong_number")
	desk.Type("#password", apptest.Password)
	desk.Follow(".unlock .primary")
	desk.WaitFor(note("Ring after two"))

	t.Log("a page that is loaded during an outage comes back by itself")
	proxy.Cut()
	if status := desk.Go(c.Address + "/callbacks"); status != 503 {
		t.Errorf("the list has status %d without its database", status)
	}
	proxy.Restore()
	desk.WaitFor(note("Ring after two"))
	desk.Click(row + ` [value="record"]`)
	desk.WaitFor(fmt.Sprintf(`document.querySelector(%q).innerText.includes("Ring after two") && sessionStorage["callback-drafts"] === "[]"`, row+":not(.left) .callback-facts"))
}
