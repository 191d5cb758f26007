package e2e

import (
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/call"
	"callvault/internal/practice"
)

func TestBrowserCallerAppearsOnTheRightTileAndLeaves(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	page := c.signIn(auth.Staff)
	if text := page.Text(`[data-site="north"][data-waiting=""][data-trust="live"]`); !strings.Contains(text, "Waiting for the first call") || strings.Contains(text, "0") {
		t.Errorf("a site never heard from reads %q", text)
	}

	hangUp := c.ring(c.script(clinicNorthLine, "+12025557341"))
	waitForTile(page, "north", "1", "live")
	waitForTile(page, "south", "", "live")
	page.WaitFor(`document.title.startsWith("(1) ") && document.querySelector('[data-site="north"] .digits').textContent === "7341"`)
	if strings.Contains(page.Eval(`document.documentElement.outerHTML`), "5557341") {
		t.Error("the board holds more than the last four digits")
	}

	// The browser's own clock is years away from this one.
	c.clock.Advance(5 * time.Minute)
	page.WaitFor(`/^5:\d\d$/.test(document.querySelector('[data-site="north"] .longest .timer').textContent)`)
	page.WaitFor(`document.querySelector('[data-site="north"]').innerText.includes("Over target")`)

	hangUp()
	waitForTile(page, "north", "0", "live")
	page.WaitFor(`/Hung up\s+(waiting\s+)?1/.test(document.querySelector('[data-site="north"]').innerText) && !document.querySelector(".digits")`)
	page.WaitFor(`/Owed a call\s+1/.test(document.querySelector('[data-site="north"]').innerText)`)

	c.ring(c.script("+12025550999", "+12025557342"))
	waitForTile(page, "_unassigned", "1", "live")
	waitForAllClear(t, page)
}

func TestBrowserHostileTextStaysText(t *testing.T) {
	t.Parallel()
	const hostile = `"><img src=x id=planted onerror=alert(1)></div><p id="summary">`
	c := openClinic(t)
	page := c.signIn(auth.Admin)
	expectText := func(where string, times int) {
		t.Helper()
		text := page.Eval(`document.querySelector("main").textContent`)
		if strings.Count(text, hostile) < times || page.Eval(`!!document.getElementById("planted")`) != "false" {
			t.Errorf("%s did not keep the text as text %d times: %q", where, times, text)
		}
	}

	c.AddSite("east", hostile, "+12025550300")
	script := c.script("+12025550300", "+12025557341")
	script.Queue, script.Agent, script.Outcome, script.Talk = hostile, hostile, call.Answered, time.Minute
	finish := c.ring(script)
	waitForTile(page, "east", "1", "live")
	page.WaitFor(`document.querySelector('[data-site="east"] h3')`)
	expectText("the board, over its socket", 2)

	finish()
	c.Settle()
	page.Go(c.Address + "/calls")
	expectText("the history", 4)
	page.Follow("tbody a")
	expectText("the call", 4)

	_, err := c.Pool.Exec(t.Context(), `
		INSERT INTO pending (event_id, queued_at, ready_at, size, attempts, lane, last_error)
		SELECT min(id), now(), now(), 0, 5, 2, $1 FROM events`, hostile)
	if err != nil {
		t.Fatal(err)
	}
	page.Go(c.Address + "/status")
	expectText("the status page", 1)
}

// overheard returns all that a socket is sent until the words come.
func overheard(t *testing.T, conn *websocket.Conn, words string) string {
	t.Helper()
	var heard strings.Builder
	for !strings.Contains(heard.String(), words) {
		_, message, err := conn.ReadMessage()
		if err != nil {
			t.Fatalf("waiting for %q: %v", words, err)
		}
		heard.Write(message)
	}
	return heard.String()
}

