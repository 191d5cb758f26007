package server_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"golang.org/x/net/html"

	"callvault/internal/access/auth"
)

func init() {
	leastRoles["GET /reports.xlsx"], leastRoles["GET /api/v1/report.xlsx"] = auth.Manager, auth.Manager
	mustShowOtherSites = append(mustShowOtherSites, "GET /reports.xlsx", "GET /api/v1/report.xlsx")
}

// countedByHand is few enough calls to check on paper. February 2025 has 11: 7 answered, 5 of those in time, 3 hung up
// and 1 left in the menu. One hung up too soon to count, so 5 of 9 were answered in time. Of 10 callers, 3 were never answered.
const countedByHand = `site,started_at,from,outcome,wait_s,talk_s,queue
north,2024-02-05 09:05:00,+13125550101,answered,90,120,
north,2025-01-06 09:05:00,+13125550101,answered,10,120,
north,2025-01-06 09:10:00,+13125550102,answered,90,120,
south,2025-01-07 14:05:00,+14155550101,answered,10,120,
south,2025-01-07 14:10:00,+14155550102,answered,10,120,
north,2025-02-03 09:05:00,+13125550101,answered,10,120,=1+1
north,2025-02-03 09:10:00,+13125550102,answered,20,120,
north,2025-02-03 09:15:00,+13125550103,answered,30,120,
north,2025-02-03 09:20:00,+13125550104,answered,60,120,
north,2025-02-03 09:25:00,+13125550105,answered,61,120,
south,2025-02-04 14:01:00,+14155550101,abandoned,90,0,
south,2025-02-04 14:05:00,+14155550101,answered,19,120,
south,2025-02-04 14:10:00,+14155550102,answered,150,120,
south,2025-02-04 14:15:00,+14155550103,abandoned,310,0,
south,2025-02-04 14:22:00,+14155550104,abandoned,2,0,
south,2025-02-04 14:25:00,+14155550105,menu,0,0,
`

