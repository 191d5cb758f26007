package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"callvault/internal/access/auth"
	"callvault/internal/testkit/browsertest"
)

// unknownWorkbook has a cover sheet, a title, Excel's own dates and lengths, and a total.
func unknownWorkbook(t *testing.T, day int, results ...string) []byte {
	t.Helper()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	book := excelize.NewFile()
	must(book.SetCellValue("Sheet1", "A1", "Monthly telephone report"))
	_, err := book.NewSheet("Detail")
	must(err)
	rows := [][]any{{"Call detail"}, {}, {"Date", "Time", "Type", "Phone", "Result", "Ring time", "Duration", "Handled by"}}
	for i, result := range results {
		way, wait, whole := "In", time.Duration(20*(i+1))*time.Second, time.Duration(20*(i+1)+100)*time.Second
		if i == len(results)-1 && i > 0 {
			way = "Out"
		}
		rows = append(rows, []any{
			time.Date(2026, 2, day, 0, 0, 0, 0, time.UTC), 9*time.Hour + time.Duration(i)*7*time.Minute, way, fmt.Sprintf("(312) 555-01%d", 40+i), result, wait, whole, "Priya",
		})
	}
	for i, row := range append(rows, []any{"Total", nil, nil, nil, len(results)}) {
		must(book.SetSheetRow("Detail", fmt.Sprint("A", i+1), &row))
	}
	out, err := book.WriteToBuffer()
	must(err)
	return out.Bytes()
}

func TestBrowserAnUnknownWorkbookBecomesARightReport(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	page := c.signIn(auth.Admin)
	wantText := func(selector string, wants ...string) {
		t.Helper()
		for _, want := range wants {
			if text := strings.Join(strings.Fields(page.Text(selector)), " "); !strings.Contains(text, want) {
				t.Errorf("%s reads %q, want %q", selector, text, want)
			}
		}
		if !browsertest.Value[bool](page, `document.documentElement.scrollWidth <= document.documentElement.clientWidth`) {
			t.Errorf("the page with %s scrolls sideways on a phone", selector)
		}
	}
	pick := func(selector, value string) {
		page.Eval(fmt.Sprintf(`document.querySelector(%q).value = %q`, selector, value))
	}
	upload := func(name string, content []byte) {
		page.Go(c.Address + "/import")
		chooseFile(page, name, content)
		page.Follow(".import-form button")
	}
	// Until then the page loads itself again and again.
	awaitWritten := func() { page.WaitFor(`document.querySelector(".badge.good")`) }
	page.Size(390, 800)

	upload("february.xlsx", unknownWorkbook(t, 2, "Answered", "Abandoned", "Answered", "Overflow", "Fax", "Answered"))
	wantText(".import-rows", "Date Time Type Phone Result", "(312) 555-0140")
	page.Follow("#preview")
	wantText("#import-error", `what "Overflow" means`, "which site")
	pick("[data-word=Overflow]", "voicemail")
	pick("[name=site]", "south")
	page.Click("[name=keeps_site]")
	page.Follow("#preview")
	wantText("#totals", "5 calls, 2 February 2026", "Calls to you 4", "Average wait 0:40", "Average talk 1:40", "not calls: 1")
	if n := len(c.Calls()); n != 0 {
		t.Fatalf("%d calls were stored by the preview", n)
	}
	page.Follow("#confirm")
	awaitWritten()
	wantText(".import-result", "Added 5")
	page.Follow("#import-report")
	wantText("main", "Southgate · All hours", "Calls 4 Answered 2 Hung up waiting 25% Average wait 0:40")
	wantText("[data-figure=service_level]", "50% answered within a minute")

	upload("next.xlsx", unknownWorkbook(t, 3, "Answered"))
	awaitWritten()
	wantText(".import-result", "Added 1", "Read by the layout that is remembered")
	upload("new-word.xlsx", unknownWorkbook(t, 4, "Busy"))
	wantText("#import-reason", `only needs to know what "Busy" means`)
	page.Follow("#preview")
	page.Follow("#confirm")
	awaitWritten()

	page.Go(c.Address + "/import")
	page.Click(".import-layout summary")
	wantText(".import-layout", "Date + Time", "“busy” Missed", "Southgate")
	page.Follow(".import-layout button")
	if page.Visible(".import-layout") {
		t.Error("the layout is still remembered")
	}
}
