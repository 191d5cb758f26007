package asterisk_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/provider/asterisk"
	"callvault/internal/provider/asterisk/ami"
	"callvault/internal/provider/asterisk/batch"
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
		{
			batch.CDR, `"","2025550171","s","after-hours","","PJSIP/carrier-00000001","","Dial","IAX2/us:hunter2@host/2025550199&DAHDI/g0/2025550198ww1234#,20",` + times + `,"1772460000.1"`,
			`,2025550171,s,after-hours,,PJSIP/carrier-00000001,,Dial,"IAX2/us@host/2025550199&DAHDI/g0/2025550198,20",` + keptTimes + `,1772460000.1`,
		},
		{batch.CDR, `"","2025550171","101","ext-lo`, ""},
	} {
		if got, used := new(asterisk.Arrivals).KeepLine(c.kind, c.line); got != c.want || used != (c.want != "") {
			t.Errorf("%s\nbecame %s\n  want %s", c.line, got, c.want)
		}
	}
}

func TestATrunksPasswordStaysOnThePhoneSystem(t *testing.T) {
	for dialled, want := range map[string]string{
		"us:hunter2@host/2025550199": "us@host/2025550199", "g0/2025550199ww1234#": "g0/2025550199",
		"carrier/sip:2025550199@host:5060": "carrier/2025550199@host", "101": "101", "erased:abc@carrier": "erased:abc@carrier",
	} {
		if got, _ := asterisk.KeepEvent(ami.Message{"Event": "DialBegin", "DialString": dialled}); got["DialString"] != want {
			t.Errorf("%s became %s, want %s", dialled, got["DialString"], want)
		}
	}
}

// recordOf is a line of Master.csv for a call's first channel.
func recordOf(src, endpoint, dst, context, app string) string {
	return fmt.Sprintf(`"",%q,%q,%q,"","PJSIP/%s-00000001","",%q,"","2026-03-02 14:00:00","2026-03-02 14:00:00","2026-03-02 14:00:09",9,9,"ANSWERED","DOCUMENTATION","1772460000.1","","1772460000.1",4`,
		src, dst, context, endpoint, app)
}

func TestALongNumberThatWasTypedIsNotTakenForTheLineDialled(t *testing.T) {
	for _, c := range []struct {
		dst, context, app string
		kept              bool
	}{
		{"3125550143", "ivr-1", "SayDigits", false}, {"19700131", "main-menu", "Queue", false}, {"*1970", "ivr-1", "Playback", false},
		{"4111111111111111", "payments", "AGI", false}, {"378282246310005", "payments", "AGI", false}, {"4111111111111111", "payments", "Queue", false},
		{"19700131", "verify", "Queue", false}, {"310170", "verify", "Dial", false}, {"4821", "pin", "Queue", false}, {"4821", "ivr-1", "Dial", false},
		{"19700131", "incoming", "Playback", false}, {"3125550143", "inbound-menu", "Playback", false}, {"born-19700131", "verify", "Dial", false},
		{"2025550100", "lines", "Playback", true}, {"2025550100", "from-pstn", "Playback", true}, {"600", "ext-group", "Dial", true},
		{"0100", "from-pstn", "Queue", true},
	} {
		line, used := new(asterisk.Arrivals).KeepLine(batch.CDR, recordOf("2025550171", "carrier", c.dst, c.context, c.app))
		if !used || strings.Contains(line, ","+c.dst+",") != c.kept {
			t.Errorf("%v became %q", c, line)
		}
	}
}

func TestACallThatWasHeardKeepsOnlyTheNumberThatItCameInOn(t *testing.T) {
	for _, c := range []struct {
		arrivedOn, dst string
		kept           bool
	}{
		{"2025550100", "3125550143", false}, {"2025550100", "4821", false},
		{"+12025550100", "2025550100", true}, {"20550100", "20550100", true}, {"s", "2025550100", true},
	} {
		var arrivals asterisk.Arrivals
		arrivals.Note(ami.Message{"Event": "Newchannel", "Uniqueid": "1772460000.1", "Linkedid": "1772460000.1", "Exten": c.arrivedOn})
		if line, _ := arrivals.KeepLine(batch.CDR, recordOf("2025550171", "carrier", c.dst, "incoming", "Queue")); strings.Contains(line, ","+c.dst+",") != c.kept {
			t.Errorf("%v became %q", c, line)
		}
	}
}

func TestALocalChannelIsNotNamedAfterWhatWasTyped(t *testing.T) {
	const typed, local = "19700131", "Local/19700131@verify-00000001"
	event, _ := asterisk.KeepEvent(ami.Message{"Event": "QueueCallerJoin", "Channel": local + ";2", "Queue": "400"})
	const rest = `","2026-03-02 09:00:00",,"2026-03-02 09:00:09",9,0,"NO ANSWER","DOCUMENTATION","1772460000.1"`
	near, _ := new(asterisk.Arrivals).KeepLine(batch.CDR, `"","2025550171","19700131","ask","","PJSIP/carrier-00000001","`+local+`;1","Dial","Local/19700131@verify/n`+rest)
	far, _ := new(asterisk.Arrivals).KeepLine(batch.CDR, `"","2025550171","19700131","verify","","Local/400@ask-00000002;2","","Playback","`+rest)
	for _, kept := range []string{event["Channel"], near, far} {
		if strings.Contains(kept, typed) || !strings.Contains(kept, "Local/") {
			t.Errorf("kept %q", kept)
		}
	}
}

func TestOnlyADesksFeatureCodeIsNotACall(t *testing.T) {
	for line, isCall := range map[string]bool{
		recordOf("2025550171", "carrier", "*101", "from-internal-xfer", "VoiceMail"): true,
		recordOf("2025550171", "carrier", "*1", "from-pstn", "Playback"):             true,
		recordOf("101", "101", "*78", "from-internal", "Playback"):                   false,
		recordOf("101", "front-desk", "*78", "from-internal", "Playback"):            false,
	} {
		kept, _ := new(asterisk.Arrivals).KeepLine(batch.CDR, line)
		for _, line := range []string{line, kept} {
			parsed, err := asterisk.Provider{}.Parse(vault.Event{Delivery: vault.Delivery{Body: batch.Encode([]batch.Item{{Kind: batch.CDR, At: time.Unix(1772460010, 0), Line: line}})}})
			if err != nil || len(parsed.Facts) != 1 || (parsed.Facts[0].Kind != call.NotACall) != isCall {
				t.Errorf("%s gave %+v, %v", line, parsed, err)
			}
		}
	}
}
