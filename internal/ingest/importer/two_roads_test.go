package importer_test

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/ingest/importer"
	"callvault/internal/ingest/privacy"
	"callvault/internal/platform/refusal"
	"callvault/internal/sim"
	"callvault/internal/sim/genericsim"
	"callvault/internal/testkit/apptest"
)

// road is one way in which some calls reach us: a file, or else a script's events.
type road struct {
	file   string
	opts   importer.Options
	script []sim.Call
	calls  int // that it tells of
}

func (c *clinic) receive(r road) importer.Import {
	c.t.Helper()
	if r.file != "" {
		return c.load(r.file, r.opts)
	}
	pbx := genericsim.Script{URL: c.AddSource("pbx", "generic", "whsec_"+base64.StdEncoding.EncodeToString(scriptKey)), Key: scriptKey}
	for _, one := range r.script {
		if err := sim.NewSteps(pbx, one).Until(c.t.Context(), noon); err != nil {
			c.t.Fatal(err)
		}
	}
	c.Settle()
	c.finish()
	return importer.Import{}
}

var scriptKey = []byte("a key of twenty-four bytes or more")

func scripted(id, patient string, second int, outcome call.Outcome, waitS, talkS int) sim.Call {
	return sim.Call{
		ID: id, Line: northLine, Patient: patient, Queue: "desk", Agent: "101", Outcome: outcome, Wait: time.Duration(waitS) * time.Second, Talk: time.Duration(talkS) * time.Second,
		Start: time.Date(2026, time.March, 2, 14, 0, second, 0, time.UTC),
	}
}

const plainHeader = "provider_call_id,started_at,from,outcome,wait_s,total_s\n"

// plain is Callvault's CSV for 2 March. Each row is an id, a time, the last two digits of a caller, an outcome, a wait and a length.
func plain(site string, rows ...string) road {
	file := plainHeader
	for _, row := range rows {
		cells := strings.Split(row, ",")
		if cells[1] = "2026-03-02 " + cells[1]; cells[2] != "" {
			cells[2] = "+131255501" + cells[2]
		}
		file += strings.Join(cells, ",") + "\n"
	}
	return road{file: file, opts: importer.Options{Zone: "America/New_York", Site: site}, calls: len(rows)}
}

func unknownLayout(file string, columns ...string) road {
	opts := importer.Options{Zone: "America/New_York", Site: "north", DateOrder: "mdy", Columns: columns, Words: []string{"Y=answered", "N=missed"}}
	return road{file: file, opts: opts, calls: strings.Count(file, "\n") - 1}
}

func known(file string, calls int) road {
	return road{file: file, opts: importer.Options{Zone: "America/New_York", Site: "north", DateOrder: "mdy"}, calls: calls}
}