func TestAReportOfCallsCountedByHand(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	c.importLog(t, "north", countedByHand)
	const month = "site=north&site=south&from=2025-02-01&to=2025-02-28"
	findings := []string{
		"We answered 56% of calls within a minute, 24 points short of the 80% goal. That is 19 points worse than the 75% of January 2025.",
		"Southgate was lowest, with 25% answered in time. 1 of 2 sites missed the goal.",
		"the worst was 14:00 to 14:30 on Tuesdays, with 25% answered in time.",
		"3 of 10 callers never got through. Whether we rang them back is not known",
	}
	reads := func(t *testing.T, path, id string, want ...string) {
		t.Helper()
		r := newFigureReader(c.admin)
		r.t = t
		var got string
		for _, part := range elements(r.page(path), func(n *html.Node) bool { return attribute(n, "id") == id }) {
			for _, line := range elements(part, func(n *html.Node) bool { return n.Data == "p" || n.Data == "dl" || n.Data == "tr" }) {
				got += lineOf(line) + "\n"
			}
		}
		wantAll(t, path, got, want...)
	}

	t.Run("the page", func(t *testing.T) {
		reads(t, "/reports?"+month, "report-summary", findings...)
		reads(t, "/reports?"+month, "report-summary", "Calls|11|", "Answered|7|", "Hung up waiting|30%|", "Average wait|0:50|")
		reads(t, "/reports?"+month, "report-regions", "Southregion|25%|Goal missed|60 s|100%|Down 75|6|", "Uptown|80%|Goal met|60 s|50%|Up 30|5|")
		reads(t, "/reports?"+month, "report-months", "Northside|50%|80%|Up 30 points\nSouthgate|100%|25%|Down 75 points")
		reads(t, "/reports?view=waits&"+month, "report-outcomes", "Hung up waiting|3|30%|")
		reads(t, "/reports?against=last-year&"+month, "report-summary", "56 points better than the 0% of February 2024.")
	})

	t.Run("the workbook", func(t *testing.T) {
		file := c.admin.get("/reports.xlsx?" + month)
		wantAll(t, "the workbook", file.readable(t), findings...)
		wantAll(t, "the workbook", file.readable(t), ",11,7,3,0,0,1,0,0,55.6%,30.0%,50.0,120.0,30,150,0,10,3,,0,4,2,1,0,1,1,0,1\n", "\n=1+1,1,1,")
		book, err := excelize.OpenReader(strings.NewReader(file.body))
		if err != nil {
			t.Fatal(err)
		}
		for cell, want := range map[string]string{"B2": "45689", "E2": "11", "N2": "0.3"} {
			if got, err := book.GetCellValue("Totals", cell, excelize.Options{RawCellValue: true}); err != nil || got != want {
				t.Errorf("%s holds %q (%v), want the number %s", cell, got, err, want)
			}
		}
		if got := c.admin.get("/api/v1/report.xlsx?" + month).readable(t); got != file.readable(t) {
			t.Errorf("the API's workbook differs:\n%s", got)
		}
		c.admin.wantAPIError("report.xlsx?period=soon", http.StatusBadRequest)
	})

	t.Run("the API", func(t *testing.T) {
		got := fetch[map[string]any](c.admin, "report?detail=1&"+month)
		for name, want := range map[string]string{
			"inbound": "11", "answered": "7", "abandoned": "3", "menu": "1", "service_level": fmt.Sprint(5.0 / 9), "abandon_rate": "0.3",
			"mean_wait_s": "50", "answered_bands": "[4 2 1 0]", "abandoned_bands": "[1 1 0 1]", "callers": "10", "unreached_callers": "3",
		} {
			if fmt.Sprint(got[name]) != want {
				t.Errorf("%s is %v, want %s", name, got[name], want)
			}
		}
	})

	t.Run("sites are sorted worst first, or as asked", func(t *testing.T) {
		for order, southFirst := range map[string]bool{"": true, "-level": false, "name": false, "-calls": true, "wait": false} {
			_, sites, _ := strings.Cut(c.admin.get("/reports?sort="+order+"&"+month).body, `id="report-sites"`)
			if got := strings.Index(sites, "Southgate") < strings.Index(sites, "Northside"); got != southFirst {
				t.Errorf("by %q, that Southgate comes first is %v", order, got)
			}
		}
	})

	t.Run("a quarter or a year keeps the form's other choices", func(t *testing.T) {
		for _, period := range []string{"2025-Q1", "2025"} {
			path := "/reports?site=south&goal=70&against=last-year&sort=name&from=2026-01-01&period=" + period
			wantAll(t, path, c.admin.get(path).body,
				`value="`+period+`" selected`, `value="south" checked`, `value="70" selected`, `value="last-year" selected`, `name="sort" value="name"`)
			reads(t, path, "report-summary", "Calls|8", "short of the 70% goal")
		}
		c.admin.wantPage("/reports?group=Uptown&goal=70&against=last-year&period=2025", true, "Report for 2025<", `href="/reports/rota?goal=70&amp;group=Uptown"`)
		c.admin.wantPage("/reports?period=2026-Q1", true, "Report for January to March 2026 so far", "Against 1 October to 1 December 2025")
	})

	t.Run("the words claim no more than the figures", func(t *testing.T) {
		reads(t, "/reports?site=north&site=south&from=2025-01-30&to=2025-02-07", "report-summary", "14:00 to 14:30 on Tuesday, with")
		reads(t, "/reports?period=2025-02", "report-summary", "1 of 2 sites with a figure missed the goal.")
		reads(t, "/reports?site=north&period=2025-02", "report-summary", "None. We answered each of the 5 callers at least once.")
		c.admin.wantText("/reports?from=2024-01-01&to=2025-12-31&against=last-year", "The two periods overlap: both count 2024.")
		reads(t, "/reports?"+month, "report-summary", "of January 2025. Part of the earlier period has no data.")
		c.admin.wantText("/reports?view=days&"+month, "Calls also counts those left in the menu")
	})

	t.Run("a month that has just begun does not decide who is improving", func(t *testing.T) {
		c.importLog(t, "north", "started_at,outcome,wait_s\n2025-12-01 09:00:00,answered,90\n2026-02-02 09:00:00,answered,10\n2026-03-02 09:00:00,answered,90\n")
		r := "/reports?site=north&period=2026"
		reads(t, r, "report-months", "Up 100 points", "leaves out this month")
	})

	t.Run("an easier target is not told as an improvement", func(t *testing.T) {
		const path, warning = "/reports?site=north&period=2025-02", "The target has changed, so this is not like for like."
		c.admin.wantPage(path, false, warning)
		c.admin.wantSaved("/settings/sites/north", c.northForm("target", "120", "targets_since", "2025-02-01"))
		reads(t, path, "report-summary", "100% of calls within 2 minutes", "50 points better than the 50% of January 2025. "+warning)
	})
}

// lineOf is a sentence as it is read, or the pieces of a figure or a table's row between bars.
func lineOf(n *html.Node) string {
	if n.Data == "p" {
		return strings.Join(strings.Fields(textOf(n)), " ")
	}
	var cells []string
	for cell := range n.ChildNodes() {
		if links := elements(cell, func(d *html.Node) bool { return d.Data == "a" }); cell.Data == "th" && len(links) > 0 {
			cell = links[0]
		}
		if text := textOf(cell); text != "" {
			cells = append(cells, text)
		}
	}
	return strings.Join(cells, "|")
}

func TestTheSummaryCountsWhoWasRungBackAmongThoseWhoNeverGotThrough(t *testing.T) {
	t.Parallel()
	w := &walk{clinic: newClinic(t), t: t}
	const line, path = "+12025550130", "/reports?site=west&period=today"
	w.AddSite("west", "Westbury", line)
	rung := w.hangUp(line, "+13125550150")
	w.admin.wantText(path, "We rang back none of them, and 1 is still")
	w.admin.wantPage("/reports?site=west&period=2026-01&hours=closed", false, "which has the latest call", "No calls yet")
	w.hangUp(line, "+13125550151")
	w.hangUp(line, "+13125550151")
	form := url.Values{"call": {recordID(rung)}, "do": {"record"}, "outcome": {"spoke"}}
	wantStatus(t, "ringing back", w.admin.post("/callbacks", form), http.StatusSeeOther)
	w.admin.wantText(path, "2 of 2 callers never got through. We rang back 1 of them, and 1 is still on the call-back list.")
	newFigureReader(w.admin).openAll(path, "/reports/callers")
}

func wantAll(t *testing.T, what, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%s lacks %q:\n%.3000s", what, phrase, text)
		}
	}
}
