package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/browsertest"
)

const (
	groupSites = 12
	robocaller = "+18005550199"
	robocalls  = 4
)

func groupLine(site int) string { return fmt.Sprintf("+1202555%04d", 100+site) }

// groupSheet has three regions of four sites. Site 0's target finds late a wait that is in time at the others.
func groupSheet() []byte {
	sheet := "Site,Name,Region,Time zone,Hours,Target,Numbers,Email,Role\n"
	for i := range groupSites {
		sheet += fmt.Sprintf("s%d,Surgery %c,%s,UTC,always,%d,%s,,\n", i, 'A'+i, []string{"North", "Central", "South"}[i/4], 10+50*min(i, 1), groupLine(i))
	}
	return []byte(sheet + ",,Central,,,,,central@clinic.example,manager\n")
}

// groupTotals is the figures of a report that a merger, a closure or a mark could change.
type groupTotals struct {
	Inbound, Answered, Abandoned int
	LeftOut                      int     `json:"left_out"`
	ServiceLevel                 float64 `json:"service_level"`
	AbandonRate                  float64 `json:"abandon_rate"`
	MeanWaitS                    float64 `json:"mean_wait_s"`
}

func readTotals(t *testing.T, page *browsertest.Page, query string) (totals groupTotals) {
	t.Helper()
	body := page.Eval(fmt.Sprintf(`fetch(%q).then(reply => reply.text())`, "/api/v1/report?"+query))
	if err := json.Unmarshal([]byte(body), &totals); err != nil || totals.Inbound == 0 {
		t.Fatalf("the report of %q is %s: %v", query, body, err)
	}
	return totals
}

// ringGroup gives each site a caller who was answered and one who hung up, and site 0 the robocaller too.
func ringGroup(c *clinic) {
	ring := func(site int, from string, outcome call.Outcome) {
		script := c.script(groupLine(site), from)
		script.Start = script.Start.Add(time.Duration(c.calls-60) * time.Minute)
		if script.Outcome = outcome; outcome == call.Answered {
			script.Agent, script.Talk = "Desk", 30*time.Second
		}
		c.send(c.twilio.Webhooks(script)...)
	}
	for i := range groupSites {
		ring(i, fmt.Sprintf("+1312555%04d", 100+i), call.Answered)
		ring(i, fmt.Sprintf("+1312555%04d", 200+i), call.Abandoned)
	}
	for range robocalls {
		ring(0, robocaller, call.Abandoned)
	}
	c.Settle()
}

func TestBrowserAGroupKeepsItsTotalsThroughAMergerAClosureAndAMark(t *testing.T) {
	t.Parallel()
	c := &clinic{t: t, clock: apptest.NewClock(time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)), twilio: twiliosim.Account{Token: "an auth token"}}
	c.App = apptest.Start(t, c.clock.Use)
	c.AddUser("admin@clinic.example", auth.Admin)
	page := browsertest.New(t)
	page.SignIn(c.Address, "admin@clinic.example", apptest.Password)

	wantTotals := func(when string, want groupTotals) {
		t.Helper()
		if diff := cmp.Diff(want, readTotals(t, page, "")); diff != "" {
			t.Errorf("%s, the group's totals (-want +got):\n%s", when, diff)
		}
	}
	wantBoard := func(tiles int, site string, owed int) {
		t.Helper()
		page.Go(c.Address + "/")
		page.WaitFor(fmt.Sprintf(`document.querySelectorAll('.tile[data-site^="s"]').length === %d &&
			document.querySelector('[data-site=%q] .owed dd').textContent.trim() === "%d"`, tiles, site, owed))
	}
	wantCallbacks := func(withRobocaller bool) {
		t.Helper()
		page.Go(c.Address + "/callbacks")
		rows := browsertest.Value[[]string](page, `[...document.querySelectorAll("li.callback")].map(row => row.textContent)`)
		patients := slices.DeleteFunc(slices.Clone(rows), func(row string) bool { return strings.Contains(row, "555-0199") })
		if len(patients) != groupSites || (len(rows) > len(patients)) != withRobocaller {
			t.Errorf("the call-back list has %d rows, of which %d are patients; that it has the robocaller should be %v", len(rows), len(patients), withRobocaller)
		}
	}
	replay := func() {
		t.Helper()
		page.Go(c.Address + "/vault/replay")
		page.Follow(`button[value=replay]`)
		waitForWords(page, "main .badge", "Finished")
		c.Settle()
	}

	page.Go(c.Address + "/settings/spreadsheet")
	chooseFile(page, "group.csv", groupSheet())
	page.Follow(".import-form button")
	waitForWords(page, "h1", "Check the changes")
	waitForWords(page, ".sheet-lines", "Surgery L")
	page.Follow(`form[action="/settings/spreadsheet"] button`)
	waitForWords(page, "h1", "The spreadsheet was applied")
	waitForWords(page, "main", "central@clinic.example")

	c.twilio.URL = c.AddSource("main", "twilio", c.twilio.Token)
	ringGroup(c)
	const calls, inTime = 2*groupSites + robocalls, groupSites - 1
	whole := groupTotals{
		Inbound: calls, Answered: groupSites, Abandoned: groupSites + robocalls,
		ServiceLevel: float64(inTime) / calls, AbandonRate: float64(groupSites+robocalls) / calls, MeanWaitS: 20,
	}
	wantTotals("at first", whole)
	wantBoard(groupSites, "s0", 2)

	page.Go(c.Address + "/settings/sites/s0")
	page.Follow(`a[href$="/merge"]`)
	page.Eval(`document.querySelector("[name=into]").value = "s4"`)
	page.Follow(`form[method=get][action$="/merge"] button`)
	waitForWords(page, "main", "central@clinic.example manager Gains sight of Surgery A")
	page.Follow(`form[method=post][action$="/merge"] button`)
	waitForWords(page, "main", "The sites were merged")
	wantTotals("while the history moves", whole)
	apptest.Eventually(t, "the history to move", func() bool {
		return page.Eval(`fetch("/settings/sites").then(reply => reply.text()).then(html => html.includes("Calls still moving"))`) == "false"
	})
	wantTotals("after the merger", whole)
	if north, central := readTotals(t, page, "group=North"), readTotals(t, page, "group=Central"); north.Inbound != 3*2 || central.Inbound != 5*2+robocalls {
		t.Errorf("after the merger North has %d calls and Central %d", north.Inbound, central.Inbound)
	}

	page.Go(c.Address + "/settings/sites/s11")
	page.Click(`details:has(form[action$="/close"]) summary`)
	page.Follow(`form[action$="/close"] button`)
	wantTotals("after the closure", whole)
	wantBoard(groupSites-2, "s4", 3)
	wantCallbacks(true)

	page.Go(c.Address + "/reports/frequent")
	waitForWords(page, "tbody tr", "555-0199")
	page.Follow("tbody tr .ignored-action a")
	page.Type("[name=reason]", "Recorded sales message")
	page.Follow(".ignored-form button")
	marked := whole
	marked.Inbound, marked.Abandoned, marked.LeftOut = 2*groupSites, groupSites, robocalls
	marked.ServiceLevel, marked.AbandonRate = float64(inTime)/(2*groupSites), 0.5
	wantTotals("with the number marked", marked)
	wantBoard(groupSites-2, "s4", 2)
	wantCallbacks(false)

	replay()
	wantTotals("after a replay", marked)
	wantCallbacks(false)

	page.Go(c.Address + "/reports/ignored")
	page.Follow(".ignored-action button")
	wantTotals("with the mark undone", whole)
	wantBoard(groupSites-2, "s4", 3)
	wantCallbacks(true)
}
