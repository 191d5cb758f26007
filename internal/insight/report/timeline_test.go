package report

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/call"
	"callvault/internal/insight/insightdb"
)

type extensions map[string]call.Extension

func (e extensions) Extension(id string) call.Extension { return e[id] }
func (extensions) SiteOf(call.Place, time.Time) int32   { return call.Unassigned }

func (extensions) FormerSiteOf(call.Place, time.Time) int32 { return call.Unassigned }
func (extensions) CountryOf(int32) string                   { return "" }

func TestTimeline(t *testing.T) {
	start := time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)
	at := func(seconds int, f call.Fact) call.Fact {
		f.At = start.Add(time.Duration(seconds) * time.Second)
		return f
	}
	caller := func(kind call.Kind) call.Fact {
		return call.Fact{Kind: kind, Leg: "a", Role: call.Caller, Direction: call.Inbound, Routed: true}
	}
	person := func(extension string, kind call.Kind, cause call.Cause) call.Fact {
		return call.Fact{Kind: kind, Leg: extension, Role: call.Phone, Extension: extension, Cause: cause}
	}
	version := func(n int, f call.Fact) call.Fact {
		f.Record, f.Settled, f.Fetched, f.Seen = "row", true, true, start.Add(time.Duration(n)*time.Hour)
		return f
	}
	directory := extensions{
		"1": {Kind: call.PersonExtension, Name: "Ana"}, "2": {Kind: call.PersonExtension, Name: "Bo"}, "9": {Kind: call.QueueExtension, Name: "Desk"},
	}

	for name, c := range map[string]struct {
		facts []call.Fact
		want  []string
	}{
		"no facts": {nil, []string{"0 Call began"}},
		"hold and transfer, named by the directory": {[]call.Fact{
			at(0, caller(call.Accepted)), at(5, person("9", call.Ringing, "")), at(9, person("1", call.Connected, "")),
			at(20, person("1", call.Held, "")), at(25, person("1", call.Connected, "")), at(30, person("1", call.Held, "")),
			at(35, person("1", call.Ended, call.Moved)), at(36, person("2", call.Ringing, "")), at(40, person("2", call.Connected, "")),
			at(60, person("2", call.Ended, "")), at(60, caller(call.Ended)),
		}, []string{
			"0 Call began", "0 The phone system picked up", "5 Joined the Desk queue", "9 Answered by Ana", "20 Put on hold by Ana",
			"25 Taken off hold by Ana", "30 Put on hold by Ana", "35 Transferred or parked by Ana", "36 Rang Bo", "40 Answered by Bo", "60 Call ended",
		}},
		"the caller's hold, and a park that both parties report": {[]call.Fact{
			at(0, caller(call.Accepted)), at(5, person("1", call.Connected, "")), at(10, caller(call.Held)), at(15, caller(call.Accepted)),
			at(30, call.Fact{Kind: call.Parked}), at(31, call.Fact{Kind: call.Parked}), at(31, person("1", call.Ended, call.Moved)), at(60, caller(call.Ended)),
		}, []string{"0 Call began", "0 The phone system picked up", "5 Answered by Ana", "10 Put on hold", "15 Taken off hold", "30 Parked", "60 Call ended"}},
		"a pick-up and two bridges are one answer": {[]call.Fact{
			at(0, caller(call.Began)), at(2, call.Fact{Kind: call.Ringing, Leg: "b", Role: call.Phone, To: "204"}),
			at(6, call.Fact{Kind: call.Accepted, Leg: "b"}), at(8, call.Fact{Kind: call.Bridged, Leg: "b"}), at(8, call.Fact{Kind: call.Bridged, Leg: "a"}),
			at(9, call.Fact{Kind: call.Recorded}), at(50, call.Fact{Kind: call.Ended, Leg: "a"}),
		}, []string{"0 Call began", "2 Rang Extension 204", "8 Answered by Extension 204", "9 Recording began", "50 Call ended"}},
		"only the newest version of the record speaks": {[]call.Fact{
			at(0, caller(call.Began)), at(40, caller(call.Ended)), version(1, at(45, caller(call.Ended))), version(1, at(3, person("2", call.Ringing, ""))),
			version(2, at(50, caller(call.Ended))), version(2, call.Fact{Kind: call.Judged, Outcome: call.Missed}),
		}, []string{"0 Call began", "50 Call ended (sweep)", "50 The record counts it as missed (sweep)"}},
	} {
		events := make([]insightdb.CallFactsRow, len(c.facts))
		for i, f := range c.facts {
			encoded, err := json.Marshal([]call.Fact{f})
			if err != nil {
				t.Fatal(err)
			}
			if events[i] = (insightdb.CallFactsRow{EventID: int64(i + 1), Facts: encoded, Origin: "webhook"}); f.Fetched {
				events[i].Origin = "sweep"
			}
		}
		folded, _ := call.Fold(c.facts, directory)
		folded.StartedAt = start
		detail, err := buildDetail(folded, events, directory, nil)
		var got []string
		for _, step := range detail.Timeline {
			line := fmt.Sprint(step.At.Sub(start).Seconds(), " ", step.Text)
			if step.Origin == "sweep" {
				line += " (sweep)"
			}
			got = append(got, line)
		}
		if diff := cmp.Diff(c.want, got); diff != "" || err != nil {
			t.Errorf("%s: %v (-want +got):\n%s", name, err, diff)
		}
	}
}