func TestCallsThatComeByTwoRoadsCountOnce(t *testing.T) {
	t.Parallel()
	// The first caller gives up and rings again within the minute.
	script := road{calls: 3, script: []sim.Call{
		scripted("c-1", "+13125550141", 5, call.Abandoned, 10, 0), scripted("c-2", "+13125550141", 30, call.Answered, 20, 60), scripted("c-3", "", 305, call.Abandoned, 40, 0),
	}}
	logged := plain("north", "c-1,09:00:05,41,abandoned,10,10", "c-2,09:00:30,41,answered,20,80", "c-3,09:05:05,,abandoned,40,40")
	inMinutes := unknownLayout("Day,Time,Caller,Taken,Length\n03/02/2026,9:00 AM,(312) 555-0141,N,10\n03/02/2026,9:00 AM,(312) 555-0141,Y,80\n03/02/2026,9:05 AM,Anonymous,N,40\n",
		"started_at=Day+Time", "from=Caller", "outcome=Taken", "total_s=Length")
	const threeCalls = "abandoned answered abandoned"
	masterWithoutIDs := regexp.MustCompile(`(?m)("DOCUMENTATION").*$`).ReplaceAllString(`"","2025550171","400","ext-queues","","PJSIP/carrier-00000001","PJSIP/101-00000002","Queue","400,t,,,60","2026-03-02 09:00:00","2026-03-02 09:00:00","2026-03-02 09:01:28",88,88,"ANSWERED","DOCUMENTATION"
`+strings.Join(strings.SplitAfter(fixture(t, "asterisk/master-freepbx.csv"), "\n")[4:8], ""), "$1")
	const queueLog = `1772460012|1772460000.1|400|NONE|ENTERQUEUE||2025550171|1
1772460028|1772460000.1|400|PJSIP/101|CONNECT|16|1772460020.2|8
1772460088|1772460000.1|400|PJSIP/101|COMPLETECALLER|16|60|1
1772460310|1772460300.11|400|NONE|ENTERQUEUE||2025550172|1
1772460370|1772460300.11|400|NONE|EXITWITHTIMEOUT|1|1|60
1772460610|1772460600.21|400|NONE|ENTERQUEUE||anonymous|1
1772460645|1772460600.21|400|NONE|ABANDON|1|1|35
`
	for name, c := range map[string]struct {
		one, other road
		outcomes   string // of all calls, oldest first
	}{
		"a log with ids and a script": {logged, script, threeCalls},
		"an unknown layout with ids and a script": {unknownLayout("Ref,When,Taken\nc-1,2026-03-02 09:00,N\nc-2,2026-03-02 09:01,Y\nc-3,2026-03-02 09:05,N\n",
			"provider_call_id=Ref", "started_at=When", "outcome=Taken"), script, threeCalls},
		"a log with other ids and a script": {plain("north", "71,09:00:06,41,abandoned,10,10", "72,09:00:31,41,answered,20,80", "73,09:05:06,,abandoned,40,40"), script, threeCalls},
		"a redial that the script lost": {
			plain("north", "c-1,09:00:00,41,abandoned,,", "c-4,09:00:00,41,abandoned,,"), road{calls: 1, script: script.script[:1]}, "abandoned abandoned",
		},
		"another caller with a script's id": {plain("south", "c-1,09:00:06,42,missed,,"), road{calls: 1, script: script.script[:1]}, "abandoned missed"},
		"RingCentral's two reports": {known(fixture(t, "ringcentral/analytics.csv"), 2), known(
			`Type,Direction,From,To,Extension,Forwarded To,Name,Date,Time,Action,Action Result,Result Description,Duration
Voice,Incoming,(202) 555-0168,(202) 555-0100,410 - Queue 1,,,Mon 03/02/2026,9:15 AM,Phone Call,Accepted,,0:04:12
,Outgoing,(202) 555-0168,,401 - Desk 1,401,,Mon 03/02/2026,9:15 AM,VoIP Call,Call connected,,0:03:40
Voice,Incoming,(202) 555-0169,(202) 555-0100,401 - Desk 1,,,Mon 03/02/2026,9:40 AM,Phone Call,Voicemail,,0:00:50
Voice,Incoming,(202) 555-0169,(202) 555-0100,401 - Desk 1,,,Mon 03/02/2026,9:42 AM,Phone Call,Missed,,0:00:20
`, 3), "answered voicemail missed"},
		"Master.csv without ids and queue_log": {known(masterWithoutIDs, 4), known(queueLog, 3), "answered voicemail abandoned menu"},
		"3CX's two reports": {known(fixture(t, "threecx/inbound-calls.csv"), 3), known(`Call Time,Call ID,From,To,Direction,Status,Ringing,Talking
2026-03-02T09:05:13,c-2,2025550172,Queue 1 (800),Inbound Queue,Unanswered,00:00:00,00:00:30
2026-03-02T09:00:12,c-1,2025550171,Desk 1 (101),Inbound,Answered,00:00:08,00:02:00
2026-03-02T09:00:00,c-1,2025550171,Greeting (801),Inbound,Answered,00:00:00,00:00:12
`, 2), "answered abandoned menu"},
		"two spreadsheets":                    {logged, inMinutes, threeCalls},
		"two spreadsheets with their own ids": {plain("north", "1,09:00:30,41,answered,20,80"), plain("north", "5001,09:00:31,41,answered,,80"), "answered"},
		"a redial in the next file":           {plain("north", ",09:00:05,41,abandoned,10,10"), plain("north", ",09:00:25,41,abandoned,10,10"), "abandoned abandoned"},
		"a file of missed calls and one of answered": {
			plain("north", ",09:00,41,missed,,", ",09:10,42,missed,,", ",09:20,43,missed,,"),
			plain("north", ",09:01,41,answered,,", ",09:11,42,answered,,", ",09:21,43,answered,,"), "missed answered missed answered missed answered",
		},
		"an extract and its whole": {
			plain("north", ",09:00,41,missed,5,"), plain("north", ",09:00,41,missed,5,", ",09:00,41,missed,9,"), "missed missed",
		},
		"one switchboard at two sites": {plain("north", ",09:00:05,41,missed,9,9"), plain("south", ",09:00:05,41,missed,9,9"), "missed missed"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// Undoing a file and importing it again puts it last, so only a script needs a second clinic for the other order.
			orders := [][2]road{{c.one, c.other}}
			if c.other.script != nil {
				orders = append(orders, [2]road{c.other, c.one})
			}
			for _, roads := range orders {
				clinic := &clinic{App: apptest.Start(t), t: t} // The script signs by the real clock.
				clinic.AddSite("north", "Northside", northLine)
				clinic.AddSite("south", "Southgate", southLine)
				want := func(when string) {
					t.Helper()
					var got []string
					for _, r := range slices.Backward(clinic.Calls()) {
						got = append(got, string(r.Outcome))
					}
					if strings.Join(got, " ") != c.outcomes {
						t.Fatalf("%s, with the road of %d calls first: %v, want %s", when, roads[0].calls, got, c.outcomes)
					}
				}
				imports := [2]importer.Import{clinic.receive(roads[0]), clinic.receive(roads[1])}
				want("after both")
				if added := len(clinic.Calls()) - roads[0].calls; imports[1].ID != 0 && imports[1].Added != added {
					t.Errorf("the second added %d calls, and says %+v", added, imports[1].Summary)
				}
				clinic.Requeue()
				clinic.finish()
				want("after a replay")
				for i, done := range imports {
					if done.ID == 0 {
						continue
					}
					clinic.undo(done)
					if got := len(clinic.Calls()); got != roads[1-i].calls {
						t.Errorf("undoing import %d left %d calls, want %d", i+1, got, roads[1-i].calls)
					}
					clinic.receive(roads[i])
					want("after importing again")
				}
			}
		})
	}
}

