package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/call"
	"callvault/internal/insight/callback"
	"callvault/internal/practice"
	"callvault/internal/sim"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/browsertest"
)

// callbackDesk is a receptionist with the list open.
type callbackDesk struct {
	*browsertest.Page
	email string
}

func (c *clinic) openCallbacks(address, email string) callbackDesk {
	c.t.Helper()
	c.AddUser(email, auth.Staff, c.north)
	page := browsertest.New(c.t)
	page.SignIn(address, email, apptest.Password)
	page.Follow(`nav a[href="/callbacks"]`)
	page.WaitFor(`document.body.dataset.connection === "live"`)
	page.Eval(`window.sameDocument = true`)
	return callbackDesk{page, email}
}

func (d callbackDesk) name() string { return auth.Names{}.Of(d.email) }

func (d callbackDesk) waitForText(selector, words string) {
	d.WaitFor(fmt.Sprintf(`document.querySelector(%q)?.innerText.includes(%q)`, selector, words))
}

// waitForReply waits for a notice that it has not seen before. The socket may tell of an action before
// its reply comes, and a reply that nobody waited for could take the place of the next one's notice.
func (d callbackDesk) waitForReply(words string) {
	d.WaitFor(fmt.Sprintf(`(notice => !notice.seen && notice.textContent.includes(%q) && (notice.seen = true))(document.getElementById("callback-notice"))`, words))
}

// waitUntilGone also takes a row that only holds its place under the pointer.
func (d callbackDesk) waitUntilGone(row string) {
	d.WaitFor(fmt.Sprintf(`!document.querySelector(%q)`, row+":not(.gone)"))
}

// aim clicks at a moment when the list has been still for as long as a person needs to see it.
func (d callbackDesk) aim(selector string) {
	d.Hover(selector)
	d.Click(`#callback-rows:not(:has([data-moved])) ` + selector)
}

// choose picks an option of a drop-down list in a row's form, by its words.
func (d callbackDesk) choose(row, name, words string) {
	d.WaitFor(fmt.Sprintf(`(list => {
		const option = list.checkVisibility() && [...list.options].find((o) => o.text === %q);
		return option && (option.selected = true) && list.dispatchEvent(new Event("input", {bubbles: true}));
	})(document.querySelector(%q))`, words, row+` [name="`+name+`"]`))
}

// begin opens a row's form and chooses an outcome.
func (d callbackDesk) begin(row, outcome string) {
	d.aim(row + ":not(.gone) summary")
	d.Click(row + ` [value="` + outcome + `"]`)
}

func (d callbackDesk) save(row, notice string) {
	d.Click(row + ` [value="record"]`)
	d.waitForReply(notice)
}

// catchDialling lists in window.dialled what the page lets through, since headless Chromium has no telephone.
func (d callbackDesk) catchDialling() {
	d.Eval(`window.dialled = []; addEventListener("click", (e) => {
		if (e.target.protocol !== "tel:") return;
		if (!e.defaultPrevented) dialled.push(e.target.href);
		e.preventDefault();
	})`)
}

// play sends the whole of a call, moves the clock past its end, and returns the selector of its row.
func (c *clinic) play(script sim.Call) string {
	c.t.Helper()
	c.clock.Set(script.End().Add(time.Second))
	c.send(c.twilio.Webhooks(script)...)
	c.Settle() // before the next leap of the clock runs a worker's lease out
	return "#callback-" + call.ID("twilio", script.ID).String()
}

func (c *clinic) answered(line, patient string) sim.Call {
	script := c.script(line, patient)
	script.Outcome, script.Talk, script.Agent = call.Answered, 40*time.Second, "Desk 3"
	return script
}

