package e2e

import (
	"strings"
	"testing"

	"callvault/internal/access/auth"
	"callvault/internal/ingest/importer"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/browsertest"
)

func TestBrowserAdminErasesACallerAndSetsTheRetention(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	directory, err := c.Directory(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	file, err := importer.Check(strings.NewReader("site,started_at,from,outcome\nnorth,2020-02-16T09:00:00Z,+13125550171,answered\n"), importer.Options{}, directory)
	if err == nil {
		_, err = c.Importer().Store(t.Context(), file, "old.csv", "a test")
	}
	if err == nil {
		_, err = c.Pool.Exec(t.Context(), "UPDATE events SET received_at = received_at - interval '100 days'")
	}
	if err != nil {
		t.Fatal(err)
	}
	c.Settle()
	page := c.signIn(auth.Admin)
	reads := func(selector, want string) {
		t.Helper()
		if text := page.Text(selector); !strings.Contains(text, want) {
			t.Errorf("%s reads %q, want %q", selector, text, want)
		}
		if !browsertest.Value[bool](page, `document.documentElement.scrollWidth <= document.documentElement.clientWidth`) {
			t.Errorf("the page with %q scrolls sideways on a phone", want)
		}
	}
	send := func(field, text string) {
		page.Eval(`document.querySelector("[name=` + field + `]").value = ""`)
		page.Type("[name="+field+"]", text)
		page.Follow("form:has([name=" + field + "]) button")
	}
	page.Size(390, 800)
	page.Go(c.Address + "/settings/privacy")
	reads(".empty", "Nobody has been erased")

	send("number", "<b>0171")
	reads(".form-result", "Nothing was erased: that is not a whole phone number")
	if typed := page.Eval(`document.querySelector("[name=number]").value`); !strings.Contains(typed, "<b>0171") {
		t.Errorf("what was typed became %q", typed)
	}
	send("number", "(312) 555-0171")
	reads("main form", "holds 1 call from or to this number")
	if from := c.Calls()[0].From; from != "+13125550171" {
		t.Fatalf("before the confirmation the call is from %q", from)
	}
	page.Follow("[name=confirm]")
	reads(".form-result", "Erased the caller from 1 call, 1 raw event and 0 notes.")
	reads("tbody", "Done")
	number := apptest.AnySpelling("+13125550171")
	if found := c.Traces(number); len(found) > 0 || number.MatchString(page.Eval("location.href + document.body.innerHTML")) {
		t.Errorf("the number is on the page, or in %v", found)
	}

	send("days", "30")
	reads(".form-result", "from 31")
	send("days", "500")
	reads(".form-result", "Saved. Raw events are kept for 500 days.")
	send("days", "60")
	reads("h1", "Keep raw events for 60 days?")
	page.Follow("[name=confirm]")
	reads(".form-result", "kept for 60 days")
	page.Click("[value=forever]")
	page.Follow("form:has([name=days]) button")
	reads(".form-result", "kept forever")

	page.Go(c.Address + "/calls/" + c.Calls()[0].ID.String())
	reads("h1", "Erased number")
}
