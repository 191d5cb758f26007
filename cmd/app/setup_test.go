package main

import (
	"bufio"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/sim"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/testkit/browsertest"
)

// firstStart serves until the test ends, and returns the link that it prints.
func (i install) firstStart() (link string) {
	i.t.Helper()
	cmd := i.command("serve")
	cmd.Stderr, cmd.Cancel = i.t.Output(), func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		i.t.Fatal(err)
	}
	i.t.Cleanup(func() { _ = cmd.Wait() }) // It reports that the test's context ended.
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if strings.Contains(lines.Text(), "/welcome/") {
			return strings.TrimSpace(lines.Text())
		}
	}
	i.t.Fatal("serve printed no link")
	return ""
}

func TestBrowserWalksFromAnEmptyInstallToACallOnTheBoard(t *testing.T) {
	const line, nextStep = "+12025550100", `.checklist [aria-current="step"]`
	i := newInstall(t)
	link, page := i.firstStart(), browsertest.New(t)
	page.Go(link)
	page.Type(`[name="email"]`, "it@clinic.example")
	page.Type(`[name="password"]`, "four plain words")
	page.Type(`[name="again"]`, "four plain words")
	page.Follow(`.sign-in button`)

	page.Type(`[name="name"]`, "Northside")
	page.Type(`[name="numbers"]`, "+1 202 555 0199") // Not the line that is rung below, which has to be offered.
	page.Follow(`#site-form .primary`)

	page.Follow(nextStep)
	page.Follow(`.providers a[href$="twilio"]`)
	page.Type(`[name="secret"]`, "the auth token")
	page.Follow(`#source-form .primary`)
	hook, overrides, _ := strings.Cut(page.Text("#hook-url"), "#")
	if !strings.HasPrefix(overrides, "rc=") || !page.Visible("#address-warning") || !strings.Contains(page.Text("#arrivals"), "Waiting for your first call") {
		t.Fatalf("the source's page reads: %s", page.Text("main"))
	}

	twilio := twiliosim.Account{URL: hook, Token: "the auth token"}
	ringing := sim.Call{
		ID: "CA" + strings.Repeat("1", 32), Line: line, Patient: "+13125550142", Queue: "Reception",
		Start: time.Now().Truncate(time.Second), Wait: 30 * time.Minute, Outcome: call.Abandoned,
	}
	if err := sim.NewSteps(twilio, ringing).Until(t.Context(), ringing.WaitStart()); err != nil {
		t.Fatal(err)
	}
	page.WaitFor(`document.getElementById("arrivals").innerText.includes("matches no site")`)
	page.Follow(`#arrivals .primary`)
	if strings.Contains(page.Text("main"), "0142") {
		t.Errorf("the caller's number is offered: %s", page.Text("main"))
	}
	page.Eval(`document.getElementsByName("number:` + line + `")[0].value = "northside"`)
	page.Follow(`#offers .primary`)
	page.WaitFor(`document.querySelector('` + nextStep + `').innerText.includes("Add your people")`)

	page.Follow(`.masthead nav a[href="/"]`)
	page.WaitFor(`document.querySelector('[data-site="northside"][data-waiting="1"][data-trust="live"]')`)
	if status := page.Go(link); status != http.StatusNotFound {
		t.Errorf("the used link answers %d", status)
	}

	// What a command changes shows in the browser.
	i.run("site", "closure", "add", "--from", "2099-12-24 13:00", "--to", "2099-12-26", "--reason", "Christmas", "--site", "northside")
	const when = "Thu 24 Dec 2099 13:00 to Sat 26 Dec 2099"
	page.Go("http://" + i.listen + "/settings/sites")
	if shown, listed := page.Text("#closures"), i.run("site", "closure", "list"); !strings.Contains(shown, when) || !strings.Contains(listed, when) {
		t.Errorf("the closure reads %q in the browser and %q in the list", shown, listed)
	}
	if got := i.run("site", "closure", "remove", "1"); !strings.Contains(got, when) {
		t.Errorf("removing it says %q", got)
	}
}