func TestBrowserReceptionistsMorning(t *testing.T) {
	t.Parallel()
	const first, second, third = "+12025557341", "+12025557342", "+12025557343"
	// Either instance may win the race, so both need the same limits.
	limits := func(config *app.Config) { config.Limits.SilenceAfter, config.IdleLock = 20*time.Minute, 90*time.Minute }
	c := openClinic(t, limits)
	beside := apptest.Start(t, c.Beside, limits, onHeldPort(t))
	winner, loser := c.openCallbacks(c.Address, "desk1@clinic.example"), c.openCallbacks(beside.Address, "desk2@clinic.example")
	winner.waitForText("#callbacks", "Nobody is on the list")

	t.Log("callers hang up, and appear on both instances")
	older := c.play(c.script(clinicNorthLine, second))
	row := c.play(c.script(clinicNorthLine, first))
	c.play(c.script(clinicSouthLine, "+12025557399"))
	for _, desk := range []callbackDesk{winner, loser} {
		desk.waitForText(row, "(202) 555-7341")
		desk.WaitFor(`document.title.startsWith("(2) ")`)
	}

	t.Log("both claim at once")
	for _, desk := range []callbackDesk{winner, loser} {
		// The button is held from before the race, as by someone whose screen has yet to change.
		desk.Eval(fmt.Sprintf(`window.held = document.querySelector(%q).cloneNode(true); held.hidden = true; held.lastElementChild.id = ""; document.body.append(held)`, row+" .callback-claim"))
	}
	for _, desk := range []callbackDesk{winner, loser} {
		desk.Eval(`held.querySelector("button").click()`)
	}
	winner.WaitFor(fmt.Sprintf(`!document.querySelector(%q).matches(".unclaimed")`, row))
	if !winner.Visible(row + ".mine") {
		winner, loser = loser, winner
	}
	winner.waitForText(row, "Yours until 09:16")
	winner.waitForReply("is yours for")
	loser.waitForReply(winner.name() + " has already claimed (202) 555-7341")
	loser.waitForText(row, "Claimed by "+winner.name())
	if loser.Visible(row+` [href^="tel:"]`) || !winner.Visible(row+` .button[href="tel:`+first+`"]`) {
		t.Error("the link to dial is not the winner's alone")
	}

	t.Log("the winner dials, and types while the list changes")
	winner.catchDialling()
	winner.aim(row + "-dial")
	winner.WaitFor(`dialled.join() === "tel:` + first + `"`)
	winner.waitForReply("is yours for")
	winner.Click(row + ` [value="spoke"]`)
	winner.Type(row+" textarea", "Booked for")
	c.play(c.script(clinicNorthLine, first))
	winner.waitForText(row, "2 attempts")
	c.play(c.answered(clinicSouthLine, second))
	winner.waitUntilGone(older)
	loser.waitUntilGone(older)
	winner.Press(" Tuesday")
	outbound := c.answered(clinicNorthLine, first)
	outbound.Outbound, outbound.Queue = true, ""
	c.play(outbound)
	loser.waitUntilGone(row)
	winner.waitForText(row, "has left the list. A call to them")
	winner.Press(" <b>at 10</b>\t\r")
	winner.waitUntilGone(row)

	t.Log("the note is there when that caller next fails to get through")
	again := c.play(c.script(clinicNorthLine, first))
	loser.waitForText(again, "Spoke to them. Booked for Tuesday <b>at 10</b>")

	t.Log("a row is closed by mistake, and brought back")
	loser.Click(again + " summary")
	loser.Click(again + ` [value="wrong_number"]`)
	loser.Click(again + ` [value="record"]`)
	winner.waitUntilGone(again)
	loser.waitUntilGone(again)
	loser.Click(`#callback-notice [value="reopen"]`)
	loser.waitForReply("is back on the list")
	winner.waitForText(again, "reopened by "+loser.name())

	t.Log("nobody answers, and the row is out of the way until the caller rings again")
	brief := c.answered(clinicNorthLine, first)
	brief.Outbound, brief.Queue, brief.Talk = true, "", 3*time.Second
	c.play(brief)
	winner.waitForText(again, "1 of 3 tries made")
	winner.begin(again, "no_answer")
	winner.save(again, "is under Later")
	loser.waitUntilGone(again)
	loser.waitForText("#callback-part-later", "1")
	c.play(c.script(clinicNorthLine, first))
	loser.waitForText(again+":not(.gone)", "2 attempts")
	loser.waitForText(again, "1 of 3 tries made")

	t.Log("it is put off, and comes back by itself")
	loser.begin(again, "retry")
	loser.choose(again, "pause", "In 30 minutes")
	loser.save(again, "comes back at")
	winner.waitUntilGone(again)
	loser.waitUntilGone(again)
	c.clock.Advance(30 * time.Minute)
	winner.waitForText(again+":not(.gone)", "Put off until")

	t.Log("it is handed to a colleague, who hands it to another site while a note is being typed")
	winner.begin(again, "handed_over")
	winner.choose(again, "to", loser.name())
	winner.Type(again+" textarea", "You know her")
	winner.save(again, "is now for "+loser.name())
	loser.waitForText(again+":not(.gone)", "For you")
	winner.waitForText(again, "Take over")
	winner.begin(again, "retry")
	winner.Type(again+" textarea", "Mornings are best")
	loser.begin(again, "handed_over")
	loser.choose(again, "to", "Southgate")
	loser.save(again, "is now on the list at Southgate")
	loser.waitUntilGone(again)
	winner.waitForText(again, "They were handed to another site")
	winner.save(again, "which sees any note that you saved")
	winner.waitUntilGone(again)
	rows, err := callback.NewService(c.Pool, c.clock.Now).Open(t.Context(), []practice.Site{c.south})
	if err != nil || len(rows) != 2 || rows[1].Notes[0].Text != "Mornings are best" {
		t.Errorf("the other site has %+v, %v", rows, err)
	}

	t.Log("a claim lapses, and silence raises the banner")
	forgotten := c.play(c.script(clinicNorthLine, third))
	loser.aim(forgotten + "-claim")
	winner.waitForText(forgotten, "Claimed by")
	c.clock.Advance(callback.ClaimLife + 6*time.Minute)
	winner.WaitFor(fmt.Sprintf(`document.querySelector(%q)`, forgotten+"-claim"))
	waitForBanner(winner.Page, "Northside")
	waitForBanner(loser.Page, "Northside")
	winner.WaitFor(`getComputedStyle(document.querySelector("#callback-summary dd")).color !== getComputedStyle(document.body).color`)

	for _, desk := range []callbackDesk{winner, loser} {
		if page := desk.Eval(`document.documentElement.outerHTML`); strings.Contains(page, "555-7399") {
			t.Errorf("%s was shown another site", desk.email)
		}
		if desk.Eval(`[...document.querySelectorAll(".callback:not(.gone) .callback-facts")].some((row) => row.innerText.includes("Southgate"))`) != "false" {
			t.Errorf("a row on %s's page names another site", desk.email)
		}
		if desk.Eval(`window.sameDocument`) != "true" {
			t.Errorf("%s's page was loaded again", desk.email)
		}
	}

	t.Log("one instance goes away, and the other's idle screen locks")
	if winner.Eval(`location.origin`) == beside.Address {
		winner, loser = loser, winner
	}
	beside.Stop()
	waitForBanner(loser.Page, "stopped updating")
	c.clock.Advance(2 * time.Hour)
	winner.WaitFor(`location.pathname === "/locked" && document.getElementById("password") && !document.body.innerHTML.includes("555-")`)
}
