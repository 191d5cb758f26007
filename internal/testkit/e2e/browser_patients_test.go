package e2e

import (
	"strings"
	"testing"

	"callvault/internal/access/auth"
	"callvault/internal/testkit/browsertest"
)

func TestBrowserAnAdminUploadsPatientsAndFindsACallerByName(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	c.ring(c.script(clinicNorthLine, "+13125550171"))()
	c.Settle()
	page := c.signIn(auth.Admin)
	page.Size(390, 800)
	reads := func(selector, want string) {
		t.Helper()
		if text := page.Text(selector); !strings.Contains(text, want) {
			t.Errorf("%s reads %q, want %q", selector, text, want)
		}
		if !browsertest.Value[bool](page, `document.documentElement.scrollWidth <= document.documentElement.clientWidth`) {
			t.Errorf("the page with %q scrolls sideways on a phone", want)
		}
	}
	page.Go(c.Address + "/settings/patients")
	chooseFile(page, "patients.csv", []byte("MRN,Name,Mobile\n7,Zoë <b>Marsh</b>,312 555 0171\n8,Ivo Marsh,3125550171\n"))
	page.Follow("form:has([type=file]) button")
	reads(".form-result", "Took 2 patients with 1 phone number.")

	page.Go(c.Address + "/callbacks")
	reads(".callback .patients", "May be Zoë <b>Marsh</b> (ID 7) or Ivo Marsh (ID 8)")

	page.Go(c.Address + "/calls")
	page.Type("[name=number]", "marsh zoe")
	page.Follow(".history-fields > button")
	reads("tbody .patients", "Ivo Marsh")
	if kept := strings.ToLower(page.Eval("location.href + document.title")); strings.Contains(kept, "marsh") {
		t.Errorf("the browser's history gets %s", kept)
	}
}
