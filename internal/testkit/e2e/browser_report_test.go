package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/insight/insightdb"
	"callvault/internal/insight/trust"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/browsertest"
)

// twoMonths gives Northside calls on two Mondays of January and of February, and an outage on a third.
func (c *clinic) twoMonths() {
	monday := func(month time.Month, day int) time.Time { return time.Date(2026, month, day, 9, 5, 0, 0, time.UTC) }
	add := func(at time.Time, outcome call.Outcome, waitsS ...int) {
		for _, wait := range waitsS {
			script := c.script(clinicNorthLine, fmt.Sprintf("+131255501%02d", c.calls))
			if script.Start, script.Outcome, script.Wait = at, outcome, time.Duration(wait)*time.Second; outcome == call.Answered {
				script.Agent, script.Talk = "Front desk", 2*time.Minute
			}
			c.ring(script)()
		}
	}
	add(monday(time.January, 5).AddDate(0, 0, -4), call.Answered, 10, 90)
	add(monday(time.January, 12), call.Abandoned, 30, 40)
	add(monday(time.February, 2), call.Answered, 10, 20, 30)
	add(monday(time.February, 9), call.Answered, 40, 50, 60)
	add(monday(time.February, 9), call.Abandoned, 70, 80)
	outage := monday(time.February, 16)
	err := insightdb.New(c.Pool).IncidentAdd(c.t.Context(), insightdb.IncidentAddParams{
		Code: string(trust.Downtime), SiteID: c.north.ID, StartedAt: outage, EndedAt: new(outage.Add(20 * time.Minute)),
	})
	if err != nil {
		c.t.Fatal(err)
	}
	c.Settle()
	// Only now that it has been heard from: a site that was three months old and had no call would rightly be recorded as silent.
	if _, err := c.Pool.Exec(c.t.Context(), `UPDATE sources SET created_at = '2025-12-01Z'; UPDATE sites SET created_at = '2025-12-01Z' WHERE slug = 'north';
		UPDATE settings SET revision = revision + 1`); err != nil {
		c.t.Fatal(err)
	}
	soundVerdict(c.t, c.App) // which reads the sources again
}

func TestBrowserManagersMonthEnd(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	c.twoMonths()
	c.AddUser("manager@clinic.example", auth.Manager)
	page := browsertest.New(t)
	page.SignIn(c.Address, "manager@clinic.example", apptest.Password)
	reads := func(selector, want string) {
		t.Helper()
		if got := strings.Join(strings.Fields(page.Text(selector)), " "); !strings.Contains(got, want) {
			t.Errorf("%s reads %q, want %q", selector, got, want)
		}
	}

	page.Follow(`nav a[href="/reports"]`)
	page.Eval(`document.querySelector("[name=period]").value = "2026-02"`)
	page.Follow("#choose button")
	month := page.Eval("location.href")
	reads("h1", "Report for February 2026")
	reads(".lede", "Against January 2026")
	reads("[data-figure=inbound]", "8 Up 100% from 4")
	reads("[data-figure=service_level]", "75% answered within a minute")
	reads("[data-finding=result]", "5 points short of the 80% goal. That is 50 points better than the 25% of January 2026.")
	reads("[data-finding=data]", "No. Calls may be missing from this report, at Northside.")
	reads("[data-finding=callers]", "2 of 8 callers never got through.")
	page.Follow(`.report-tabs a[href*="view=waits"]`)
	reads("[data-figure=median_wait]", "0:30 Up 20 s from 0:10")
	page.Follow(`.report-tabs a[href*="view=callers"]`)
	reads("[data-figure=unreached]", "25% Down 25 points from 50%")
	page.Follow(`.report-tabs a[href*="view=days"]`)

	const note = "Mon 16 Feb 2026, 09:05 to 09:25 UTC, Northside"
	reads("#data-notes", note+". Callvault was not running. Calls from this time may be missing.")
	reads("#report-days .troubled", "Mon 16 Feb")
	reads("#report-days .troubled", "Known gap")
	if got := page.Eval(`[...document.querySelectorAll(".chart-shade")].map(r => Math.round(r.x.baseVal.value / r.width.baseVal.value) + 1).join()`); got != "16,16" {
		t.Errorf("the charts shade days %s, want the 16th in both", got)
	}
	page.Follow(`.report-tabs a[href*="view=hours"]`)
	// Eight calls on the three Mondays that were heard, and not on all four.
	reads("#heat-calls .shaded", "3")

	export := func(link string) string {
		return page.Eval(fmt.Sprintf(`fetch(document.querySelector(%q).href).then(r => r.text())`, link))
	}
	figures := export("#export-figures")
	for _, want := range []string{note, "2026-02-01,2026-02-28,gap,Calls may be missing from this report.,8,6,2,", "day,Monday,2026-02-16,2026-02-16,gap,"} {
		if !strings.Contains(figures, want) {
			t.Errorf("the export lacks %q:\n%s", want, figures)
		}
	}
	if calls := export("#export-calls"); strings.Count(calls, ",inbound,") != 8 {
		t.Errorf("the export of calls does not hold the month's 8:\n%s", calls)
	}

	page.Size(360, 740)
	page.Go(month)
	page.WaitFor(`document.querySelector("[data-figure=service_level]").getBoundingClientRect().bottom < innerHeight`)
	page.Click(".report-choose > summary")
	if !page.Visible("#choose button") {
		t.Error("the form does not open on a phone")
	}
	if page.Eval(`document.documentElement.scrollWidth <= 360`) != "true" {
		t.Error("the report is wider than a phone")
	}
	for figure, want := range map[string]int{"[data-figure=inbound] a": 8, "[data-figure=abandon_rate] a": 2, "#report-bands tbody a": 5} {
		if page.Go(month); strings.HasPrefix(figure, "#report-bands") {
			page.Follow(`.report-tabs a[href*="view=waits"]`)
		}
		page.Follow(figure)
		if got := rowsShown(page); got != want {
			t.Errorf("%s opened %d calls, want %d", figure, got, want)
		}
	}
}
