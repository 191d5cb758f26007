package importer_test

import (
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/ingest/importer"
	"callvault/internal/sim"
	"callvault/internal/sim/telnyxsim"
	"callvault/internal/testkit/apptest"
)

var inNewYork = importer.Options{Zone: "America/New_York", Site: "north"}

// fixture reads a file such as asterisk/master.csv from a provider's testdata.
func fixture(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile("../../provider/" + strings.Replace(name, "/", "/testdata/", 1))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestEachKnownLayoutGivesItsCallsOnce(t *testing.T) {
	t.Parallel()
	for name, want := range map[string][]string{
		"telnyx/cdr.csv": {
			"2026-03-02 15:00:00 north inbound +12025550162>+12025550100 abandoned 30/0/30",
			"2026-03-02 15:01:40 north inbound +12025550163>+12025550100 unknown -/-/42",
		},
		"ringcentral/analytics.csv": {
			"2026-03-02 14:15:00 north inbound +12025550168>+12025550100 answered -/220/240 Desk 1",
			"2026-03-02 14:40:00 north inbound +12025550169>+12025550100 voicemail -/0/50",
		},
		"threecx/inbound-calls.csv": {
			"2026-03-02 14:00:00 north inbound +12025550171>+12025550100 answered 8/120/140 Desk 1",
			"2026-03-02 14:05:00 north inbound +12025550172>+12025550100 abandoned 30/0/42",
			"2026-03-02 14:10:00 north inbound +12025550173>+12025550100 menu -/0/7",
		},
		"threecx/call-log.csv": callLog3CX,
		"asterisk/master.csv": {
			"2026-03-02 14:00:00 north inbound +12025550173>100 answered 7/60/67 101",
			"2026-03-02 14:05:00 north inbound +12025550174>100 missed 30/0/30",
		},
		"asterisk/master-freepbx.csv": masterCalls,
		"asterisk/queue_log.1":        queueCalls,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, opts := openClinic(t), inNewYork
			opts.DateOrder = "mdy"
			c.load(fixture(t, name), opts)
			if again := c.load(fixture(t, name), opts); again.Added != 0 || again.Held != len(want) || again.Damaged != 0 {
				t.Errorf("a second import gave %+v", again.Summary)
			}
			c.wantCalls("", want...)
		})
	}
}

var callLog3CX = []string{
	"2026-03-02 14:00:00 north inbound +12025550171>+12025550100 answered 20/70/110 Desk 1",
	"2026-03-02 15:00:00 north inbound >+12025550100 answered 50/60/110 Desk 2",
	"2026-03-02 15:00:10 north inbound >+12025550100 abandoned 15/0/15",
	"2026-03-02 15:30:00 north inbound +12025550174>+12025550100 missed 1200/0/1200",
	"2026-03-02 16:00:00 north inbound +12025550175>+12025550100 voicemail 40/0/49",
	"2026-03-02 16:20:00 north outbound 101>+12025550177 answered 6/60/66 Desk 1",
	"2026-03-02 16:30:00 north internal 101>102 answered 3/20/23 Desk 2",
}

func TestAReportOf3CXWithoutIDsHasTheSameCalls(t *testing.T) {
	t.Parallel()
	c, withIDs := openClinic(t), fixture(t, "threecx/call-log.csv")
	c.load(strings.Replace(withIDs, "Call ID", "Note", 1), inNewYork)
	c.wantCalls("", callLog3CX...)
	if again := c.load(withIDs, inNewYork); again.Added != 0 {
		t.Errorf("the other report added %d calls", again.Added)
	}
}

func TestAnOlderReportOf3CXContinuesACallOnALineWithNoTime(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	c.load(`Call Time,CallerID,Destination,Status,Ringing,Talking,Totals,Cost,Reason
2026-03-02 09:00:00,Caller (2025550171),Greeting (801),Answered,00:00:00,00:00:10,00:00:10,,replaced by Desk 1 (101)
,Caller (2025550171),Desk 1 (101),Answered,00:00:05,00:01:00,00:01:05,,Terminated by Desk 1 (101)
2026-03-02 08:00:00,Caller (2025550172),Desk 1 (101),Not Answered,00:00:12,00:00:00,00:00:12,,Terminated by Caller (2025550172)
`, inNewYork)
	c.wantCalls("",
		"2026-03-02 13:00:00 north inbound +12025550172> abandoned 12/0/12",
		"2026-03-02 14:00:00 north inbound +12025550171> answered 5/60/75 Desk 1")
}

