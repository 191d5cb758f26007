package asterisk_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/call/staff"
	"callvault/internal/provider"
	"callvault/internal/provider/asterisk"
	"callvault/internal/provider/asterisk/ami"
	"callvault/internal/provider/asterisk/batch"
	"callvault/internal/testkit/providertest"
	"callvault/internal/vault"
)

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

func TestAKeyThatPausesAMemberIsNoCall(t *testing.T) {
	parsed := parse(t, batch.Item{Kind: batch.Event, Fields: ami.Message{
		"Event": "Newchannel", "Channel": "PJSIP/101-00000001", "Uniqueid": first, "Linkedid": first, "CallerIDNum": "101", "Exten": "*46*101*400",
	}})
	if len(parsed.Facts) != 1 || parsed.Facts[0].Kind != call.NotACall {
		t.Errorf("got %+v", parsed.Facts)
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

func TestAMemberIsAwayForTheirOwnWrapUpTime(t *testing.T) {
	at := providertest.At
	for _, c := range []struct {
		wrapUp, paused string
		lastCall, now  float64
		state          staff.State
		reason         string
		since          float64
	}{
		{"30", "0", 60, 89, staff.Away, "Finishing after a call", 60},
		{"30", "0", 60, 90, staff.Free, "", 90},
		{"30", "1", 60, 70, staff.Away, "Not taking queue calls", 60},
		{"30", "0", -600, 61, staff.Free, "", 60}, // The call that ended was not a queue's.
		{"30", "0", 9000, 90, staff.Free, "", 90}, // Asterisk's clock is ahead of the relay's.
		{"0", "0", 60, 61, staff.Free, "", 60},
	} {
		var facts []staff.Fact
		for status, when := range map[string]float64{"2": 0, "1": 60} {
			m := ami.Message{"Event": "QueueMemberStatus", "Queue": "400", "Interface": "PJSIP/101", "Status": status, "Paused": c.paused, "Wrapuptime": c.wrapUp, "LastCall": "0"}
			if status == "1" {
				m["LastCall"] = fmt.Sprint(at(c.lastCall).Unix())
			}
			kept, _ := asterisk.KeepEvent(m)
			facts = append(facts, parse(t, batch.Item{Kind: batch.Event, At: at(when), Fields: kept}).Staff...)
		}
		if got := peopleOf(facts)["101"].AsOf(at(c.now)); got.State != c.state || got.Reason != c.reason || !got.Since.Equal(at(c.since)) {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}