func TestAFileThatMayRepeatAnotherIsRefused(t *testing.T) {
	t.Parallel()
	var first, noCallers, anHourOut []string
	for i := range 5 {
		first = append(first, fmt.Sprintf(",09:%d0:20,4%d,missed,,", i, i))
		noCallers = append(noCallers, fmt.Sprintf(",09:%d0,,missed,,", i))
		anHourOut = append(anHourOut, fmt.Sprintf(",10:%d0:20,4%d,missed,,", i, i))
	}
	c := openClinic(t)
	c.receive(plain("north", first...))
	for cause, second := range map[string]road{"5 rows look like calls": plain("north", noCallers...), "1 hour later": plain("north", anHourOut...)} {
		file, err := c.check(second.file, second.opts)
		if err != nil {
			t.Fatal(err)
		}
		if _, err = c.Importer().Store(t.Context(), file, "a file", "a test"); !refusal.Is(err, refusal.KindInvalid) || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
		file.Close()
	}
	if done := c.receive(plain("south", noCallers...)); done.Added != 5 || len(c.Calls()) != 10 {
		t.Errorf("%d calls after another site's file: %+v", len(c.Calls()), done.Summary)
	}
}

func TestAnErasureLeavesTwoFilesCallCountedOnce(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	c.receive(plain("north", ",09:00:20,41,missed,,"))
	c.receive(plain("north", ",09:00,41,abandoned,,"))
	caller, err := privacy.Find(t.Context(), c.Pool, "+13125550141")
	if err == nil {
		_, err = c.Eraser().Erase(t.Context(), caller, "a test")
	}
	if err != nil {
		t.Fatal(err)
	}
	c.Requeue()
	c.finish()
	if calls := c.Calls(); len(calls) != 1 || !phone.IsAlias(calls[0].From) {
		t.Errorf("the calls are %+v", calls)
	}
}