func (c *clinic) listen(role auth.Role, sites ...practice.Site) *websocket.Conn {
	c.t.Helper()
	header := http.Header{"Authorization": {"Bearer " + c.AddToken(string(role), role, sites...)}}
	conn, reply, err := websocket.DefaultDialer.DialContext(c.t.Context(), "ws"+strings.TrimPrefix(c.Address, "http")+"/ws", header)
	if err != nil {
		c.t.Fatal(err)
	}
	_ = reply.Body.Close()
	_ = conn.SetReadDeadline(time.Now().Add(2 * time.Minute))
	c.t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func TestBrowserSocketCarriesOnlyWhatTheViewerMaySee(t *testing.T) {
	t.Parallel()
	c := openClinic(t, func(config *app.Config) { config.Limits.SilenceAfter = 10 * time.Minute })
	page := c.signIn(auth.Staff, c.north)
	staff, display := c.listen(auth.Staff, c.north), c.listen(auth.Display)

	southern := c.script(clinicSouthLine, "+12025557342")
	southern.Queue = "Southern queue"
	c.ring(southern)
	c.Settle()
	c.clock.Advance(9 * time.Minute)
	c.ring(c.script(clinicNorthLine, "+12025557341"))
	c.Settle()
	c.clock.Advance(2 * time.Minute)
	toDisplay := overheard(t, display, "No call data for Southgate")
	c.ring(c.script(clinicNorthLine, "+12025557343"))

	toStaff := overheard(t, staff, ">7343<")
	waitForTile(page, "north", "2", "live")
	for _, got := range []string{toStaff, page.Eval(`document.documentElement.outerHTML`)} {
		if strings.Contains(strings.ToLower(got), "south") || strings.Contains(got, ">7342<") {
			t.Errorf("Northside's staff were sent something of Southgate: %s", got)
		}
	}
	toDisplay += overheard(t, display, `data-waiting="2"`)
	if strings.Contains(toDisplay, ">734") || strings.Contains(toDisplay, "Southern queue") {
		t.Errorf("a display was sent callers: %s", toDisplay)
	}
}

func TestBrowserBoardFollowsChangesOfAccess(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	page := c.signIn(auth.Staff, c.north)

	moved := auth.Grant{Scope: &practice.Scope{Sites: []int32{c.south.ID}}}
	if err := c.Accounts.ChangeUser(t.Context(), "staff@clinic.example", "", moved); err != nil {
		t.Fatal(err)
	}
	page.WaitFor(`document.querySelector('[data-site="south"]') && !document.querySelector('[data-site="north"]')`)
	// Like every page of someone who lost a site, it loads again, and then goes on live.
	page.WaitFor(`!window.sameDocument && document.body?.dataset.connection === "live" && !document.getElementById("trust-banner").checkVisibility()`)

	page.Eval(`fetch("/logout", {method: "POST"}); 0`) // As another tab would. The page may leave before the reply comes.
	page.WaitFor(`location.pathname === "/login"`)
}

type feedSwitch struct{ cut sync.Map }

func (f *feedSwitch) SetFeedCut(site string, cut bool) { f.cut.Store(site, cut) }

func (f *feedSwitch) FeedCut(site string) bool {
	cut, _ := f.cut.Load(site)
	return cut == true
}

func TestBrowserDemoControlWorksByKeyboardAndKeepsFocus(t *testing.T) {
	t.Parallel()
	feeds := &feedSwitch{}
	c := openClinic(t, func(config *app.Config) { config.Demo = feeds })
	page := c.signIn(auth.Staff)
	page.Eval(`document.getElementById("demo-switch").focus()`)
	for _, step := range []struct {
		label string
		cut   bool
	}{{"Restore the feed", true}, {"Cut the feed", false}} {
		page.Press("\r")
		page.WaitFor(`document.activeElement.id === "demo-switch" && document.activeElement.textContent === "` + step.label + `"`)
		if feeds.FeedCut("north") != step.cut {
			t.Errorf("the button reads %q, but cut is %t", step.label, !step.cut)
		}
	}
	waitForAllClear(t, page)
}
