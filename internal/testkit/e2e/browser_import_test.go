package e2e

import (
	"encoding/base64"
	"fmt"
	"os"
	"strings"
	"testing"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/testkit/browsertest"
)

func chooseFile(page *browsertest.Page, name string, content []byte) {
	page.Eval(fmt.Sprintf(`{
		const chosen = new DataTransfer();
		chosen.items.add(new File([Uint8Array.from(atob(%q), c => c.charCodeAt(0))], %q));
		document.querySelector("[type=file]").files = chosen.files;
	}`, base64.StdEncoding.EncodeToString(content), name))
}

func TestBrowserAdminImportsAFileAndUndoesIt(t *testing.T) {
	t.Parallel()
	c := openClinic(t, func(c *app.Config) { c.Workers = 0 })
	c.clock.Set(c.clock.Now().AddDate(0, 0, 7)) // The file's calls must be over.
	log, err := os.ReadFile("../../provider/ringcentral/testdata/ringcentral.csv")
	if err != nil {
		t.Fatal(err)
	}
	page := c.signIn(auth.Admin)
	wantText := func(selector, want string) {
		t.Helper()
		if text := strings.Join(strings.Fields(page.Text(selector)), " "); !strings.Contains(text, want) {
			t.Errorf("%s reads %q, want %q", selector, text, want)
		}
	}
	page.Size(390, 800)
	page.Go(c.Address + "/import")
	if !browsertest.Value[bool](page, `document.documentElement.scrollWidth <= document.documentElement.clientWidth`) {
		t.Error("the page scrolls sideways on a phone")
	}
	chooseFile(page, "march.csv", log)
	page.Follow(".import-form button")
	wantText("#import-error", "Nothing was imported. Line 2")
	wantText("#import-error", "under “Time zone”")

	chooseFile(page, "<b>march.csv", log)
	page.Type("[name=tz]", "America/New_York")
	page.Follow(".import-form button")
	wantText("h1", "<b>march.csv")
	wantText(".import-result", "Written 0 of 6")
	if err := c.FinishImports(t.Context()); err != nil {
		t.Fatal(err)
	}
	page.WaitFor(`document.querySelector(".badge.good")`)
	wantText(".figure-row", "Calls in the file 7 Added 6 Already held 0 Left out 1")

	page.Follow("tbody a")
	if shown := rowsShown(page); shown != 5 {
		t.Errorf("Northside shows %d imported calls, want 5", shown)
	}
	page.Go(c.Address + "/import/1")
	page.Click(".import-undo summary")
	page.Follow(".import-undo button")
	wantText(".empty", "This import was undone")
	if err := c.FinishImports(t.Context()); err != nil || len(c.Calls()) != 0 {
		t.Errorf("%d calls are left: %v", len(c.Calls()), err)
	}
}
