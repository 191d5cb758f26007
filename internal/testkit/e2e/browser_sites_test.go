package e2e

import (
	"strings"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/practice"
)

func TestBrowserManySitesSoundAndASitesOwnPage(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	c.addSites(12)
	c.south.WarnCallers = 2
	c.Change(func(e *practice.Editor) error { return e.ChangeSite(t.Context(), c.south) })
	c.ring(c.script(clinicNorthLine, "+12025557341"))
	c.Settle()
	page := c.signIn(auth.Staff)
	const shown = `[...document.querySelectorAll(".tile:not([hidden])")].map(tile => tile.dataset.site).join(" ")`
	const places = `[...document.querySelectorAll(".tile")].map(tile => [tile.id, tile.offsetTop, tile.offsetLeft]).join(" ")`
	page.WaitFor(shown + `.startsWith("north branch-0 ")`)

	page.Click("#sound")
	page.WaitFor(`document.getElementById("sound").textContent === "Sound on"`)
	page.Eval(`window.tones = 0; OscillatorNode.prototype.start = new Proxy(OscillatorNode.prototype.start, {
		apply: (start, tone, at) => (tones++, Reflect.apply(start, tone, at))}); 0`)

	// A reader's keyboard is on a tile, so trouble further down moves nothing.
	page.Eval(`document.getElementById("open-north").focus({focusVisible: true})`)
	before := page.Eval(places)
	answered := c.script(clinicSouthLine, "+12025557342")
	answered.Outcome, answered.Agent, answered.Talk = call.Answered, "Desk 2", time.Hour
	c.ring(answered)
	c.ring(c.script(clinicSouthLine, "+12025557343"))
	page.WaitFor(`document.querySelector('[data-site="south"] .badge').textContent === "Long queue" && tones > 0`)
	page.WaitFor(`document.getElementById("sort-tiles").textContent.includes("Bring 1 to the top")`)
	if after := page.Eval(places); after != before {
		t.Errorf("tiles moved from %s to %s", before, after)
	}
	// The reader leaves, and a while passes.
	page.Eval(`document.activeElement.blur(); window.realNow = performance.now.bind(performance); performance.now = () => realNow() + 11000; 0`)
	page.WaitFor(shown + `.startsWith("south north branch-0 ")`)

	page.Type("#find-site", "southg")
	page.WaitFor(shown + ` === "south"`)
	page.Follow("#open-south")
	page.WaitFor(`document.body.dataset.connection === "live" && document.getElementById("sound").textContent.startsWith("Sound on")`)
	reads := func(id, pattern string) {
		page.WaitFor(`/` + pattern + `/.test(document.getElementById("` + id + `").innerText.replace(/\s+/g, " "))`)
	}
	reads("queues", `Appointments Waiting 2 .*7342.*7343`)
	reads("talks", `Nobody is on a call`)

	c.clock.Advance(time.Minute)
	for _, hook := range c.twilio.Webhooks(answered) {
		if hook.At.Before(c.clock.Now()) {
			c.send(hook)
		}
	}
	reads("talks", `Desk 2 .*7342 Appointments`)
	reads("queues", `Appointments Waiting 1 `)
	if html := page.Eval(`document.body.outerHTML`); strings.Contains(html, ">7341<") || strings.Contains(html, "5557342") {
		t.Errorf("the page holds another site's caller, or a whole number: %s", html)
	}

	onlyNorth := auth.Grant{Scope: &practice.Scope{Sites: []int32{c.north.ID}}}
	if err := c.Accounts.ChangeUser(t.Context(), "staff@clinic.example", "", onlyNorth); err != nil {
		t.Fatal(err)
	}
	page.WaitFor(`document.body.innerText.includes("not one of yours") && !document.getElementById("talks")`)
}
