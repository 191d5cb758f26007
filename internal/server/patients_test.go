package server_test

import (
	"bytes"
	"mime/multipart"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"callvault/internal/access/auth"
	"callvault/internal/testkit/apptest"
)

func (c client) uploadFile(path, content string) reply {
	c.t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, _ := form.CreateFormFile("file", "Quillfeather and others.csv") // A buffer takes all that is written.
	_, _ = file.Write([]byte(content))
	_ = form.Close()
	return c.sendAs(http.MethodPost, path, form.FormDataContentType(), body.String())
}

func wantOnPage(t *testing.T, what, page string, shown []string, hidden ...string) {
	t.Helper()
	words := strings.Join(strings.Fields(visibleWords(page)), " ")
	for _, text := range slices.Concat(shown, hidden) {
		if got := strings.Contains(words, text); got != slices.Contains(shown, text) {
			t.Errorf("%s: %q is there: %v, in %.900s", what, text, got, words)
		}
	}
}

func TestThePatientListIsUploadedReplacedAndRemovedOnItsPage(t *testing.T) {
	t.Parallel()
	const page = "/settings/patients"
	c := newClinic(t)
	after := func(r reply) string { return c.admin.get(r.header.Get("Location")).body }
	wantNoTrace := func(of string) {
		t.Helper()
		if traces := c.Traces(regexp.MustCompile("(?i)" + of)); len(traces) > 0 {
			t.Errorf("still stored: %q", traces)
		}
	}
	wantOnPage(t, "at first", c.admin.get(page).body, []string{"There is no patient list"})
	wantOnPage(t, "the history without a list", c.admin.get("/calls").body, nil, "patient’s name")

	done := after(c.admin.uploadFile(page, "First name,Last name,Born,Address,Mobile\nAda,Quillfeather,1931-07-19,Larkspur Way,3125550142\nBo,Quillfeather,,,none\n"))
	wantOnPage(t, "the result", done, []string{"Took 1 patient with 1 phone number", "Left out 1 row with no number that can be used (line 3)"}, "Quillfeather", "0142")
	wantNoTrace("1931-07|Larkspur|and others|Bo Quill")

	refused := c.admin.uploadFile(page, "name,phone\nCy Thistlewood,none\n")
	wantStatus(t, "a list of nobody", refused, http.StatusBadRequest)
	wantOnPage(t, "the refusal", refused.body, []string{"Nothing was changed", "The list in use"}, "Thistlewood")

	// An export has the names, and importing it must not store them with the calls.
	export := c.admin.get("/api/v1/calls.csv").body
	if !strings.Contains(export, "Ada Quillfeather") {
		t.Errorf("the export has no name: %s", export)
	}
	wantStatus(t, "the export, imported", c.admin.uploadFile("/import", strings.NewReplacer("CA0", "CB0", "2026-03-", "2026-02-").Replace(export)), http.StatusSeeOther)
	c.Settle()
	c.admin.submit(c.admin.get("/calls").body, url.Values{"number": {"Ada Quillfeather"}})
	if _, err := c.Pool.Exec(t.Context(), "ANALYZE"); err != nil {
		t.Fatal(err)
	}

	after(c.admin.uploadFile(page, "name,phone\nCy Thistlewood,3125550142\n"))
	wantNoTrace("Ada Quill")
	wantOnPage(t, "removed", after(c.admin.post(page+"/clear", url.Values{"confirm": {"yes"}})), []string{"The list is removed", "There is no patient list"})
	wantNoTrace("Thistlewood")
}

func TestPatientsAreNamedAndFoundWithinTheViewersSitesAndDays(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	c.ListPatients(
		"Zoë Marsh,"+c.northAnswered.Patient+",north", "Ivo Marsh,"+c.northAnswered.Patient+",", "Lena Vega,"+c.northAnswered.Patient+",south",
		"Ruth Adler,"+c.northYesterday.Patient+",", "Nia Cole,"+c.unassigned.Patient+",", "Tom Silent,+13125550188,",
	)
	c.AddUser("desk@example.org", auth.Staff, c.north)
	c.AddUser("manager@example.org", auth.Manager, c.north)
	desk, manager := stranger(t, c.App).signedInAs("desk@example.org"), stranger(t, c.App).signedInAs("manager@example.org")

	family := []string{"May be Zoë Marsh or Ivo Marsh"}
	wantOnPage(t, "the history", desk.get("/calls").body, family, "Vega", "Adler", "Silent")
	wantOnPage(t, "the call", desk.get("/calls/"+recordID(c.northAnswered)).body, family, "Vega")
	type named struct{ Patients []string }
	if got := fetch[named](desk, "calls/"+recordID(c.northAnswered)).Patients; !slices.Equal(got, []string{"Zoë Marsh", "Ivo Marsh"}) {
		t.Errorf("the API names %q", got)
	}
	if got := fetch[named](desk, "calls/"+recordID(c.northWithheld)).Patients; got == nil || len(got) > 0 {
		t.Errorf("a withheld caller is %#v", got)
	}
	desk.wantAPIError("calls?number=Marsh", http.StatusBadRequest)

	search := func(who client, name string) string {
		address := who.post("/calls", url.Values{"number": {name}}).header.Get("Location")
		if strings.Contains(address, url.QueryEscape(name)) {
			t.Errorf("the name is in the address %s", address)
		}
		return who.get(address).body
	}
	wantOnPage(t, "a search", search(desk, "MARSH zoe"), append(family, "Patient: MARSH zoe", "1 call"), "0143")
	wantOnPage(t, "one letter", search(desk, "é"), []string{"Type more of the name"}, "Marsh")
	yesterday := search(manager, "adler")
	wantOnPage(t, "a manager's search", yesterday, []string{"May be Ruth Adler"}, "Marsh")
	if export := manager.follow(yesterday, "/calls.csv"); strings.Count(export, "\n") != 2 || !strings.Contains(export, "Ruth Adler") {
		t.Errorf("the search was exported as %s", export)
	}
	// Another day's caller, another site's patient and one who never rang all read as someone who is not listed.
	unlisted := strings.ReplaceAll(visibleWords(search(desk, "Xylander")), "Xylander", "")
	for _, name := range []string{"Adler", "Vega", "Silent", "Cole"} {
		if got := strings.ReplaceAll(visibleWords(search(desk, name)), name, ""); got != unlisted || !strings.Contains(got, "No calls match") {
			t.Errorf("a search for %s shows %s", name, got)
		}
	}

	list := c.admin.watch("/callbacks/ws")
	apptest.Eventually(t, "a name on the call-back list", func() bool { return strings.Contains(list.text(), "Nia Cole") })
	c.ListPatients("Nia Hart," + c.unassigned.Patient + ",")
	apptest.Eventually(t, "the new list on an open screen", func() bool { return strings.Contains(list.text(), "Nia Hart") })
}
