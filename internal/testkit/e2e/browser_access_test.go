package e2e

import (
	"testing"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/practice"
)

func TestBrowserOpenPagesLetGoOfWhatIsTakenAway(t *testing.T) {
	t.Parallel()
	const email = "manager@clinic.example"
	// With no idle lock, so that nothing but the loss of access can end a page.
	c := openClinic(t, func(config *app.Config) { config.IdleLock = 0 })
	c.ring(c.script(clinicNorthLine, "+12025557341"))()
	c.Settle()
	northCall := "/calls/" + c.Calls()[0].ID.String()
	c.ring(c.script(clinicSouthLine, "+12025557342"))()
	c.Settle()
	change := func(grant auth.Grant) {
		t.Helper()
		if err := c.Accounts.ChangeUser(t.Context(), email, "", grant); err != nil {
			t.Fatal(err)
		}
	}
	southOnly := auth.Grant{Scope: &practice.Scope{Sites: []int32{c.south.ID}}}

	page := c.signIn(auth.Manager, c.north, c.south)
	page.Go(c.Address + "/account")
	page.Eval(`window.tabs = ["/calls", "` + northCall + `", "/reports"].map((path) => open(path));
		window.text = (tab) => tab.document.body?.textContent ?? ""; 0`)
	page.WaitFor(`tabs.every((tab) => tab.document.readyState === "complete" && text(tab).includes("Northside"))`)
	// This page must outlive the others to look at them, so it hears nothing from the server.
	// It asks one thing at a time, so once it has asked in vain no answer is on its way.
	page.Eval(`window.fetch = () => new Promise(() => (window.askedInVain = true)); 0`)
	page.WaitFor(show + ` && window.askedInVain`)
	change(southOnly)
	page.WaitFor(`tabs.every((tab) => tab.document.readyState === "complete" && !/Northside|7341/.test(text(tab))) &&
		text(tabs[0]).includes("7342") && text(tabs[1]).includes("not one of yours") && text(tabs[2]).includes("Southgate")`)
	page.Eval(`tabs.forEach((tab) => tab.close())`)

	// The browser decides whether to keep a page for the Back button, so both ways are tried.
	change(auth.Grant{Scope: &practice.Scope{All: true}})
	page.Go(c.Address + northCall)
	if shown := page.Eval(`dispatchEvent(new PageTransitionEvent("pagehide", {persisted: true})); document.body.innerText.includes("7341")`); shown != "false" {
		t.Error("a page is put away for the Back button with its caller showing")
	}
	page.Eval(`dispatchEvent(new PageTransitionEvent("pageshow", {persisted: true}))`)
	page.WaitFor(`document.body.innerText.includes("7341")`)
	page.Go(c.Address + "/healthz")
	change(southOnly)
	page.Eval(`history.back()`)
	page.WaitFor(`document.body.innerText.includes("not one of yours") && !document.body.textContent.includes("7341")`)

	page.Go(c.Address + "/calls")
	page.WaitFor(`document.body.innerText.includes("7342")`)
	if err := c.Accounts.RemoveUser(t.Context(), email); err != nil {
		t.Fatal(err)
	}
	page.WaitFor(`location.pathname === "/login"`)
}
