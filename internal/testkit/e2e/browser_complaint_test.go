package e2e

import (
	"bytes"
	"regexp"
	"strings"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/insight/callback"
	"callvault/internal/practice"
	"callvault/internal/sim"
	"callvault/internal/testkit/apptest"
)

// "I rang four times on Tuesday and nobody rang back."
func TestBrowserManagerAnswersAComplaint(t *testing.T) {
	t.Parallel()
	const number = "+13125550177"
	c := openClinic(t)
	c.clock.Advance(24 * time.Hour)
	var last sim.Call
	for _, line := range []string{clinicNorthLine, clinicNorthLine, clinicSouthLine, clinicNorthLine} {
		last = c.script(line, number)
		last.Wait = 4 * time.Minute
		finish := c.ring(last)
		c.Settle()
		c.clock.Advance(10 * time.Minute)
		finish()
		c.Settle()
	}
	c.clock.Advance(24 * time.Hour)
	desk := callback.Actor{Name: "jo.smith@clinic.example", Scope: practice.Scope{All: true}}
	if _, err := callback.NewService(c.Pool, c.clock.Now).Record(t.Context(), desk, call.ID("twilio", last.ID), callback.LeftMessage, "Mailbox, asked about the inhaler."); err != nil {
		t.Fatal(err)
	}

	page := c.signIn(auth.Manager)
	reads := func(selector, pattern string) {
		t.Helper()
		if text := strings.Join(strings.Fields(page.Text(selector)), " "); !regexp.MustCompile(pattern).MatchString(text) {
			t.Errorf("%s reads %q, want %s", selector, text, pattern)
		}
		if kept := page.Eval(`document.title + location.href`); apptest.AnySpelling(number).MatchString(kept) || strings.Contains(kept, "inhaler") {
			t.Errorf("the browser's history gets %s", kept)
		}
	}
	page.Follow(`nav a[href="/calls"]`)
	page.Type(`[name="number"]`, "312 555 0177")
	page.Follow(".history-fields > .button")
	page.Follow("#open-caller")
	page.Eval(`for (const box of document.querySelectorAll("[type=date]")) box.value = "2026-03-03"`)
	page.Follow(".caller-form button")
	reads(".caller-top", `from this number 4 Answered 0 Did not get through 4 Calls to this number 0`)
	reads("#later", "after this period")

	page.Follow("#later a")
	page.Follow("#caller-print")
	page.Eval(`window.print = () => { window.printed = true }`)
	page.Click("[data-print]")
	page.WaitFor("window.printed")
	if sheets := bytes.Count(page.Print(), []byte("/Type /Page\n")); sheets < 1 || sheets > 2 {
		t.Errorf("the file takes %d sheets", sheets)
	}
	reads("main", `^Record of phone calls Phone number \(312\) 555-0177 Period From 3 March 2026 Made on 4 March 2026 at 09:40 UTC by Manager .*`+
		`Tuesday 3 March 2026( \S+ Rang the practice Hung up waiting Queue: Appointments. \w+ 4:00){4} `+
		`Wednesday 4 March 2026 09:40:00 Staff recorded Left a message Mailbox, asked about the inhaler.*Jo Smith `+
		`How complete this record is .*Northside Twilio \(main\).*Southgate Twilio \(main\).*number withheld.*End of the record\.$`)
	page.Dark(false) // which is a screen again

	// The same caller is reached from a word of the note, from a call, and from the row that Southgate still owes.
	page.Follow(`nav a[href="/callbacks"]`)
	page.Follow(`a[href="/notes"]`)
	page.Type(`[name="words"]`, "inhaler")
	page.Follow(`[role="search"] button`)
	reads("#found", `^1 note.*Jo Smith`)
	page.Follow("#found th a")
	page.Follow("#entries th a")
	page.Follow("#open-caller")
	reads("h1", `\(312\) 555-0177`)
	page.Follow(`nav a[href="/callbacks"]`)
	page.Follow(`.callback a[href^="/caller"]`)
	reads("h1", `\(312\) 555-0177`)
}
