package twilio_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/provider"
	"callvault/internal/testkit/apptest"
	pt "callvault/internal/testkit/providertest"
)

func rowOf(sid, parentSID, direction, status string, from, to float64, more string) provider.Record {
	return provider.Record{Kind: "call", Body: fmt.Appendf(nil,
		`{"sid":%q,"parent_call_sid":%q,"direction":%q,"status":%q,"date_created":%q,"start_time":null,"end_time":%q,%s}`,
		sid, parentSID, direction, status, pt.At(from).Format(time.RFC1123Z), pt.At(to).Format(time.RFC1123Z), more)}
}

// eventsOf takes each request's parameters and the verbs of its answer in turn.
func eventsOf(requests ...string) provider.Record {
	var events []string
	for i := 0; i < len(requests); i += 2 {
		events = append(events, fmt.Sprintf(
			`{"request":{"parameters":{"call_sid":"CA1","call_status":"in-progress",%s}},"response":{"response_body":%q}}`,
			requests[i], "<Response>"+requests[i+1]+"</Response>"))
	}
	return provider.Record{Kind: "call_events", Body: []byte(`{"call_sid":"CA1","events":[` + strings.Join(events, ",") + `]}`)}
}

func TestWhatRecordsProve(t *testing.T) {
	const digit = `"digits":"1"`
	phone := func(status string, end float64, more string) provider.Record {
		return rowOf("CA2", "CA1", "outbound-dial", status, 5, end, more)
	}
	recording := func(source, duration string) provider.Record {
		return provider.Record{Kind: "recording", Body: fmt.Appendf(nil,
			`{"sid":"RE1","call_sid":"CA1","status":"completed","source":%q,"duration":%q}`, source, duration)}
	}
	pickedUp := phone("completed", 35, `"duration":"10"`)
	for name, c := range map[string]struct {
		records []provider.Record
		want    call.Outcome
	}{
		"a completed parent":      {nil, call.Unknown},
		"a phone picked up":       {[]provider.Record{pickedUp}, call.Answered},
		"a machine picked up":     {[]provider.Record{phone("completed", 35, `"duration":10,"answered_by":"machine_start"`)}, call.Missed},
		"a failed leg has no end": {[]provider.Record{phone("failed", 5, `"end_time":"","duration":null`)}, call.Missed},
		"a message":               {[]provider.Record{recording("RecordVerb", "22")}, call.Voicemail},
		"an empty message":        {[]provider.Record{recording("RecordVerb", "0")}, call.Unknown},
		"a recorded conversation": {[]provider.Record{recording("DialVerb", "22")}, call.Unknown},
		"a pick-up failed the screen": {
			[]provider.Record{pickedUp, eventsOf(`"dial_call_status":"completed","dial_bridged":false`, "")}, call.Missed,
		},
		"the flow hung up as the phone rang out": {
			[]provider.Record{phone("no-answer", 41, `"duration":"0"`), eventsOf(`"dial_call_status":"no-answer"`, "")}, call.Missed,
		},
		"only menus":                     {[]provider.Record{eventsOf(digit, "<Gather/>", digit, "<Say>Closed.</Say><Hangup/>")}, call.Menu},
		"a menu, then a phone":           {[]provider.Record{eventsOf(digit, "<Gather/><Dial>+12025550111</Dial>")}, call.Unknown},
		"a menu, then music":             {[]provider.Record{eventsOf(digit, "<Gather/>", digit, `<Play loop="0"/>`)}, call.Unknown},
		"an answer cut short":            {[]provider.Record{eventsOf(digit, "<Gather>")}, call.Unknown},
		"an agent's dial with no action": {[]provider.Record{eventsOf(digit, "<Gather/>", digit, "<Say/><Dial><Queue>desk</Queue></Dial>")}, ""},
		"a queue dialled, then joined":   {[]provider.Record{eventsOf(digit, "<Dial><Queue>staff</Queue></Dial><Enqueue>desk</Enqueue>")}, call.Unknown},
		"an agent taking a call":         {[]provider.Record{eventsOf(`"dequeue_result":"bridged","dequeued_call_sid":"CA9"`, "")}, ""},
	} {
		r := &rig{t: t, clock: apptest.NewClock(pt.At(3600)), held: map[string]bool{}, facts: map[string][]call.Fact{}}
		r.keep(append(c.records, rowOf("CA1", "", "inbound", "completed", 0, 41, `"duration":"41"`)), nil)
		if got := r.call("CA1").Outcome; got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
