package asterisk_test

import (
	"maps"
	"strings"
	"testing"
	"time"

	"callvault/internal/call/staff"
	"callvault/internal/provider"
	"callvault/internal/provider/asterisk"
	"callvault/internal/provider/asterisk/ami"
	"callvault/internal/provider/asterisk/batch"
	"callvault/internal/testkit/providertest"
	"callvault/internal/vault"
)

func TestWhatACallerTypedStaysOnThePhoneSystem(t *testing.T) {
	for _, m := range []ami.Message{
		{"Event": "DTMFEnd", "Digit": "7"}, {"Event": "VarSet", "Variable": "BORN", "Value": "19700131"},
		{"Event": "Newexten", "Application": "Set", "AppData": "BORN=19700131"},
	} {
		if kept, used := asterisk.KeepEvent(m); used {
			t.Errorf("kept %v", kept)
		}
	}
	for app, want := range map[string]ami.Message{
		"Dial":  {"Event": "Newexten", "Application": "Dial"},
		"Queue": {"Event": "Newexten", "Application": "Queue", "AppData": "400"},
	} {
		got, _ := asterisk.KeepEvent(ami.Message{
			"Event": "Newexten", "Application": app, "AppData": "400,D(19700131)", "Exten": "19700131", "CallerIDName": "Pat", "ChanVariable": "BORN=19700131",
		})
		if !maps.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}

	const times = `"2026-03-02 09:00:00",,"2026-03-02 09:00:09",9,0,"NO ANSWER","DOCUMENTATION"`
	const keptTimes = `2026-03-02 09:00:00,,2026-03-02 09:00:09,9,0,NO ANSWER,DOCUMENTATION`
	for _, c := range []struct {
		kind       batch.Kind
		line, want string
	}{
		{batch.QueueLog, "1772460012|1772460000.1|400|NONE|ENTERQUEUE|http://crm/?born=19700131|2025550171|1", "1772460012|1772460000.1|400|NONE|ENTERQUEUE|-|2025550171|1"},
		{batch.QueueLog, "1772460012|1772460000.1|400|NONE|EXITWITHKEY|7|1|1|20", "1772460012|1772460000.1|400|NONE|EXITWITHKEY|-|1|1|20"},
		{batch.QueueLog, "1772460012|1772460000.1|400|NONE|INFO|BORN|19700131", ""},
		{batch.QueueLog, "1772460010|17724600" + "1772460012|1772460000.1|400|NONE|ABANDON|1|1|9", "1772460012|1772460000.1|400|NONE|ABANDON|1|1|9"},
		{
			batch.CDR, `"acct","2025550171","19700131","ivr-1","""Pat"" <2025550171>","PJSIP/carrier-00000001","","SayDigits","19700131",` + times + `,"1772460000.1","19700131","acct","1772460000.1",4`,
			`,2025550171,s,ivr-1,,PJSIP/carrier-00000001,,SayDigits,,` + keptTimes + `,1772460000.1,,,1772460000.1,4`,
		},
		{
			batch.CDR, `"","2025550171","101","ext-local","","PJSIP/carrier-00000001","","Dial","PJSIP/101,20,D(19700131)",` + times + `,"1772460000.1","19700131"`,
			`,2025550171,101,ext-local,,PJSIP/carrier-00000001,,Dial,"PJSIP/101,20",` + keptTimes + `,1772460000.1,`,
		},
		{batch.CDR, `"","2025550171","101","ext-lo`, ""},
	} {
		if got, used := asterisk.KeepLine(c.kind, c.line); got != c.want || used != (c.want != "") {
			t.Errorf("%s\nbecame %s\n  want %s", c.line, got, c.want)
		}
	}
}

func parse(t *testing.T, items ...batch.Item) provider.Parsed {
	t.Helper()
	parsed, err := asterisk.Provider{}.Parse(vault.Event{Delivery: vault.Delivery{Body: batch.Encode(items)}})
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestALineThatNamesNoCallIsNotedAndMakesNone(t *testing.T) {
	parsed := parse(t,
		batch.Item{Kind: batch.CDR, Line: `,2025550171,101,ext-local,,PJSIP/carrier-00000001,,Dial,,2026-03-02 09:00:00,,2026-03-02 09:00:09,9,0,NO ANSWER,DOCUMENTATION`},
		batch.Item{Kind: batch.QueueLog, Line: "1772460012|1772460000.1|400|NONE|ABANDON|1"},
	)
	if len(parsed.Facts) > 0 || len(parsed.Notes) != 2 || !strings.Contains(parsed.Notes[0], "newcdrcolumns") {
		t.Errorf("got %+v", parsed)
	}
}

// The record begins after 20 minutes in a queue, so it does not show the zone by itself.
func TestARecordIsReadInUTCOrTheRelaysZone(t *testing.T) {
	for name, item := range map[string]batch.Item{
		"14": {Zone: "America/New_York", Offset: -5 * 3600},
		"09": {Zone: "America/New_York", Offset: -4 * 3600}, // read after the clocks went forward
		"15": {Offset: 3600},
	} {
		item.Kind = batch.CDR
		item.Line = strings.ReplaceAll(`,2025550171,vmu101,ext-local,,PJSIP/carrier-00000001,,VoiceMail,,2026-03-02 HH:20:00,,2026-03-02 HH:20:09,9,0,ANSWERED,DOCUMENTATION,1772460000.1,,,1772460000.1,4`, "HH", name)
		if got, want := parse(t, item).Facts[0].Log.EndedAt, time.Date(2026, 3, 2, 14, 20, 9, 0, time.UTC); !got.Equal(want) {
			t.Errorf("%s o'clock: it ended at %v", name, got)
		}
	}
}

func TestMembersStates(t *testing.T) {
	var facts []staff.Fact
	for i, step := range []struct {
		event, queue, status, paused string
		state                        staff.State
		reason                       string
	}{
		{"QueueMemberAdded", "400", "1", "0", staff.Free, ""},
		{"QueueMemberAdded", "401", "1", "0", staff.Free, ""},
		{"QueueMemberStatus", "400", "6", "0", staff.Ringing, ""},
		{"QueueMemberStatus", "400", "2", "0", staff.Talking, ""},
		{"QueueMemberStatus", "400", "8", "0", staff.Talking, ""},
		{"QueueMemberStatus", "400", "3", "0", staff.Away, "Do not disturb"},
		{"QueueMemberStatus", "400", "5", "0", staff.Offline, ""},
		{"QueueMemberPause", "400", "1", "1", staff.Free, ""},
		{"QueueMemberPause", "401", "1", "1", staff.Away, "Lunch"},
		{"QueueMemberRemoved", "400", "1", "1", staff.Away, "Lunch"},
		{"QueueMemberStatus", "401", "2", "0", staff.Talking, ""},
		{"QueueMemberRemoved", "401", "2", "0", staff.Offline, ""},
	} {
		facts = append(facts, parse(t, batch.Item{Kind: batch.Event, At: providertest.At(float64(i)), Fields: ami.Message{
			"Event": step.event, "Queue": step.queue, "Interface": "Local/101@from-queue/n", "MemberName": "Front desk",
			"Status": step.status, "Paused": step.paused, "PausedReason": "Lunch",
		}}).Staff...)
		if got := peopleOf(facts)["101"]; got.State != step.state || got.Reason != step.reason || !got.Listed {
			t.Errorf("after %+v: got %+v", step, got)
		}
	}
	if facts[0].FullName != "Front desk" {
		t.Errorf("their name is %q", facts[0].FullName)
	}
}
