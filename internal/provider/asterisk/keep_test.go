package asterisk_test

import (
	"maps"
	"testing"

	"callvault/internal/provider/asterisk"
	"callvault/internal/provider/asterisk/ami"
	"callvault/internal/provider/asterisk/batch"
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
