package server_test

import (
	"fmt"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/call"
	"callvault/internal/practice"
	"callvault/internal/sim"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/testkit/apptest"
)

var clinicNoon = time.Date(2026, time.March, 3, 12, 0, 0, 0, time.UTC)

// clinic is a running Callvault with three sites, stopped at noon, that has
// heard of these calls through signed webhooks. Nothing has reported on east.
type clinic struct {
	*apptest.App
	clock        *apptest.Clock
	twilio       twiliosim.Account
	north, south practice.Site
	admin        client

	northYesterday, northAnswered, northWithheld, northWaiting sim.Call
	southAnswered, southWaiting, unassigned                    sim.Call
}

func newClinic(t *testing.T, tweaks ...func(*app.Config)) *clinic {
	t.Helper()
	const northLine, southLine, otherLine, authToken = "+12025550100", "+12025550110", "+12025550120", "twilio auth token"
	c := &clinic{clock: apptest.NewClock(clinicNoon)}
	c.App = apptest.Start(t, append([]func(*app.Config){c.clock.Use}, tweaks...)...)
	c.north, c.south = c.AddSite("north", "Northside", northLine), c.AddSite("south", "Southgate", southLine)
	c.AddSite("east", "Eastfield")
	c.SetRegion(c.north, "Uptown")
	c.SetRegion(c.south, "Southregion")
	c.twilio = twiliosim.Account{URL: c.AddSource("main", "twilio", authToken), Token: authToken}
	c.admin = stranger(t, c.App).bearing(c.AddToken("clinic admin", auth.Admin))

	var serial int
	script := func(line, patient string, ago, wait time.Duration, outcome call.Outcome) sim.Call {
		serial++
		scripted := sim.Call{
			ID: fmt.Sprintf("CA%032d", serial), Line: line, Patient: patient, Queue: "Reception",
			Start: clinicNoon.Add(-ago), Menu: 5 * time.Second, Wait: wait, Outcome: outcome,
		}
		if outcome == call.Answered {
			scripted.Talk, scripted.Agent = 90*time.Second, "Priya"
		}
		if err := sim.NewSteps(c.twilio, scripted).Until(t.Context(), clinicNoon); err != nil {
			t.Fatal(err)
		}
		return scripted
	}
	c.northYesterday = script(northLine, "+13125550141", 24*time.Hour, 80*time.Second, call.Answered)
	c.northAnswered = script(northLine, "+13125550142", 50*time.Minute, 20*time.Second, call.Answered)
	c.northWithheld = script(northLine, "", 40*time.Minute, 130*time.Second, call.Abandoned)
	c.southAnswered = script(southLine, "+14155550171", 30*time.Minute, 11*time.Second, call.Answered)
	c.unassigned = script(otherLine, "+14155550172", 20*time.Minute, 7*time.Second, call.Abandoned)
	c.southWaiting = script(southLine, "+14155550173", 2*time.Minute, time.Hour, call.Abandoned)
	c.northWaiting = script(northLine, "+13125550143", time.Minute, time.Hour, call.Abandoned)
	c.Settle()
	return c
}

func recordID(c sim.Call) string { return call.ID("twilio", c.ID).String() }

// patterns lists the routing table.
func patterns(a *apptest.App) (list []string) {
	for _, rt := range a.Pages.Table() {
		list = append(list, rt.Pattern)
	}
	return list
}