func TestTheOrderOfALogSettlesTheHourThatRepeats(t *testing.T) {
	t.Parallel()
	report, master := "Call Time,Caller ID,Destination,Status,Ringing,Talking\n", ""
	times := []string{"00:50", "01:20", "01:45", "01:10", "01:30", "02:05"}
	for i, at := range times {
		report += "2025-11-02T" + times[len(times)-1-i] + ":00,2025550171,Greeting (801),Answered,0:00:00,0:00:05\n"
		start := `"2025-11-02 ` + at
		master += `"","2025550171","s","ivr","","SIP/trunk-0000000` + strconv.Itoa(i) + `","","Playback","closed",` + start + `:00",` + start + `:00",` + start + `:05",5,5,"ANSWERED","DOCUMENTATION"` + "\n"
	}
	var want []string
	for _, at := range []string{"04:50", "05:20", "05:45", "06:10", "06:30", "07:05"} {
		want = append(want, "2025-11-02 "+at+":00 north inbound +12025550171> menu -/0/5")
	}
	for _, log := range []string{report, master} {
		c := openClinic(t)
		c.load(log, inNewYork)
		c.wantCalls("", want...)
	}
}

func TestALogInLocalTimeTakesItsSitesZone(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	c.load(fixture(t, "threecx/inbound-calls.csv"), importer.Options{Site: "north"})
	directory, err := c.Directory(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	north, _ := directory.SiteBySlug("north")
	if got := c.Calls()[0].StartedAt.In(north.Zone).Format(time.TimeOnly); got != "09:10:00" {
		t.Errorf("the last call began at %s", got)
	}
}

func TestARowOfACallThatAProviderToldOfIsThatCall(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	c.ring("one", time.Date(2026, time.March, 2, 14, 15, 20, 0, time.UTC), nil)
	opts := inNewYork
	opts.DateOrder = "mdy"
	done := c.load(strings.ReplaceAll(fixture(t, "ringcentral/analytics.csv"), "+12025550168", "+13125550141"), opts)
	if done.Added != 1 || done.Covered != 1 || len(c.Calls()) != 2 {
		t.Errorf("%d calls after %+v", len(c.Calls()), done.Summary)
	}
}

func TestALineOfTelnyxWhoseWebhooksWeHoldIsThatCall(t *testing.T) {
	t.Parallel()
	c, key := &clinic{App: apptest.Start(t), t: t}, telnyxsim.Key("a key") // The simulator signs by the real clock.
	c.AddSite("north", "Northside", northLine)
	account := telnyxsim.Account{URL: c.AddSource("main", "telnyx", telnyxsim.PublicKey(key)), PrivateKey: key}
	script := sim.Call{
		ID: "one", Line: northLine, Patient: "+12025550163", Agent: "Desk 1", Outcome: call.Answered,
		Start: time.Date(2026, time.March, 2, 15, 1, 40, 0, time.UTC), Menu: 2 * time.Second, Wait: 10 * time.Second, Talk: 30 * time.Second,
	}
	if err := sim.NewSteps(account, script).Until(t.Context(), noon); err != nil {
		t.Fatal(err)
	}
	c.Settle()
	done := c.load(strings.Replace(fixture(t, "telnyx/cdr.csv"), "9ab62b5e-f34a-9854-38bf-df7ee0102229", c.Calls()[0].ProviderCallID, 1), importer.Options{})
	if calls := c.Calls(); done.Held != 1 || len(calls) != 2 || calls[0].Outcome != call.Answered {
		t.Errorf("%d calls after %+v", len(calls), done.Summary)
	}
}
